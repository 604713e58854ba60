"""An episode as a file. The browser saves it, so that no copy is left on the server."""

import csv
import io

from deskwork.console.drawing import as_sent
from deskwork.store import EpisodeRecord

_COLUMNS = ("position", "input", "text", "error", "score", "reward", "done")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def as_json(record: EpisodeRecord) -> str:
    # Whoever holds a session's id can play it.
    return record.model_dump_json(indent=2, exclude={"session_id", "visitor"})


def as_csv(record: EpisodeRecord) -> str:
    """A row a step. The BOM tells spreadsheets that it is UTF-8."""
    file = io.StringIO()
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(("episode_id", "task_id", *_COLUMNS))
    for step in record.steps:
        cells = {**vars(step), "input": step.input and as_sent(step.input)}
        row = (record.episode_id, record.task_id, *(cells[column] for column in _COLUMNS))
        writer.writerow(map(_inert, row))
    return f"\ufeff{file.getvalue()}"


def _inert(cell: object) -> object:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    if isinstance(cell, str) and cell.lstrip(" \n").startswith(_FORMULA_STARTS):
        return f"'{cell}"
    return cell
