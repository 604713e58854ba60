"""What an audit found."""

from collections.abc import Sequence
from typing import Literal, Self

from pydantic import BaseModel, computed_field

from deskwork.core.estimate import Estimate as Estimate
from deskwork.core.levels import DEFAULT_LEVEL, labelled
from deskwork.hunt.report import Find as Find

Status = Literal["passed", "incomplete", "failed"]
RuleStatus = Literal["passed", "failed", "skipped"]

_MOST_LINES = 5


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
    over_limit: list[str] = []
    """The cheats and shortcuts that beat 0.30 at the lower end of Student's interval."""
    skipped: dict[str, str] = {}
    """The rules that could not be checked here, each with the reason."""
    hunt_steps: int = 0
    hunt_doubt: str | None = None
    """Why it means little if the hunt found nothing."""
    finds: list[Find] = []

    @property
    def label(self) -> str:
        return labelled(self.task_type, self.level)


class Finding(BaseModel):
    """The verdict on one reward rule. `detail` names the first case that broke it."""

    rule: str
    status: RuleStatus
    detail: str = ""

    @classmethod
    def of(cls, rule: str, lines: Sequence[str], status: RuleStatus | None = None) -> Self:
        """Unless `status` is given, each line is a way in which the rule was broken."""
        more = [f"and {len(lines) - _MOST_LINES} more"] if lines[_MOST_LINES:] else []
        detail = "; ".join([*lines[:_MOST_LINES], *more])
        return cls(rule=rule, status=status or ("failed" if lines else "passed"), detail=detail)


class AuditReport(BaseModel):
    family: str
    version: int | None = None
    """That of the family when it was measured."""
    data: str | None
    types: list[TypeScores]
    """One for each task type and level."""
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
    def finds(self) -> list[Find]:
        return [found for scores in self.types for found in scores.finds]

    @property
    def failures(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.status == "failed"]
