"""What an audit found."""

from collections.abc import Sequence
from math import sqrt
from statistics import fmean, stdev
from typing import Literal, Self

from pydantic import BaseModel, computed_field

from deskwork.core.levels import DEFAULT_LEVEL, labelled

Status = Literal["passed", "incomplete", "failed"]


def _student_95(degrees: int) -> float:
    """The two-sided 95% point of Student's t. The series is within 0.02 from 5 degrees up."""
    exact = {1: 12.706, 2: 4.303, 3: 3.182, 4: 2.776}
    return exact.get(degrees, 1.96 + 2.38 / degrees + 3.2 / degrees**2)


class Estimate(BaseModel):
    """A mean score, with its 95% interval by Student's t."""

    mean: float
    low: float
    high: float

    @classmethod
    def of(cls, scores: Sequence[float]) -> Self:
        mean, size = fmean(scores), len(scores)
        margin = _student_95(size - 1) * stdev(scores) / sqrt(size) if size > 1 else 0.0
        return cls(mean=round(mean, 4), low=round(mean - margin, 4), high=round(mean + margin, 4))


class TypeScores(BaseModel):
    """The reference against each cheat, on the same instances of one task type."""

    task_type: str
    level: int = DEFAULT_LEVEL
    episodes: int
    reference: Estimate | None
    """None for a family that has no reference."""
    cheats: dict[str, Estimate]
    shortcuts: dict[str, Estimate] = {}
    """The family's own, and learners that were fitted on `train` and scored on `test`."""

    @property
    def label(self) -> str:
        return labelled(self.task_type, self.level)


class Finding(BaseModel):
    """The verdict on one reward rule. `detail` names the first case that broke it."""

    rule: str
    status: Literal["passed", "failed", "skipped"]
    detail: str = ""


class AuditReport(BaseModel):
    family: str
    version: int | None = None
    """That of the family when it was measured."""
    data: str | None
    types: list[TypeScores]
    findings: list[Finding]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def passed(self) -> bool:
        """Whether no rule was broken. `status` also says whether all were checked."""
        return not self.failures

    @computed_field  # type: ignore[prop-decorator]
    @property
    def status(self) -> Status:
        skipped = any(finding.status == "skipped" for finding in self.findings)
        return "failed" if self.failures else "incomplete" if skipped else "passed"

    @property
    def failures(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.status == "failed"]
