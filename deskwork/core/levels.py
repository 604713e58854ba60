"""Levels: a task's dial, from 1 for the smallest models to 5 for the largest."""

import re
from collections.abc import Iterable

from deskwork.core.errors import InvalidRequestError
from deskwork.core.names import quote

LEVELS = (1, 2, 3, 4, 5)
DEFAULT_LEVEL = 3

Levels = int | str | Iterable[int] | None
"""A level, a range such as `1-3`, or several. None is the default level."""

_SPAN = re.compile(r"\s*([1-5])\s*(?:-\s*([1-5])\s*)?")


def read_levels(given: Levels) -> tuple[int, ...]:
    if given is None:
        return (DEFAULT_LEVEL,)
    text = str(given) if isinstance(given, int | float | str) else ",".join(map(str, given))
    spans = [_SPAN.fullmatch(part) for part in text.split(",")]
    ranges = [range(int(s[1]), int(s[2] or s[1]) + 1) if s else range(0) for s in spans]
    if not all(ranges):
        raise InvalidRequestError(
            f"level should be a number from 1 to 5 or a range such as 1-3, not {quote(given)}."
        )
    return tuple(sorted({level for span in ranges for level in span}))


def labelled(task_id: str, level: int) -> str:
    """A task at a level, as reports name it."""
    return task_id if level == DEFAULT_LEVEL else f"{task_id} (level {level})"
