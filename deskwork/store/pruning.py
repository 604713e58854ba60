"""Deleting old episodes, a few at a time, so that a running server's steps get in between."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from deskwork.store.database import Database, Transaction

_PAGE = 200
_PAUSE_SECONDS = 0.005
# An episode's weight stands for its size. The constant is for the columns that are not counted.
_WEIGHT = "sum(length(input) + length(text) + length(layers) + 100)"
_NEXT_PAGE = f"""
SELECT number, max(steps.at) AS at, {_WEIGHT} AS weight,
    EXISTS (SELECT 1 FROM reviews WHERE episode = number) AS reviewed
FROM (SELECT number FROM episodes WHERE number > ? AND number <= ? ORDER BY 1 LIMIT {_PAGE}) AS page
JOIN steps ON episode = number GROUP BY number ORDER BY number
"""


@dataclass(frozen=True)
class Pruned:
    deleted: int
    kept: int
    bytes_before: int
    bytes_after: int


class Pruning:
    def __init__(self, database: Database, reviewed: bool) -> None:
        self._database = database
        self._reviewed_too = reviewed
        # An episode that starts from now on is left alone, so the live ones are read only once.
        self._last = self._count("SELECT max(number) AS n FROM episodes")
        live = database.read("SELECT episode FROM sessions WHERE expires > ?", time.time())
        self._live = {row["episode"] for row in live}

    def run(self, older_than: float | None, max_bytes: int | None, compact: bool) -> Pruned:
        before, deleted = self._database.size(), 0
        if older_than is not None:
            cutoff = time.time() - older_than
            for page in self._pages():
                deleted += self._delete([row["number"] for row in page if row["at"] < cutoff])
        while max_bytes is not None and (count := self._shrink_towards(max_bytes)):
            deleted += count
        if compact:
            self._database.compact()
        kept = self._count("SELECT count(*) AS n FROM episodes")
        return Pruned(deleted, kept, before, self._database.size())

    def _shrink_towards(self, max_bytes: int) -> int:
        size, deleted = self._database.size(), 0
        if size <= max_bytes:
            return 0
        excess = self._count(f"SELECT {_WEIGHT} AS n FROM steps") * (1 - max_bytes / size)
        for page in self._pages():
            doomed = []
            for row in page:
                if excess > 0:
                    doomed.append(row["number"])
                    excess -= row["weight"]
            deleted += self._delete(doomed)
            if excess <= 0:
                break
        return deleted

    def _pages(self) -> Iterator[list[dict[str, Any]]]:
        """The episodes that may go, oldest first."""
        after = 0
        while page := self._database.read(_NEXT_PAGE, after, self._last):
            after = page[-1]["number"]
            yield [
                row
                for row in page
                if row["number"] not in self._live and (self._reviewed_too or not row["reviewed"])
            ]

    def _delete(self, numbers: Sequence[int]) -> int:
        if numbers:
            self._database.write(partial(_delete, numbers))
            time.sleep(_PAUSE_SECONDS)
        return len(numbers)

    def _count(self, query: str) -> int:
        return int(self._database.read(query)[0]["n"] or 0)


def _delete(numbers: Sequence[int], transaction: Transaction) -> None:
    rows = [(number,) for number in numbers]
    transaction.run(
        "DELETE FROM sessions "
        "WHERE episode = ? AND id = (SELECT session_id FROM episodes WHERE number = ?)",
        [(number, number) for number in numbers],
    )
    transaction.run("DELETE FROM reviews WHERE episode = ?", rows)
    transaction.run("DELETE FROM steps WHERE episode = ?", rows)
    transaction.run("DELETE FROM episodes WHERE number = ?", rows)
