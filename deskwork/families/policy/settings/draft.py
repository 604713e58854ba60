"""From a setting's population to a case: which incidents are shown, and which are scored."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from random import Random

import numpy as np

from deskwork.core import Task
from deskwork.families.policy.framework.policies import Framework, decide
from deskwork.families.policy.incidents.metrics import measure
from deskwork.families.policy.incidents.table import Incidents, Mask, in_turn
from deskwork.families.policy.language.conditions import Check, Compare, Condition, all_of, any_of
from deskwork.families.policy.tasks import SHOWN
from deskwork.families.policy.world import Case, Storyteller

SCORED = 1000
_NEAREST_OF = 3
_LEAST_MISTAKES = 4

Clauses = Sequence[Sequence[Check]]


@dataclass(frozen=True)
class Draft:
    incidents: Incidents
    start: Framework
    solution: Framework
    clauses: Clauses
    """The rule that the agent must learn."""
    routine: Mask
    """The incidents that other policies settle, which say nothing about it."""
    telling: int
    """How many of the shown incidents are chosen to pin that rule down."""
    subjects: Mapping[str, str]
    at_fault: frozenset[str]
    tell: Storyteller
    decoys: Sequence[int] = ()
    """Harmless incidents to show as well, so that the commonest type is not the answer."""


def as_condition(clauses: Clauses) -> Condition:
    """With the tests that all clauses share said once."""
    shared = [check for check in clauses[0] if all(check in clause for clause in clauses)]
    rest = [all_of(check for check in clause if check not in shared) for clause in clauses]
    return all_of([*shared, any_of(rest)])


def open_case(task: Task, draft: Draft, rng: Random) -> Case:
    size = len(draft.incidents) - SCORED
    count = SHOWN[task.difficulty]
    telling = list(dict.fromkeys(_borderline(draft, size)))[: draft.telling]
    wrong = decide(draft.start, draft.incidents) != draft.incidents.violation
    mistakes = np.flatnonzero(wrong[:size])[-_LEAST_MISTAKES:].tolist()
    shown = list(dict.fromkeys(chain(telling, mistakes, draft.decoys, range(size - 1, -1, -1))))[
        :count
    ]
    rng.shuffle(shown)
    opened = draft.incidents.take(np.concatenate([shown, np.delete(np.arange(size), shown)]))
    return Case(
        difficulty=task.difficulty,
        goal=task.description,
        start=draft.start,
        open=opened,
        shown=count,
        scored=draft.incidents.take(np.arange(size, size + SCORED)),
        solution=draft.solution,
        targets=measure(decide(draft.solution, opened), opened, task.difficulty == "hard"),
        subjects=draft.subjects,
        at_fault=draft.at_fault,
        tell=draft.tell,
    )


def _borderline(draft: Draft, size: int) -> Iterator[int]:
    """Incidents that one test alone decides, from both sides of each test in turn.

    These are what gets escalated to a policy lead, and what makes a rule learnable from so few.
    """
    incidents = draft.incidents
    holds = {check: check.holds(incidents) for clause in draft.clauses for check in clause}
    queues = []
    for check, met in holds.items():
        with_it = _any_clause(draft.clauses, holds | {check: np.ones_like(met)})
        without = _any_clause(draft.clauses, holds | {check: np.zeros_like(met)})
        for side in (met, ~met):
            rows = np.flatnonzero((with_it & ~without & side & ~draft.routine)[:size])
            queues.append(_nearest(rows.tolist(), check, incidents))
    return in_turn(queues)


def _any_clause(clauses: Clauses, holds: Mapping[Check, Mask]) -> Mask:
    met = [np.all([holds[check] for check in clause], axis=0) for clause in clauses]
    return np.asarray(np.any(met, axis=0))


def _nearest(rows: list[int], check: Check, incidents: Incidents) -> list[int]:
    """Of every few rows, the one nearest the threshold."""
    if not isinstance(check, Compare):
        return rows
    distance = np.abs(incidents.columns[check.field.name] - check.number)
    batches = (rows[at : at + _NEAREST_OF] for at in range(0, len(rows), _NEAREST_OF))
    return [min(batch, key=distance.__getitem__) for batch in batches]
