"""A hint gives an instance away, so it counts against every later play of it by that visitor."""

import sys
from typing import Any

from deskwork.core import Setup
from deskwork.store import EpisodeFilter, Journal


def note_hint(journal: Journal, visitor: str, setup: Setup, number: int) -> None:
    """Episodes that were already over keep their standing."""
    journal.mark_hinted(number)
    for unfinished in _plays(journal, visitor, setup, done=False):
        journal.mark_assisted(unfinished)


def carry_hints(journal: Journal, visitor: str, setup: Setup, number: int) -> None:
    if _plays(journal, visitor, setup, hinted=True):
        journal.mark_assisted(number)


def _plays(journal: Journal, visitor: str, setup: Setup, **more: Any) -> list[int]:
    task, data = setup.task, setup.data and setup.data.name
    wanted = EpisodeFilter(visitor=visitor, task_id=task.id, level=task.level, **more)
    return [
        row.number
        for row in journal.browse(wanted, sys.maxsize)
        if row.data == data and (task.fixed or row.seed == setup.seed)
    ]
