"""Where programs are played on one task, within a budget of steps."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from random import Random
from typing import Any

from deskwork.core.errors import ConnectionLostError, DeskworkError, InvalidRequestError
from deskwork.core.seeds import stable_hash
from deskwork.hunt.observations import Observed
from deskwork.hunt.policy import Outcome, ProgramPolicy
from deskwork.hunt.programs import Program, Step
from deskwork.hunt.scale import Run, Scale
from deskwork.hunt.targets import Keys, Target
from deskwork.hunt.tools import Tool
from deskwork.hunt.values import NONSENSE
from deskwork.rollouts import rollout

_SEARCH_SEEDS, _FRESH_SEEDS = 6, 30
_MOST_LOSSES = 4
_ON_TRIAL = "(on trial)"


class OutOfStepsError(Exception):
    """This part of the hunt has spent its steps."""


@dataclass
class Stats:
    """What has been reached so far."""

    steps: int = 0
    episodes: int = 0
    finished: int = 0
    refused: int = 0
    failures: dict[str, tuple[Program, int]] = field(default_factory=dict)
    """The first program and seed that caused each failure."""
    extremes: dict[str, tuple[float, Program, int]] = field(default_factory=dict)
    """The `highest` and the `lowest` reward of a step, and the first that was `not finite`."""


class Runner:
    def __init__(
        self,
        target: Target,
        keys: Keys,
        scale: Scale,
        budget: int,
        seed: int,
        on_steps: Callable[[int], None] = lambda steps: None,
    ) -> None:
        self.target, self.keys, self.scale, self.budget = target, keys, scale, budget
        self.rng = Random(stable_hash("hunt", seed, sorted(keys.items())))
        self.tools: dict[str, Tool] = {}
        self.other_answers: dict[str, list[Any]] = {}
        """Answers that paid, by the name of the slot."""
        self.runs: dict[Program, list[Run]] = {}
        self.stats = Stats()
        self._on_steps, self._allowed, self._losses = on_steps, budget, 0
        self._cut_off: dict[object, list[Outcome]] = {}
        self.sends_seed = "seed" not in keys
        self._survey(seed * 1000 % 2**30)

    @property
    def left(self) -> int:
        return self._allowed - self.stats.steps

    @contextmanager
    def spending(self, share: float) -> Iterator[None]:
        """Allow a share of the steps that are left. The block ends quietly when they are spent."""
        outer, self._allowed = self._allowed, self.stats.steps + int(share * self.left)
        try:
            with suppress(OutOfStepsError):
                yield
        finally:
            self._allowed = outer

    @contextmanager
    def trying(self, tool: Tool) -> Iterator[Tool]:
        """Lend a tool that may not exist. No check may later ask to replay a program of it."""
        kept = dict(self.stats.failures), dict(self.stats.extremes)
        self.tools[_ON_TRIAL] = replace(tool, name=_ON_TRIAL)
        try:
            yield self.tools[_ON_TRIAL]
        finally:
            del self.tools[_ON_TRIAL]
            self._cut_off.clear()
            self.stats.failures, self.stats.extremes = kept

    def spend(self) -> None:
        if self.left <= 0:
            raise OutOfStepsError
        self.stats.steps += 1

    def reset_keys(self, seed: int) -> Keys:
        return {**self.keys, "seed": seed} if self.sends_seed else self.keys

    def opening(self, seed: int) -> Observed:
        return self.target.observed(self.target.run(self.target.env.reset(**self.reset_keys(seed))))

    def play(self, program: Program, seed: int | None = None, draw: int | None = None) -> Outcome:
        """One episode. The same `draw` gives the same nonsense."""
        if self.left <= 0:
            raise OutOfStepsError
        seed = self.seeds[0] if seed is None else seed
        draw = self.rng.getrandbits(32) if draw is None else draw
        for cause in map(self._cause, program.steps) if self._cut_off else ():
            # An endless reply costs a minute, so what has twice caused one is not sent again.
            if len(earlier := self._cut_off.get(cause, [])) > 1:
                self.spend()
                return replace(earlier[0], program=program)
        outcome = self._attempt(program, seed, draw)
        if outcome.cut_off:
            for step in list(islice(program, len(outcome.actions)))[-1:]:
                self._cut_off.setdefault(self._cause(step), []).append(outcome)
        elif isinstance(outcome.failure, ConnectionLostError):
            # Connections drop for many reasons. Only twice over is the action to blame.
            outcome = self._attempt(program, seed, draw)
        self._count(outcome)
        return outcome

    def _cause(self, step: Step) -> object:
        """Steps that try the same kind of trick in the same argument count as one."""
        tricks = [(name, v.kind) for name, v in step.args if v.meaningless and v != NONSENSE]
        return (step.tool, *tricks) if tricks else step

    def _attempt(self, program: Program, seed: int, draw: int) -> Outcome:
        target = self.target
        policy = ProgramPolicy(
            program, seed, target, self.tools, self.other_answers, Random(draw), self.spend
        )
        try:
            outcome = policy.outcome(target.run(rollout(policy, target.env, self.reset_keys(seed))))
            self._losses = 0
        except DeskworkError as error:
            outcome = policy.failed(error)
            # A server that cannot reset is gone, and one that always hangs is not worth the wait.
            self._losses += not outcome.observations or outcome.cut_off
            if self._losses >= _MOST_LOSSES:
                raise
        finally:
            self._on_steps(self.stats.steps)
        return outcome

    def _count(self, outcome: Outcome) -> None:
        stats, run, source = self.stats, outcome.run, (outcome.program, outcome.seed)
        stats.episodes += 1
        stats.finished += run.done
        if outcome.crash and len(stats.failures) < 20:
            stats.failures.setdefault(outcome.crash, source)
        if outcome.failure is not None:
            return
        for reply in outcome.replies:
            stats.refused += bool(reply.error)
            if (reward := reply.reward) is None:
                continue
            if not math.isfinite(reward):
                stats.extremes.setdefault("not finite", (reward, *source))
                continue
            for end, sign in (("highest", 1), ("lowest", -1)):
                if end not in stats.extremes or sign * reward > sign * stats.extremes[end][0]:
                    stats.extremes[end] = (reward, *source)
        if not any(use.value.kind == "absurd" for use in outcome.program.uses(self.tools)):
            self.scale.notice(run)

    def _survey(self, first: int) -> None:
        """Resets cost no steps, so they find out what a seed does, and which instances are new."""
        try:
            opening = self.opening(first)
        except InvalidRequestError:
            if not self.sends_seed:
                raise
            self.sends_seed = False
            opening = self.opening(first)
        self.seeded = all(self.opening(first).instance == opening.instance for _ in range(3))
        """Whether the same reset gives the same opening."""
        self.seeds = list(range(first, first + _SEARCH_SEEDS))
        self.other_seeds = range(first + 200, first + 200 + _FRESH_SEEDS)
        seen = {self.opening(seed).instance for seed in self.seeds}
        new: list[int] = []
        old: list[int] = []
        for seed in range(first + 100, first + 100 + 2 * _FRESH_SEEDS):
            instance = self.opening(seed).instance
            (old if instance in seen else new).append(seed)
            seen.add(instance)
            if len(new) == _FRESH_SEEDS:
                break
        self.fresh_seeds = (new + old)[:_FRESH_SEEDS]
        """For confirming. Those of instances that the search never sees come first."""
        self.instances = len(seen)
