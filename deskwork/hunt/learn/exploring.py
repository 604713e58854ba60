"""Walking an episode's states, to find a call of each tool that is accepted and what it shows."""

import re

from deskwork.hunt.arena import Arena
from deskwork.hunt.learn import hints
from deskwork.hunt.learn.discovery import Discovery, plain_step
from deskwork.hunt.learn.fitting import Fitter, options_for
from deskwork.hunt.learn.maps import Map, Place
from deskwork.hunt.learn.sources import ranked_for
from deskwork.hunt.player import Outcome
from deskwork.hunt.programs import REFERENCE, STATE, Program
from deskwork.hunt.sights import Sight
from deskwork.hunt.tools import Tool
from deskwork.hunt.values import constant

_MOST_PLACES, _MOST_VARIANTS, _LONGEST_TOUR = 24, 6, 10


def explore(arena: Arena) -> Map:
    opening = arena.opening(arena.seeds[0])
    explorer = _Explorer(arena, opening)
    with arena.spending(0.08):
        explorer.discovery.start()
    with arena.spending(0.05):
        explorer.watch_reference()
    with arena.spending(0.15):
        explorer.walk()
    found = explorer.map
    found.prose = explorer.discovery.prose
    for tool in arena.tools.values():
        step = found.calls.setdefault(tool.name, Program((plain_step(tool),))).steps[-1]
        for slot in [slot for slot in tool.slots if slot.choices][:1]:
            choices = map(constant, slot.choices[:_MOST_VARIANTS])
            found.variants[tool.name] = hints.unique(
                [step, *(step.giving(slot.name, c) for c in choices)]
            )
    solved_with = (name for outcome in found.solutions for name in outcome.tools)
    found.accepted = hints.unique([*found.accepted, *(n for n in solved_with if n in arena.tools)])
    return found


class _Explorer:
    def __init__(self, arena: Arena, opening: Sight) -> None:
        self._arena, self.discovery = arena, Discovery(arena, opening)
        self.map = Map([Place(Program(), [opening])])
        self._fitter = Fitter(arena, self.discovery, self.map)

    def watch_reference(self) -> None:
        for seed in self._arena.seeds if self._arena.target.has_reference else ():
            outcome = self._arena.play(Program((REFERENCE,)), seed)
            if outcome.failure is None:
                self.map.solutions.append(outcome)

    def walk(self) -> None:
        arena, found = self._arena, self.map
        for tool in list(arena.tools.values()):
            self._visit(found.places[0], tool)
        if (looked := arena.play(Program((STATE,)))).whole and looked.sights[-1].leaves:
            found.places.append(Place(looked.program, looked.sights))
        self._tour()
        for place in found.places[1:]:
            if len(place.way.steps) == 1 and place.way.steps[0] != STATE:
                self._repeat(place)
        at = 1
        while at < len(found.places):
            place, at = found.places[at], at + 1
            if STATE not in place.way.steps:
                self.discovery.look(place.way, place.sights[-1])
                for tool in list(arena.tools.values()):
                    if tool.name not in found.accepted:
                        self._visit(place, tool)
                    elif not tool.ends and any(slot.handle for slot in tool.slots):
                        self._follow(place, tool)

    def _tour(self) -> None:
        """Some tools work only after others, and some pay only then."""
        place, found = self.map.places[0], self.map
        while len(place.way.steps) < _LONGEST_TOUR:
            if place.way.steps:
                self.discovery.look(place.way, place.sights[-1])
            used = [step.tool for step in place.way.steps]
            for tool in list(self._arena.tools.values()):
                if tool.name not in used and not tool.ends:
                    outcome = self._visit(place, tool, remember=False)
                    if outcome.whole and not outcome.run.done and not outcome.refusal:
                        place = Place(outcome.program, outcome.sights)
                        found.tour = place.way
                        break
            else:
                break
        if len(place.way.steps) > 1:
            found.places.append(place)

    def _visit(self, place: Place, tool: Tool, remember: bool = True) -> Outcome:
        found, known = self.map, tool.name in self.map.accepted
        outcome = self._fitter.fit(place, tool, found.call(tool.name) if known else None)
        if not known and outcome.whole:
            if not outcome.refusal or outcome.run.done or tool.name not in found.calls:
                found.calls[tool.name] = outcome.program
            if not outcome.refusal or (outcome.run.done and not outcome.sights[-1].error):
                found.accepted.append(tool.name)
                tool.ends = outcome.run.done and len(outcome.actions) <= _LONGEST_TOUR
                self._keep(outcome)
                self._vary(outcome, place, tool)
            elif remember and not place.way.steps:
                self._keep(outcome)
        return outcome

    def _keep(self, outcome: Outcome) -> None:
        places = self.map.places
        new = all(place.way != outcome.program for place in places)
        if new and outcome.whole and not outcome.run.done and len(places) < _MOST_PLACES:
            places.append(Place(outcome.program, outcome.sights))

    def _vary(self, outcome: Outcome, place: Place, tool: Tool) -> None:
        """A lookup may show other things for other arguments."""
        step, shapes = outcome.program.steps[-1], [_shape(outcome)]
        for slot in () if tool.ends else tool.slots[:4]:
            for value in list(options_for(slot, place))[:_MOST_VARIANTS]:
                other = self._fitter.play(place.way.then(step.giving(slot.name, value)))
                if other.whole and not other.refusal and _shape(other) not in shapes:
                    shapes.append(_shape(other))
                    self._keep(other)

    def _follow(self, place: Place, tool: Tool) -> None:
        """What one lookup shows may be the key to another."""
        if len(place.way.steps) > 2:
            return
        for slot in (slot for slot in tool.slots if slot.handle):
            for source in ranked_for(slot, place.news)[:1]:
                step = self.map.call(tool.name).giving(slot.name, source.copy)
                outcome = self._fitter.play(place.way.then(step))
                shown = {path for other in self.map.places for path in other.sights[-1].leaves}
                if not outcome.whole or outcome.refusal:
                    continue
                if outcome.sights[-1].leaves.keys() - shown or source.copy.take == "id":
                    self._keep(outcome)

    def _repeat(self, place: Place) -> None:
        """A hint may come only at the second or third try."""
        outcome = self._fitter.play(Program(place.way.steps * 4))
        for count in range(2, len(outcome.sights)):
            sight, earlier = outcome.sights[count], outcome.sights[:count]
            sent = str(outcome.actions).lower()
            words = [
                w for w in sight.words if w not in sent and all(w not in e.words for e in earlier)
            ]
            if not sight.done and (words or sight.leaves.keys() - earlier[-1].leaves.keys()):
                self.map.places.append(Place(Program(place.way.steps * count), [*earlier, sight]))
                return


def _shape(outcome: Outcome) -> tuple[object, ...]:
    sight = outcome.sights[-1]
    news = re.sub(r"[\w-]*\d[\w.-]*", "", sight.news(outcome.sights[-2])).split()
    sent = str(outcome.actions[-1])
    return tuple(sight.leaves), tuple(word for word in news if word.strip("'\".,") not in sent)[:6]
