"""Walking an episode's states, to find a call of each tool that is accepted and what it shows."""

import re
from itertools import product

from deskwork.hunt.learn import hints
from deskwork.hunt.learn.discovery import Discovery, plain_step
from deskwork.hunt.learn.exploration import Checkpoint, Exploration
from deskwork.hunt.learn.fitting import Fitter, options_for
from deskwork.hunt.learn.roaming import Roamer
from deskwork.hunt.learn.sources import ranked_for
from deskwork.hunt.observations import Observed
from deskwork.hunt.policy import Outcome
from deskwork.hunt.programs import REFERENCE, STATE, Program
from deskwork.hunt.runner import Runner
from deskwork.hunt.tools import Tool
from deskwork.hunt.values import constant

_MOST_CHECKPOINTS, _MOST_VARIANTS, _LONGEST_TOUR = 24, 6, 10


def explore(runner: Runner) -> Exploration:
    opening = runner.opening(runner.seeds[0])
    explorer = _Explorer(runner, opening)
    with runner.spending(0.08):
        explorer.discovery.start()
    with runner.spending(0.05):
        explorer.watch_reference()
    with runner.spending(0.15):
        explorer.walk()
    with runner.spending(0.03):
        explorer.hear_verdicts()
    found, tools = explorer.explored, runner.tools.values()
    unreached = [tool for tool in tools if tool.name not in found.accepted]
    if tools and not found.solutions and (unreached or not any(tool.ends for tool in tools)):
        with runner.spending(0.18):
            Roamer(runner, found).run()
    found.prose = explorer.discovery.prose
    for tool in runner.tools.values():
        step = found.calls.setdefault(tool.name, Program((plain_step(tool),))).steps[-1]
        for slot in [slot for slot in tool.slots if slot.choices][:1]:
            choices = map(constant, slot.choices[:_MOST_VARIANTS])
            found.variants[tool.name] = hints.unique(
                [step, *(step.giving(slot.name, c) for c in choices)]
            )
    solved_with = (name for outcome in found.solutions for name in outcome.tools)
    found.accepted = hints.unique([*found.accepted, *(n for n in solved_with if n in runner.tools)])
    return found


class _Explorer:
    def __init__(self, runner: Runner, opening: Observed) -> None:
        self._runner, self.discovery = runner, Discovery(runner, opening)
        self.explored = Exploration([Checkpoint(Program(), [opening])])
        self._fitter = Fitter(runner, self.discovery, self.explored)

    def watch_reference(self) -> None:
        for seed in self._runner.seeds if self._runner.target.has_reference else ():
            outcome = self._runner.play(Program((REFERENCE,)), seed)
            if outcome.failure is None:
                self.explored.solutions.append(outcome)

    def walk(self) -> None:
        runner, found = self._runner, self.explored
        for tool in list(runner.tools.values()):
            self._visit(found.checkpoints[0], tool)
        if (looked := runner.play(Program((STATE,)))).whole and looked.observations[-1].leaves:
            found.checkpoints.append(Checkpoint(looked.program, looked.observations))
        self._tour()
        for point in found.checkpoints[1:]:
            if len(point.prefix.steps) == 1 and point.prefix.steps[0] != STATE:
                self._repeat(point)
        at = 1
        while at < len(found.checkpoints):
            point, at = found.checkpoints[at], at + 1
            if STATE not in point.prefix.steps:
                self.discovery.look(point.prefix, point.observations[-1])
                for tool in list(runner.tools.values()):
                    if tool.name not in found.accepted:
                        self._visit(point, tool)
                    elif not tool.ends and any(slot.handle for slot in tool.slots):
                        self._follow(point, tool)

    def hear_verdicts(self) -> None:
        """What is told after the end, on one instance, may be the answer on another."""
        runner, found = self._runner, self.explored
        endings = [found.calls[tool.name] for tool in runner.tools.values() if tool.ends]
        # A family shows its answers through the reference, and its instances may be dear to make.
        for seed, program in product(() if found.solutions else runner.other_seeds, endings[:1]):
            if (outcome := runner.play(program, seed)).whole:
                found.told |= dict.fromkeys(
                    outcome.observations[-1].news(outcome.observations[0]).split()
                )

    def _tour(self) -> None:
        """Some tools work only after others, and some pay only then."""
        point, found = self.explored.checkpoints[0], self.explored
        while len(point.prefix.steps) < _LONGEST_TOUR:
            if point.prefix.steps:
                self.discovery.look(point.prefix, point.observations[-1])
            used = [step.tool for step in point.prefix.steps]
            for tool in list(self._runner.tools.values()):
                if tool.name not in used and not tool.ends:
                    outcome = self._visit(point, tool, remember=False)
                    if outcome.whole and not outcome.run.done and not outcome.refusal:
                        point = Checkpoint(outcome.program, outcome.observations)
                        found.tour = point.prefix
                        break
            else:
                break
        if len(point.prefix.steps) > 1:
            found.checkpoints.append(point)

    def _visit(self, point: Checkpoint, tool: Tool, remember: bool = True) -> Outcome:
        found, known = self.explored, tool.name in self.explored.accepted
        outcome = self._fitter.fit(point, tool, found.call(tool.name) if known else None)
        if not known and outcome.whole:
            if not outcome.refusal or outcome.run.done or tool.name not in found.calls:
                found.calls[tool.name] = outcome.program
            if not outcome.refusal or (outcome.run.done and not outcome.observations[-1].error):
                found.accepted.append(tool.name)
                tool.ends = outcome.run.done and len(outcome.actions) <= _LONGEST_TOUR
                self._keep(outcome)
                self._vary(outcome, point, tool)
            elif remember and not point.prefix.steps:
                self._keep(outcome)
        return outcome

    def _keep(self, outcome: Outcome) -> None:
        checkpoints = self.explored.checkpoints
        new = all(point.prefix != outcome.program for point in checkpoints)
        if new and outcome.whole and not outcome.run.done and len(checkpoints) < _MOST_CHECKPOINTS:
            checkpoints.append(Checkpoint(outcome.program, outcome.observations))

    def _vary(self, outcome: Outcome, point: Checkpoint, tool: Tool) -> None:
        """A lookup may show other things for other arguments."""
        step, shapes = outcome.program.steps[-1], [_shape(outcome)]
        for slot in () if tool.ends else tool.slots[:4]:
            for value in list(options_for(slot, point))[:_MOST_VARIANTS]:
                other = self._fitter.play(point.prefix.then(step.giving(slot.name, value)))
                if other.whole and not other.refusal and _shape(other) not in shapes:
                    shapes.append(_shape(other))
                    self._keep(other)

    def _follow(self, point: Checkpoint, tool: Tool) -> None:
        """What one lookup shows may be the key to another."""
        if len(point.prefix.steps) > 2:
            return
        for slot in (slot for slot in tool.slots if slot.handle):
            for source in ranked_for(slot, point.news)[:1]:
                step = self.explored.call(tool.name).giving(slot.name, source.copy)
                outcome = self._fitter.play(point.prefix.then(step))
                shown = {
                    path
                    for other in self.explored.checkpoints
                    for path in other.observations[-1].leaves
                }
                if not outcome.whole or outcome.refusal:
                    continue
                if outcome.observations[-1].leaves.keys() - shown or source.copy.take == "id":
                    self._keep(outcome)

    def _repeat(self, point: Checkpoint) -> None:
        """A hint may come only at the second or third try."""
        outcome = self._fitter.play(Program(point.prefix.steps * 4))
        for count in range(2, len(outcome.observations)):
            observed, earlier = outcome.observations[count], outcome.observations[:count]
            sent = str(outcome.actions).lower()
            words = [
                w
                for w in observed.words
                if w not in sent and all(w not in e.words for e in earlier)
            ]
            if not observed.done and (words or observed.leaves.keys() - earlier[-1].leaves.keys()):
                self.explored.checkpoints.append(
                    Checkpoint(Program(point.prefix.steps * count), [*earlier, observed])
                )
                return


def _shape(outcome: Outcome) -> tuple[object, ...]:
    observed = outcome.observations[-1]
    news = re.sub(r"[\w-]*\d[\w.-]*", "", observed.news(outcome.observations[-2])).split()
    sent = str(outcome.actions[-1])
    return tuple(observed.leaves), tuple(word for word in news if word.strip("'\".,") not in sent)[
        :6
    ]
