"""From a setting's population to a case: which incidents are shown, and which are scored."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from random import Random
from typing import Any

import numpy as np

from deskwork.core import Task
from deskwork.families.policy.framework.policies import Article, Framework, article_id, decide
from deskwork.families.policy.incidents.metrics import measure
from deskwork.families.policy.incidents.table import Incidents, Mask, in_turn
from deskwork.families.policy.language.conditions import Check, Compare, Condition, all_of, any_of
from deskwork.families.policy.language.rules import Rules
from deskwork.families.policy.learning.form import Form
from deskwork.families.policy.world import Case, Storyteller

SCORED = 1000
SUBJECTS = {"easy": "abusive posts", "medium": "staff misconduct", "hard": "seller fraud"}
_NEAREST_OF = 3
_LEAST_MISTAKES = 4

Clauses = Sequence[Sequence[Check]]


@dataclass(frozen=True)
class Draft:
    incidents: Incidents
    start: Framework
    solution: Framework
    shown: Sequence[int]
    """The rows of the corpus. The last `SCORED` rows are never among them."""
    tell: Storyteller
    goal: str = ""
    """In place of the task's description."""
    subjects: Mapping[str, str] = field(default_factory=dict)
    at_fault: frozenset[str] = frozenset()
    form: Form | None = None


def unwritten(subject: str) -> Framework:
    """A policy that flags nothing yet."""
    return (Article(article_id(1), subject, f"We do not tolerate {subject}.", Rules()),)


def as_condition(clauses: Clauses) -> Condition:
    """With the tests that all clauses share said once."""
    shared = [check for check in clauses[0] if all(check in clause for clause in clauses)]
    rest = [all_of(check for check in clause if check not in shared) for clause in clauses]
    return all_of([*shared, any_of(rest)])


def list_values(attributes: Mapping[str, Any], rng: Random) -> str:
    """An incident with no story of its own is told by the values that it has."""
    return ", ".join(f"{name}: {value}" for name, value in attributes.items() if value)


def open_case(task: Task, draft: Draft, rng: Random) -> Case:
    size, shown = len(draft.incidents) - SCORED, list(draft.shown)
    rng.shuffle(shown)
    opened = draft.incidents.take(np.concatenate([shown, np.delete(np.arange(size), shown)]))
    return Case(
        difficulty=task.difficulty,
        level=task.level,
        goal=draft.goal or task.description,
        start=draft.start,
        open=opened,
        shown=len(shown),
        scored=draft.incidents.take(np.arange(size, size + SCORED)),
        solution=draft.solution,
        targets=measure(decide(draft.solution, opened), opened, task.difficulty == "hard"),
        subjects=draft.subjects,
        at_fault=draft.at_fault,
        tell=draft.tell,
        form=draft.form,
    )


def corpus(
    incidents: Incidents, start: Framework, count: int, telling: Iterable[int], *decoys: int
) -> list[int]:
    """`count` rows: those that pin the rule down, some mistakes, the decoys, and then any.

    Decoys are harmless incidents, shown so that the commonest type is not the answer.
    """
    size = len(incidents) - SCORED
    wrong = decide(start, incidents) != incidents.violation
    mistakes = np.flatnonzero(wrong[:size])[-_LEAST_MISTAKES:].tolist()
    return list(dict.fromkeys(chain(telling, mistakes, decoys, range(size - 1, -1, -1))))[:count]


def borderline(incidents: Incidents, clauses: Clauses, routine: Mask, count: int) -> list[int]:
    """Incidents that one test alone decides, from both sides of each test in turn.

    These are what gets escalated to a policy lead, and what makes a rule learnable from so few.
    Other policies settle the `routine` incidents, which so say nothing about it.
    """
    size = len(incidents) - SCORED
    holds = {check: check.holds(incidents) for clause in clauses for check in clause}
    queues = []
    for check, met in holds.items():
        with_it = _any_clause(clauses, holds | {check: np.ones_like(met)})
        without = _any_clause(clauses, holds | {check: np.zeros_like(met)})
        for side in (met, ~met):
            rows = np.flatnonzero((with_it & ~without & side & ~routine)[:size])
            queues.append(_nearest(rows.tolist(), check, incidents))
    return list(dict.fromkeys(in_turn(queues)))[:count]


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
