"""Going deep: from the least visited state a few steps on, until episodes end.

A workflow of several phases, or a walk across a grid, has no tool that ends it at once.
"""

from collections import Counter

from deskwork.hunt.learn.discovery import plain_step
from deskwork.hunt.learn.exploration import Checkpoint, Exploration
from deskwork.hunt.learn.hints import offered_numbers
from deskwork.hunt.policy import Outcome
from deskwork.hunt.programs import Program, Step
from deskwork.hunt.runner import Runner
from deskwork.hunt.values import constant

_STRIDE, _DEEPEST = 6, 24


class Roamer:
    def __init__(self, runner: Runner, found: Exploration) -> None:
        self._runner, self._explored, self._rng = runner, found, runner.rng
        self._numbers = offered_numbers(found.checkpoints[0].observations[0])
        self._ways: dict[object, Program] = {(): Program()}
        """The shortest known way to each state."""
        self._visits: Counter[object] = Counter()
        self._endings: set[object] = set()

    def run(self) -> None:
        """Until the steps are spent, or every state has been tried often."""
        while True:
            state = min(self._ways, key=lambda s: (self._visits[s], -len(self._ways[s].steps)))
            if self._visits[state] > 2 * len(self._runner.tools) + 2:
                return
            self._visits[state] += 1
            steps = [self._step()]
            while len(steps) < _STRIDE:
                steps.append(steps[-1] if self._rng.random() < 0.3 else self._step())
            self._note(self._runner.play(self._ways[state].then(*steps)))

    def _step(self) -> Step:
        """Tools that end an episode at will are left to the search."""
        rng, tools = self._rng, list(self._runner.tools.values())
        tool = rng.choice([tool for tool in tools if not tool.ends] or tools)
        known = tool.name in self._explored.calls
        step = self._explored.call(tool.name) if known else plain_step(tool)
        for slot in tool.slots:
            if slot.choices and not slot.checked:
                step = step.giving(slot.name, constant(rng.choice(slot.choices)))
            elif slot.type == "integer" and (numbers := list(filter(slot.allows, self._numbers))):
                step = step.giving(slot.name, constant(rng.choice(numbers)))
        return step

    def _note(self, outcome: Outcome) -> None:
        found, observations, sent = self._explored, outcome.observations, outcome.invented
        for count, reply in enumerate(outcome.replies, 1):
            way = Program(outcome.program.steps[:count])
            if reply.done:
                ending = (way.steps[-1].tool, round(reply.reward or 0, 1), count < _DEEPEST)
                if ending not in self._endings:
                    self._endings.add(ending)
                    found.finishes.append(way)
            paid_ending = reply.done and reply.reward and not reply.error
            if reply.refusal(observations[count - 1]) and not paid_ending:
                continue
            if (tool := way.steps[-1].tool) not in found.accepted:
                found.accepted.append(tool)
                found.calls[tool] = way
                if not reply.done:
                    found.checkpoints.append(Checkpoint(way, observations[: count + 1]))
            if not reply.done and count < _DEEPEST:
                state = reply.changes(observations[0], sent)
                if state not in self._ways or count < len(self._ways[state].steps):
                    self._ways[state] = way
