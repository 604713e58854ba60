"""The queries that list and count episodes."""

from collections.abc import Sequence
from typing import Any, Literal

from deskwork.core.score import SUCCESS
from deskwork.store.records import EpisodeFilter

Order = Literal["number", "task_id", "level", "score", "steps", "at"]
"""The fields of an `EpisodeSummary` by which a listing can be sorted."""

COLUMNS = """
number, steps.at AS at, source, task_id, seed, split, data, level, position AS steps, score, done,
assisted, total AS reviewed_total
"""
FROM = """
FROM episodes
JOIN steps ON steps.episode = number
    AND position = (SELECT max(position) FROM steps WHERE episode = number)
LEFT JOIN reviews ON reviews.episode = number
"""
_CONDITIONS = {
    "visitor": "visitor = ?",
    "task_id": "task_id = ?",
    "level": "level = ?",
    "source": "source = ?",
    "assisted": "assisted = ?",
    "hinted": "hinted = ?",
    "done": "done = ?",
    "solved": f"(score >= {SUCCESS}) = ?",
    "ended_solved": f"(done AND score >= {SUCCESS}) = ?",
    "min_score": "score >= ?",
    "max_score": "score <= ?",
    "min_steps": "position >= ?",
    "answered": "(error IS NULL) = ?",
    "reviewed": "(total IS NOT NULL) = ?",
    "inherited": "(position = coalesce(forked_at, -1)) = ?",
}


def where(wanted: EpisodeFilter) -> tuple[str, list[Any]]:
    """The condition on `FROM`, and its values."""
    given = wanted.model_dump(exclude_none=True, include=set(_CONDITIONS))
    conditions, values = ["true", *(_CONDITIONS[key] for key in given)], [*given.values()]
    if wanted.families:
        conditions.append(f"family IN ({marks(wanted.families)})")
        values += wanted.families
    if wanted.layers:
        conditions.append(f"({' OR '.join(['layers LIKE ?'] * len(wanted.layers))})")
        values += [f'%"{name}"%' for name in wanted.layers]
    if wanted.excluded:
        conditions.append(f"number NOT IN ({marks(wanted.excluded)})")
        values += wanted.excluded
    return " AND ".join(conditions), values


def marks(values: Sequence[object]) -> str:
    return ", ".join("?" * len(values))
