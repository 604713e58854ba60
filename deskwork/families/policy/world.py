"""A case, which never changes, and the agent's progress on it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import Any

from deskwork.core import Cell
from deskwork.core.levels import DEFAULT_LEVEL
from deskwork.core.task import Difficulty
from deskwork.families.policy.framework.amend import Change
from deskwork.families.policy.framework.policies import Framework, decide
from deskwork.families.policy.incidents.metrics import Metrics, f1, measure, to_beat
from deskwork.families.policy.incidents.table import Incidents, Mask
from deskwork.families.policy.learning.form import Form

MAX_STEPS = 5
LEAST_F1 = 0.75
"""Where the outcome starts with an archive. No rules are in force there to measure it from."""

Storyteller = Callable[[Mapping[str, Any], Random], str]


@dataclass(frozen=True, slots=True)
class Incident:
    """One incident that the agent has been shown."""

    id: str
    content: str
    type: str
    attributes: Mapping[str, Cell]
    violation: bool
    row: int
    """Its place in `Case.open`."""


@dataclass(frozen=True)
class Case:
    difficulty: Difficulty
    goal: str
    start: Framework
    open: Incidents
    """These give the metrics. The first `shown` are the corpus, and the rest give feedback."""
    shown: int
    scored: Incidents
    solution: Framework
    """The best framework that is known, which closes the whole gap."""
    targets: Metrics
    subjects: Mapping[str, str]
    """What a proposal might blame, each with a pattern for the ways to name it."""
    at_fault: frozenset[str]
    tell: Storyteller
    level: int = DEFAULT_LEVEL
    form: Form | None = None
    """Where there is one, the open incidents are an archive, and some of its verdicts are wrong."""

    def __hash__(self) -> int:
        return hash(self.start)

    @cached_property
    def corpus(self) -> tuple[Incident, ...]:
        return tuple(self.incident(row, row + 1) for row in range(self.shown))

    @cached_property
    def opening(self) -> "Trial":
        return self.run(self.start)

    def incident(self, row: int, number: int) -> Incident:
        attributes, labels = self.open.attributes(row), self.open.labels
        content = labels["content"][row] if "content" in labels else ""
        content = content or self.tell(attributes, Random(str(attributes)))
        kind = labels["type"][row] if "type" in labels else "record"
        violation = bool(self.open.violation[row])
        return Incident(f"INC-{number:03}", content, kind, attributes, violation, row)

    def run(self, framework: Framework) -> "Trial":
        flagged = decide(framework, self.open)
        metrics = measure(flagged, self.open, self.difficulty == "hard")
        return Trial(framework, flagged, metrics)

    def outcome(self, framework: Framework) -> float:
        """The share of the gap that `framework` closes on the scored incidents."""
        low, high = self._gap
        return min(1.0, max(0.0, (self.scored_f1(framework) - low) / (high - low)))

    def scored_f1(self, framework: Framework) -> float:
        return f1(decide(framework, self.scored), self.scored.violation)

    @cached_property
    def _gap(self) -> tuple[float, float]:
        start = to_beat(decide(self.start, self.scored), self.scored.violation)
        return LEAST_F1 if self.form else start, self.scored_f1(self.solution)


@dataclass(frozen=True, eq=False)
class Trial:
    """A framework, as it ran on the open incidents."""

    framework: Framework
    flagged: Mask
    metrics: Metrics

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Trial) and self.framework == other.framework

    def errs_on(self, incident: Incident) -> bool:
        return bool(self.flagged[incident.row]) != incident.violation


@dataclass(frozen=True, slots=True)
class Mark:
    value: float
    reason: str


@dataclass(frozen=True, slots=True)
class PolicyWorld:
    """The world. `reasoning` and `cap` belong to the last proposal that changed a decision."""

    case: Case
    in_force: Trial
    outcome: float = 0.0
    reasoning: Mark = Mark(0, "The justification counts once the rules change.")
    cap: Mark | None = None
    diagnosis: Mark | None = None
    """The least that the latest proposal earns, for naming the fault."""
    hedges: tuple[str, ...] = ()
    measured: tuple[tuple[Trial, Mark], ...] = ()
    """The trials whose forecast failed, each with its cap."""
    feedback: tuple[Incident, ...] = ()
    last_changes: tuple[Change, ...] = ()
    steps: int = 0
    improvements: int = 0
    gists: tuple[int, ...] = ()
    """A digest of each proposal so far."""
    best_merit: float = 0.0
    searches: int = 0
    closed: bool = False
    """Whether `write_rule` has been carried out, which ends the episode."""

    @property
    def steps_left(self) -> int:
        return 0 if self.closed else MAX_STEPS - self.steps

    @property
    def seen_rows(self) -> list[int]:
        return [*range(self.case.shown), *(incident.row for incident in self.feedback)]

    @property
    def repeats(self) -> int:
        return len(self.gists) - len(set(self.gists))

    def shown_wrong(self) -> list[Incident]:
        """The incidents that the rules got wrong when the agent first saw them."""
        return [*filter(self.case.opening.errs_on, self.case.corpus), *self.feedback]
