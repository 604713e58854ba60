"""What an audit found."""

from collections.abc import Sequence
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, computed_field

from deskwork.core.levels import DEFAULT_LEVEL, labelled
from deskwork.hunt.estimate import Estimate as Estimate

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


class Find(BaseModel):
    """What the hunt found, with one episode: `actions`, played on `reset` and `seed`."""

    model_config = ConfigDict(from_attributes=True, ser_json_inf_nan="strings")

    kind: str
    verdict: str
    title: str
    explanation: str
    mend: str
    recipe: list[str]
    reset: dict[str, Any]
    seed: int | None
    actions: list[dict[str, Any]]
    rewards: list[float | None]
    mean: float
    low: float
    high: float
    episodes: int


class AuditReport(BaseModel):
    family: str
    version: int | None = None
    """That of the family when it was measured."""
    data: str | None
    types: list[TypeScores]
    """One for each task type and level."""
    findings: list[Finding]
    hunt_steps: int = 0
    finds: list[Find] = []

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
