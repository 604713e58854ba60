"""What an audit found."""

from collections.abc import Sequence
from math import sqrt
from statistics import fmean, stdev
from typing import Literal, Self

from pydantic import BaseModel, computed_field

_Z_95 = 1.96


class Estimate(BaseModel):
    """A mean score, with its 95% interval by the normal approximation."""

    mean: float
    low: float
    high: float

    @classmethod
    def of(cls, scores: Sequence[float]) -> Self:
        mean = fmean(scores)
        margin = _Z_95 * stdev(scores) / sqrt(len(scores)) if len(scores) > 1 else 0.0
        return cls(mean=round(mean, 4), low=round(mean - margin, 4), high=round(mean + margin, 4))


class TypeScores(BaseModel):
    """The reference against each cheat, on the same instances of one task type."""

    task_type: str
    episodes: int
    reference: Estimate
    cheats: dict[str, Estimate]


class Finding(BaseModel):
    """The verdict on one reward rule. `detail` names the first case that broke it."""

    rule: str
    status: Literal["passed", "failed", "skipped"]
    detail: str = ""


class AuditReport(BaseModel):
    family: str
    data: str | None
    types: list[TypeScores]
    findings: list[Finding]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def passed(self) -> bool:
        return not self.failures

    @property
    def failures(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.status == "failed"]
