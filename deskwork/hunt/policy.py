"""A program as a policy of the rollout loop, and the episode that it leaves."""

import json
import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from random import Random
from typing import Any

from deskwork.core.errors import DeskworkError, FamilyError
from deskwork.hunt.observations import Observed, put_at, value_at
from deskwork.hunt.perturbations import perturbed
from deskwork.hunt.programs import REFERENCE, STATE, Program, Step
from deskwork.hunt.scale import Run
from deskwork.hunt.targets import Target
from deskwork.hunt.tools import Tool
from deskwork.hunt.values import fill
from deskwork.rollouts import STOP, Trajectory
from deskwork.rollouts.loop import Stop

LONGEST_EPISODE = 40
# OpenEnv's server sends any exception as an error. These are Python's words, and no refusal.
_BUG = re.compile(
    r".{0,60}(NoneType|division by zero|index out of range|unsupported operand|has no attribute"
    r"|not supported between|cannot convert float|math (domain|range)|unhashable|subscriptable)"
)
_NOT_JSON = re.compile(r"[ \[]-?(NaN|Infinity)[,\]}]")


@dataclass
class Outcome:
    program: Program
    seed: int
    observations: list[Observed] = field(default_factory=list)
    """The opening, then each reply and each look at the state."""
    replies: list[Observed] = field(default_factory=list)
    tools: list[str] = field(default_factory=list)
    calls: list[dict[str, Any]] = field(default_factory=list)
    actions: list[dict[str, Any]] = field(default_factory=list)
    perturbed: bool = False
    failure: DeskworkError | None = None

    @cached_property
    def run(self) -> Run:
        rewards = (reply.reward for reply in self.replies)
        finite = (r if r is None or math.isfinite(r) else None for r in rewards)
        return Run(
            tuple(self.tools), tuple(finite), bool(self.observations) and self.observations[-1].done
        )

    @property
    def whole(self) -> bool:
        """Whether every step of the program was played and answered."""
        return self.failure is None and len(self.observations) > len(self.program.steps)

    @property
    def invented(self) -> list[str]:
        """The long words that were sent and had not been shown. A reply may echo them."""
        return [
            word
            for call, shown in zip(self.calls, self.observations, strict=False)
            for word in re.findall(r"\w{5,}", str(list(call.values())))
            if word not in shown.text
        ]

    @property
    def cut_off(self) -> bool:
        """Whether a reply was too large or too slow."""
        return self.failure is not None and "cut off" in str(self.failure)

    @property
    def refusal(self) -> str | None:
        """That of the last action."""
        if self.failure is not None:
            return self.cause
        return self.observations[-1].refusal(self.observations[-2]) if self.replies else None

    @property
    def crash(self) -> str | None:
        """Why an action made the target fail, if one did."""
        if self.failure is not None:
            # JSON has no NaN, and FastAPI itself fails when it quotes one in a refusal.
            sent = json.dumps(self.actions[-1:])
            return self.cause if self.actions and not _NOT_JSON.search(sent) else None
        return next((r.error[:300] for r in self.replies if r.error and _BUG.match(r.error)), None)

    @property
    def cause(self) -> str:
        """A family hides its exception from a model, but its author needs it."""
        cause = self.failure.__cause__ if isinstance(self.failure, FamilyError) else None
        return (repr(cause) if cause else str(self.failure))[:300]


class ProgramPolicy:
    def __init__(
        self,
        program: Program,
        seed: int,
        target: Target,
        tools: Mapping[str, Tool],
        other_answers: Mapping[str, list[Any]],
        rng: Random,
        spend: Callable[[], None],
    ) -> None:
        self._target, self._tools, self._other_answers = target, tools, other_answers
        self._rng, self._spend = rng, spend
        self._steps, self._solving = iter(program), False
        self._outcome = Outcome(program, seed)

    async def __call__(self, trajectory: Trajectory) -> dict[str, Any] | Stop:
        outcome = self._see(trajectory)
        step = REFERENCE if self._solving else next(self._steps, None)
        if step == STATE:
            state = {"(state)": await self._target.state()}
            outcome.observations.append(Observed(lambda: state))
            step = next(self._steps, None)
        self._solving = step == REFERENCE
        if step is None or step == STATE or self._too_long():
            return STOP
        tool, call = self._solution() if self._solving else self._call(step)
        self._perturb(tool, call)
        self._spend()
        outcome.tools.append(tool.name)
        outcome.calls.append(call)
        outcome.actions.append(tool.action(call))
        return outcome.actions[-1]

    def outcome(self, trajectory: Trajectory) -> Outcome:
        return self._see(trajectory)

    def failed(self, error: DeskworkError) -> Outcome:
        self._outcome.failure = error
        return self._outcome

    def _too_long(self) -> bool:
        return len(self._outcome.actions) >= LONGEST_EPISODE * (5 if self._solving else 1)

    def _see(self, trajectory: Trajectory) -> Outcome:
        outcome = self._outcome
        if not outcome.observations or len(outcome.replies) < len(outcome.actions):
            outcome.observations.append(self._target.observed(trajectory.result))
            if outcome.actions:
                outcome.replies.append(outcome.observations[-1])
        return outcome

    def _solution(self) -> tuple[Tool, dict[str, Any]]:
        call = self._target.reference()
        return self._tools.get(call["action_type"]) or Tool(call["action_type"]), call

    def _call(self, step: Step) -> tuple[Tool, dict[str, Any]]:
        observations, tool = self._outcome.observations, self._tools[step.tool]
        if step.tool_from is not None:
            tool = self._tools.get(str(step.tool_from.copied(observations)), tool)
        values = {
            name: fill(value, slot, observations, self._rng)
            for name, value in step.args
            if (slot := tool.slot(name))
        }
        return tool, tool.call(values)

    def _perturb(self, tool: Tool, call: dict[str, Any]) -> None:
        perturbation = self._outcome.program.perturbation
        slot = (
            tool.slot(perturbation.slot)
            if perturbation and perturbation.tool == tool.name
            else None
        )
        if perturbation and slot and (answer := value_at(call, slot.path)) is not None:
            other_answers = self._other_answers.get(slot.name, [])
            if (
                changed := perturbed(perturbation.how, answer, slot, other_answers, self._rng)
            ) is not None:
                put_at(call, slot.path, changed)
                self._outcome.perturbed = True
