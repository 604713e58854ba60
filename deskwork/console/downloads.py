"""Episodes as files."""

import csv
import io
from collections.abc import Iterable, Sequence

from deskwork.console.drawing import as_sent, moment, outcome
from deskwork.store import EpisodeRecord
from deskwork.store.records import EpisodeSummary

_OF_A_STEP = ("position", "input", "text", "error", "score", "reward", "done")
_OF_AN_EPISODE = (
    *("number", "task_id", "level", "seed", "split", "data", "score", "outcome", "done", "steps"),
    *("assisted", "reviewed_total", "source", "last_step_utc"),
)
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def as_json(record: EpisodeRecord) -> str:
    # Whoever holds a session's id can play it.
    return record.model_dump_json(indent=2, exclude={"session_id", "visitor"})


def as_csv(record: EpisodeRecord) -> str:
    """A row a step."""
    rows = (
        {**vars(record), **vars(step), "input": step.input and as_sent(step.input)}
        for step in record.steps
    )
    return _table(("episode_id", "task_id", *_OF_A_STEP), rows)


def list_as_csv(summaries: Iterable[EpisodeSummary]) -> str:
    """A row an episode."""
    rows = (
        {**vars(row), "outcome": outcome(row), "last_step_utc": moment(row.at)}
        | ({"score": None} if outcome(row) == "failed" else {})
        for row in summaries
    )
    return _table(_OF_AN_EPISODE, rows)


def _table(columns: Sequence[str], rows: Iterable[dict[str, object]]) -> str:
    """The BOM tells spreadsheets that it is UTF-8."""
    file = io.StringIO()
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(columns)
    writer.writerows([_inert(row[column]) for column in columns] for row in rows)
    return f"\ufeff{file.getvalue()}".encode(errors="replace").decode()


def _inert(cell: object) -> object:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    if isinstance(cell, str) and cell.lstrip(" \n").startswith(_FORMULA_STARTS):
        return f"'{cell}"
    return cell
