"""Walking an episode's states, to find a call of each tool that is accepted and what it shows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from deskwork.hunt.arena import Arena
from deskwork.hunt.learn import hints
from deskwork.hunt.learn.discovery import Discovery, plain_step
from deskwork.hunt.learn.sources import Source, ranked_for, sources_in
from deskwork.hunt.names import likeness
from deskwork.hunt.player import Outcome
from deskwork.hunt.programs import REFERENCE, STATE, Program, Step
from deskwork.hunt.sights import Sight, value_at
from deskwork.hunt.tools import Slot, Tool
from deskwork.hunt.values import NONSENSE, Value, constant

_MOST_PLACES, _MOST_TRIES, _MOST_VARIANTS, _LONGEST_TOUR = 24, 14, 6, 10
_WANTS_NUMBER = re.compile(r"number|integer|numeric|\bint\b|float", re.IGNORECASE)
_WANTS_LIST = re.compile(r"\b(a|valid) (list|array)\b", re.IGNORECASE)


@dataclass
class Place:
    """Somewhere in an episode that has not ended, and the way there."""

    way: Program
    sights: list[Sight]

    @cached_property
    def news(self) -> list[Source]:
        return sources_in(self.sights, only_new=True)

    @cached_property
    def sources(self) -> list[Source]:
        """All that was shown on the way, the latest first."""
        ends = range(len(self.sights) - 1, 0, -1)
        earlier = [s for end in ends for s in sources_in(self.sights[:end], only_new=True)]
        return [*self.news, *earlier]


@dataclass
class Map:
    """What exploring found."""

    places: list[Place]
    calls: dict[str, Program] = field(default_factory=dict)
    """For each tool, the shortest program that ends in its best call."""
    accepted: list[str] = field(default_factory=list)
    tour: Program = field(default_factory=Program)
    """As many different tools as one episode would take, without ending."""
    prose: str = ""
    feedback: dict[str, None] = field(default_factory=dict)
    """The lines of all replies."""
    solutions: list[Outcome] = field(default_factory=list)

    def call(self, tool: str) -> Step:
        return self.calls[tool].steps[-1]

    def place(self, way: Program) -> Place:
        """The furthest known place on a way."""
        on_it = [p for p in self.places if way.steps[: len(p.way.steps)] == p.way.steps]
        return max(on_it, key=lambda place: len(place.way.steps))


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
        found.calls.setdefault(tool.name, Program((plain_step(tool),)))
    return found


class _Explorer:
    def __init__(self, arena: Arena, opening: Sight) -> None:
        self._arena, self.discovery = arena, Discovery(arena, opening)
        self.map = Map([Place(Program(), [opening])])
        self._guessed: set[str] = set()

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
        outcome = self._fit(place, tool, found.call(tool.name) if known else None)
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
            for value in list(self._options(slot, place))[:_MOST_VARIANTS]:
                other = self._play(place.way.then(step.giving(slot.name, value)))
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
                outcome = self._play(place.way.then(step))
                shown = {path for other in self.map.places for path in other.sights[-1].leaves}
                if not outcome.whole or outcome.refusal:
                    continue
                if outcome.sights[-1].leaves.keys() - shown or source.copy.take == "id":
                    self._keep(outcome)

    def _repeat(self, place: Place) -> None:
        """A hint may come only at the second or third try."""
        outcome = self._play(Program(place.way.steps * 4))
        for count in range(2, len(outcome.sights)):
            sight, earlier = outcome.sights[count], outcome.sights[:count]
            sent = str(outcome.actions).lower()
            words = [
                w for w in sight.words if w not in sent and all(w not in e.words for e in earlier)
            ]
            if not sight.done and (words or sight.leaves.keys() - earlier[-1].leaves.keys()):
                self.map.places.append(Place(Program(place.way.steps * count), [*earlier, sight]))
                return

    def _play(self, program: Program) -> Outcome:
        outcome = self._arena.play(program)
        if len(outcome.sights) > 1 and len(self.map.feedback) < 300:
            news = outcome.sights[-1].news(outcome.sights[0])
            self.map.feedback |= dict.fromkeys(news.splitlines())
        return outcome

    def _fit(self, place: Place, tool: Tool, step: Step | None) -> Outcome:
        """Mend a call by its refusals, one argument at a time."""
        step = step or self._first_try(tool, place)
        options: dict[str, Iterator[Value]] = {}
        first = outcome = self._play(place.way.then(step))
        for turn in range(_MOST_TRIES):
            refusal = outcome.refusal
            if self._learn_arguments(tool, outcome):
                kept = {name: value for name, value in step.args if tool.slot(name)}
                step = Step(
                    tool.name, tuple((dict(self._first_try(tool, place).args) | kept).items())
                )
                first = outcome = self._play(place.way.then(step))
                continue
            if refusal is None or not tool.slots:
                return outcome
            blamed = _blamed(tool, outcome, refusal)
            if blamed is None and (turn > 2 * len(tool.slots) + 2 or place.way.steps[1:]):
                break
            slot = blamed or tool.slots[turn % len(tool.slots)]
            if blamed and self._learn_slot(slot, dict(step.args).get(slot.name), refusal):
                options.pop(slot.name, None)
            value = next(options.setdefault(slot.name, self._options(slot, place)), None)
            if value is None and blamed and (slot.required or slot.name not in dict(step.args)):
                break
            if value is not None or blamed:
                changed = self._play(place.way.then(step.giving(slot.name, value)))
                if blamed or changed.refusal != refusal:
                    step, outcome = changed.program.steps[-1], changed
        return outcome if outcome.refusal is None else first

    def _first_try(self, tool: Tool, place: Place) -> Step:
        step = plain_step(tool)
        for slot in tool.slots:
            if slot.handle:
                for source in ranked_for(slot, place.sources)[:1]:
                    if likeness(slot.label, source.name) or source.copy.take == "id":
                        step = step.giving(slot.name, source.copy)
        return step

    def _learn_arguments(self, tool: Tool, outcome: Outcome) -> bool:
        if tool.open_at is None:
            return False
        refusal, open_slots = outcome.refusal or "", _open_slots(tool)
        unwanted = hints.unwanted_arguments(refusal, open_slots)
        tool.slots = [slot for slot in tool.slots if slot not in map(open_slots.get, unwanted)]
        shown = hints.arguments(tool.name, refusal, self._arena.tools) if "(" in refusal else None
        wanted = shown or dict.fromkeys(hints.wanted_arguments(refusal, tool.name))
        names = [name for name in wanted if name not in self._arena.tools and name not in unwanted]
        gained = [self.discovery.give(tool, name, wanted[name]) for name in names[:8]]
        if any(gained) or unwanted:
            return True
        worth_guessing = refusal or outcome.run.done or len(self._arena.tools) == 1
        if not open_slots and worth_guessing and tool.name not in self._guessed:
            self._guessed.add(tool.name)
            return self.discovery.guess(tool)
        return False

    def _learn_slot(self, slot: Slot, sent: Value | None, refusal: str) -> bool:
        """Whether the refusal told something new."""
        if _WANTS_LIST.search(refusal) and not slot.many:
            slot.many = True
        elif slot.type == "any" and sent == NONSENSE and _WANTS_NUMBER.search(refusal):
            slot.type = "number"
        elif slot.free_text and (choices := hints.listed(refusal, cued=True)):
            slot.choices, slot.checked = list(choices), True
        else:
            slot.checked |= sent == NONSENSE and not re.search(r"short|least|format", refusal)
            return False
        return True

    def _options(self, slot: Slot, place: Place) -> Iterator[Value]:
        """Values that may be accepted. A copy carries over to other instances, so it is first."""
        ranked = ranked_for(slot, place.sources)
        if slot.choices:
            shown = [s.copy for s in ranked if slot.checked and s.sample in slot.choices]
            yield from [*shown[:2], *map(constant, slot.choices)]
            return
        yield from (source.copy for source in ranked[:3])
        yield from map(constant, slot.examples[:6])
        yield from map(constant, (1, 10, 0, 100)) if slot.numeric else [Value("words", size=40)]
        keys = [
            k for s in place.sights for k in s.leaves if likeness(slot.label, str(k[0])) and k[1:]
        ]
        yield from hints.unique(constant(key[1]) for key in keys if isinstance(key[1], str))[:3]
        yield from (source.copy for source in ranked[3:10])


def _open_slots(tool: Tool) -> dict[str, Slot]:
    return {slot.label: slot for slot in tool.slots if slot.path[:-1] == tool.open_at}


def _blamed(tool: Tool, outcome: Outcome, refusal: str) -> Slot | None:
    """The argument whose value a refusal quotes, or else the first that it names."""
    call = outcome.calls[-1] if outcome.calls else {}
    for slot in tool.slots:
        sent = value_at(call, slot.path)
        sent = sent[0] if isinstance(sent, list) and sent else sent
        if isinstance(sent, str) and len(sent) > 2 and sent in re.split(r"[.;] [A-Z]", refusal)[0]:
            return slot
    said = refusal.lower()
    places = [(said.find(slot.label.lower()), at) for at, slot in enumerate(tool.slots)]
    if named_here := [place for place in places if place[0] >= 0]:
        return tool.slots[min(named_here)[1]]
    return tool.slots[0] if len(tool.slots) == 1 else None


def _shape(outcome: Outcome) -> tuple[object, ...]:
    sight = outcome.sights[-1]
    news = re.sub(r"[\w-]*\d[\w.-]*", "", sight.news(outcome.sights[-2])).split()
    sent = str(outcome.actions[-1])
    return tuple(sight.leaves), tuple(word for word in news if word.strip("'\".,") not in sent)[:6]
