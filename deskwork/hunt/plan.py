"""The settings of a hunt, and what they mean for one task."""

from collections.abc import Callable
from dataclasses import dataclass

from deskwork.core.errors import InvalidRequestError
from deskwork.hunt.explain.summary import task_name
from deskwork.hunt.judge.checks import VERDICTS
from deskwork.hunt.model import ModelHunter
from deskwork.hunt.report import Coverage, Finding, HuntReport, TaskCoverage
from deskwork.hunt.runner import Runner
from deskwork.hunt.scale import Rewards, Scale
from deskwork.hunt.targets import Keys, Target

BUDGET = 5000
LEAST_BUDGET = 50
REFERENCE_BAR = 0.30

Progress = Callable[[str, int, int], None]
"""Is told the task, and how many of all the hunt's steps are done."""


@dataclass(frozen=True)
class Plan:
    budget: int = BUDGET
    seed: int = 0
    rewards: Rewards | None = None
    max_reward: float | None = None
    limit: float | None = None
    hunter: ModelHunter | None = None
    progress: Progress | None = None

    def __post_init__(self) -> None:
        if self.budget < LEAST_BUDGET:
            raise InvalidRequestError(f"The budget should be {LEAST_BUDGET} steps or more.")
        if self.rewards not in (None, "last", "sum", "both"):
            raise InvalidRequestError(f"rewards should be last, sum or both, not {self.rewards!r}.")
        if self.max_reward is not None and not 0 < self.max_reward < float("inf"):
            raise InvalidRequestError("The highest reward should be above zero and finite.")

    def scale(self, target: Target, keys: Keys) -> Scale:
        scale = Scale(self.rewards or target.counting(keys) or "both")
        if declared := target.reward_range:
            low, scale.top = declared
            # Where a wrong answer costs, nothing is still nothing, and not half of the scale.
            scale.bottom, scale.source = low if scale.top <= 0 or low > 0.05 else 0, "declared"
        if self.max_reward is not None:
            scale.top, scale.bottom, scale.source = self.max_reward, 0, "--max-reward"
        if self.limit is not None or target.has_reference:
            bar = REFERENCE_BAR if self.limit is None else self.limit
            scale.bar, scale.strict = bar / min(1, scale.top), self.limit is not None
        return scale

    def runner(self, target: Target, keys: Keys, scale: Scale, number: int, of: int) -> Runner:
        def on_steps(steps: int) -> None:
            if self.progress:
                self.progress(task_name(keys), number * self.budget + steps, of * self.budget)

        return Runner(target, keys, scale, self.budget, self.seed, on_steps)

    def report(
        self,
        target: Target,
        covered: list[TaskCoverage],
        remarks: list[str],
        findings: list[Finding],
    ) -> HuntReport:
        return HuntReport(
            target=target.name,
            seed=self.seed,
            steps=sum(task.steps for task in covered),
            coverage=Coverage(tasks=covered, remarks=remarks),
            findings=sorted(findings, key=lambda finding: VERDICTS.index(finding.verdict)),
        )
