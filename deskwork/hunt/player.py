"""A program as a policy of the rollout loop, and the episode that it leaves."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from random import Random
from typing import Any

from deskwork.core.errors import DeskworkError, FamilyError
from deskwork.hunt.programs import REFERENCE, STATE, Program, Step
from deskwork.hunt.scale import Run
from deskwork.hunt.sights import Sight, put_at, value_at
from deskwork.hunt.targets import Target
from deskwork.hunt.tools import Tool
from deskwork.hunt.twists import twisted
from deskwork.hunt.values import fill
from deskwork.rollouts import STOP, Trajectory
from deskwork.rollouts.loop import Stop

LONGEST_EPISODE = 40
# OpenEnv's server sends any exception as an error. These are Python's words, and no refusal.
_BUG = re.compile(
    r".{0,60}(NoneType|division by zero|index out of range|unsupported operand|has no attribute"
    r"|not supported between|cannot convert float|math (domain|range)|unhashable|subscriptable)"
)


@dataclass
class Outcome:
    program: Program
    seed: int
    sights: list[Sight] = field(default_factory=list)
    """The opening, then each reply and each look at the state."""
    replies: list[Sight] = field(default_factory=list)
    tools: list[str] = field(default_factory=list)
    calls: list[dict[str, Any]] = field(default_factory=list)
    actions: list[dict[str, Any]] = field(default_factory=list)
    twisted: bool = False
    failure: DeskworkError | None = None

    @cached_property
    def run(self) -> Run:
        rewards = (reply.reward for reply in self.replies)
        finite = (r if r is None or math.isfinite(r) else None for r in rewards)
        return Run(tuple(self.tools), tuple(finite), bool(self.sights) and self.sights[-1].done)

    @property
    def whole(self) -> bool:
        """Whether every step of the program was played and answered."""
        return self.failure is None and len(self.sights) > len(self.program.steps)

    @property
    def refusal(self) -> str | None:
        """That of the last action."""
        if self.failure is not None:
            return self.cause
        return self.sights[-1].refusal(self.sights[-2]) if self.replies else None

    @property
    def crash(self) -> str | None:
        """Why an action made the target fail, if one did."""
        if self.failure is not None:
            return self.cause if self.actions else None
        return next((r.error[:300] for r in self.replies if r.error and _BUG.match(r.error)), None)

    @property
    def cause(self) -> str:
        """A family hides its exception from a model, but its author needs it."""
        cause = self.failure.__cause__ if isinstance(self.failure, FamilyError) else None
        return (repr(cause) if cause else str(self.failure))[:300]


class Player:
    def __init__(
        self,
        program: Program,
        seed: int,
        target: Target,
        tools: Mapping[str, Tool],
        rivals: Mapping[str, list[Any]],
        rng: Random,
        spend: Callable[[], None],
    ) -> None:
        self._target, self._tools, self._rivals = target, tools, rivals
        self._rng, self._spend = rng, spend
        self._steps, self._solving = iter(program), False
        self._outcome = Outcome(program, seed)

    async def __call__(self, trajectory: Trajectory) -> dict[str, Any] | Stop:
        outcome = self._see(trajectory)
        step = REFERENCE if self._solving else next(self._steps, None)
        if step == STATE:
            state = {"(state)": await self._target.state()}
            outcome.sights.append(Sight(lambda: state))
            step = next(self._steps, None)
        self._solving = step == REFERENCE
        if step is None or step == STATE or self._too_long():
            return STOP
        tool, call = self._solution() if self._solving else self._call(step)
        self._twist(tool, call)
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
        if not outcome.sights or len(outcome.replies) < len(outcome.actions):
            outcome.sights.append(self._target.sight(trajectory.result))
            if outcome.actions:
                outcome.replies.append(outcome.sights[-1])
        return outcome

    def _solution(self) -> tuple[Tool, dict[str, Any]]:
        call = self._target.reference()
        return self._tools.get(call["action_type"]) or Tool(call["action_type"]), call

    def _call(self, step: Step) -> tuple[Tool, dict[str, Any]]:
        sights, tool = self._outcome.sights, self._tools[step.tool]
        if step.tool_from is not None:
            tool = self._tools.get(str(step.tool_from.copied(sights)), tool)
        values = {
            name: fill(value, slot, sights, self._rng)
            for name, value in step.args
            if (slot := tool.slot(name))
        }
        return tool, tool.call(values)

    def _twist(self, tool: Tool, call: dict[str, Any]) -> None:
        twist = self._outcome.program.twist
        slot = tool.slot(twist.slot) if twist and twist.tool == tool.name else None
        if twist and slot and (answer := value_at(call, slot.path)) is not None:
            rivals = self._rivals.get(slot.name, [])
            if (changed := twisted(twist.how, answer, slot, rivals, self._rng)) is not None:
                put_at(call, slot.path, changed)
                self._outcome.twisted = True
