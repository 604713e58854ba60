"""Choosing and numbering the instances, and summing an import up."""

from collections import Counter
from typing import Any, get_args

from deskwork.core import Split
from deskwork.families.case_law.corpus.schema import SCAFFOLDING
from deskwork.families.case_law.makers import NEEDS
from deskwork.families.case_law.pipeline.workbook import Workbook
from deskwork.families.case_law.tasks import QUESTIONS
from deskwork.families.case_law.tasks.entail import LABELS

SKIPPED_FILE = "skipped.txt"
_SPLITS: tuple[Split, ...] = get_args(Split)
_STRATA_NEEDED = 4
_MOST_PERCENT = 115
# Evening out a handful of questions would leave none, and show nothing.
_SMALLEST_CAP = 3
_SKIPPED_SHOWN = 10

_NUMBER = """
    INSERT INTO instances
    SELECT ?1, ?2, row_number() OVER (ORDER BY draw, id) - 1, id FROM (
        SELECT id, draw, row_number() OVER (PARTITION BY stratum ORDER BY draw, id) AS place
        FROM questions WHERE task = ?1 AND split = ?2
    ) WHERE place <= ?3
"""


def select_instances(book: Workbook) -> dict[str, Any]:
    """Finish the database, and give its summary."""
    if summary := book.note("summary"):
        return dict(summary)
    found = _strata(book)
    for task in QUESTIONS:
        for split in _SPLITS:
            counts = [count for key, count in found.items() if key[:2] == (task, split)]
            book.execute(_NUMBER, [task, split, cap(counts)])
    book.execute("DELETE FROM questions WHERE id NOT IN (SELECT question_id FROM instances)")
    summary = _summary(book, found, _strata(book))
    for table in SCAFFOLDING:
        book.execute(f"DROP TABLE {table}")
    book.checkpoint("summary", summary)
    return summary


def cap(counts: list[int]) -> int:
    """How many a stratum keeps: a little more than the fourth largest has."""
    largest = sorted(counts, reverse=True)[:_STRATA_NEEDED]
    return max(_SMALLEST_CAP, min(largest, default=0) * _MOST_PERCENT // 100)


def _strata(book: Workbook) -> Counter[tuple[str, str, str]]:
    rows = book.execute("SELECT task, split, stratum, count(*) FROM questions GROUP BY 1, 2, 3")
    return Counter({(task, split, stratum): count for task, split, stratum, count in rows})


def _summary(
    book: Workbook, found: Counter[tuple[str, str, str]], kept: Counter[tuple[str, str, str]]
) -> dict[str, Any]:
    instances = {
        task: {s: sum(n for key, n in kept.items() if key[:2] == (task, s)) for s in _SPLITS}
        for task in QUESTIONS
    }
    labels = {
        label: {
            "found": sum(found["entail", split, label] for split in _SPLITS),
            **{split: kept["entail", split, label] for split in _SPLITS},
        }
        for label in LABELS
    }
    summary: dict[str, Any] = {
        "cases": book.count("cases"),
        "instances": instances,
        "entail labels": labels,
        "skipped": book.count("skipped"),
    }
    if summary["skipped"]:
        first = book.execute(
            "SELECT source, reason FROM skipped ORDER BY id LIMIT ?", [_SKIPPED_SHOWN]
        )
        summary["skipped records"] = [f"{source}: {reason}" for source, reason in first]
        if summary["skipped"] > _SKIPPED_SHOWN:
            summary["skipped records"].append(f"and others, named in the pack's {SKIPPED_FILE}")
    warnings = [
        f"{task} has no instances. It needs {NEEDS[task]}."
        for task, counts in instances.items()
        if not any(counts.values())
    ]
    if 0 < sum(counts["train"] > 0 for counts in labels.values()) < _STRATA_NEEDED:
        warnings.append("entail has so few labels that a constant answer scores well.")
    return summary | ({"warnings": warnings} if warnings else {})
