"""Every episode that a server plays, in SQLite or PostgreSQL."""

import json
import sys
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, get_args

from deskwork.core import Episode, RawAction, StepResult
from deskwork.core.errors import InvalidRequestError, NotFoundError
from deskwork.core.names import unknown_name
from deskwork.store.database import Database
from deskwork.store.entries import INSERT_STEP, Entry, Opening, input_text, step_row, write_entries
from deskwork.store.listing import COLUMNS, FROM, Order, marks, where
from deskwork.store.pruning import Pruned, Pruning
from deskwork.store.records import (
    EpisodeFilter,
    EpisodeRecord,
    EpisodeSummary,
    Head,
    Review,
    StoredEpisode,
    reviews_in,
)
from deskwork.store.sqlite_database import SqliteDatabase

SQLITE = "sqlite:///"
_POSTGRES = ("postgresql://", "postgres://")

_FIRST_REVIEW = "INSERT INTO reviews VALUES (?, ?, ?, ?, ?, '[]') ON CONFLICT DO NOTHING"
# `earlier` grows with every save, so of two that race only one finds it as it was read.
_LATER_REVIEW = """
UPDATE reviews SET at = ?, marks = ?, total = ?, note = ?, earlier = ?
WHERE episode = ? AND earlier = ?
"""


class Journal:
    """Each write is committed before it returns, or raises `JournalError` and leaves nothing.

    Calls block, and threads may share a journal. `wait_seconds` is how long one waits for SQLite's
    lock, or for an answer from PostgreSQL.
    """

    def __init__(self, url: str, wait_seconds: float = 5.0) -> None:
        self._database = _connect(url, wait_seconds)

    def start(
        self,
        episode: Episode,
        source: str,
        session_id: str | None = None,
        visitor: str | None = None,
    ) -> int:
        """Record a reset. Gives the number under which the episode's steps go."""
        steps = [step_row(episode.result)]
        opening = Opening(episode.setup, source, steps, visitor=visitor, session_id=session_id)
        (number,) = self.write([opening])
        assert number is not None
        return number

    def append(
        self,
        number: int,
        action: RawAction,
        result: StepResult,
        request_id: str | None = None,
        verdict: Any = None,
    ) -> None:
        self._run(INSERT_STEP, number, *step_row(result, input_text(action), request_id, verdict))

    def write(self, entries: Sequence[Entry]) -> list[int | None]:
        """Commit entries together. Gives each opening's or step's episode, or None if refused."""
        return self._database.write(partial(write_entries, entries))

    def mark_assisted(self, number: int) -> None:
        self._run("UPDATE episodes SET assisted = ? WHERE number = ?", True, number)

    def mark_hinted(self, number: int) -> None:
        """Note that the episode's visitor has seen the reference, even if only after the end."""
        self._run("UPDATE episodes SET hinted = ? WHERE number = ?", True, number)

    def save_review(self, number: int, review: Review, seen: int | None = None) -> bool:
        """Make this the episode's review. The one before it joins `earlier_reviews`.

        `seen` is how many reviews its author knew of. If there are more, it saves nothing.
        """
        new = (review.at, json.dumps(review.marks), review.total, review.note)
        while True:
            rows = self._database.read("SELECT * FROM reviews WHERE episode = ?", number)
            saved = reviews_in(rows[0] if rows else None)
            if seen not in (None, len(saved)):
                return False
            if rows:
                earlier = json.dumps([each.model_dump() for each in saved])
                written = self._run(_LATER_REVIEW, *new, earlier, number, rows[0]["earlier"])
            else:
                written = self._run(_FIRST_REVIEW, number, *new)
            if written:
                return True

    def browse(
        self,
        wanted: EpisodeFilter,
        limit: int,
        before: int | None = None,
        *,
        order: Order = "number",
        descending: bool = True,
        offset: int = 0,
    ) -> list[EpisodeSummary]:
        """A page of episodes, by default newest first. `before` keeps to lower numbers."""
        if order not in get_args(Order):
            raise InvalidRequestError(unknown_name("order", order, get_args(Order)))
        condition, values = where(wanted)
        rows = self._database.read(
            f"SELECT {COLUMNS} {FROM} WHERE {condition} AND number < ? "
            f"ORDER BY {order} {'DESC' if descending else 'ASC'}, number DESC LIMIT ? OFFSET ?",
            *(*values, before or sys.maxsize, limit, offset),
        )
        return [EpisodeSummary.model_validate(row) for row in rows]

    def count(self, wanted: EpisodeFilter) -> int:
        condition, values = where(wanted)
        tables = FROM if values else "FROM episodes"
        query = f"SELECT count(*) AS n {tables} WHERE {condition}"
        return int(self._database.read(query, *values)[0]["n"])

    def numbers(self) -> list[int]:
        rows = self._database.read("SELECT number FROM episodes ORDER BY 1")
        return [row["number"] for row in rows]

    def read(self, number: int) -> EpisodeRecord:
        return self.fetch(number).decode()

    def fetch(self, number: int) -> StoredEpisode:
        """The quick half of `read`."""
        read, key = self._database.read, number if abs(number) <= sys.maxsize else 0
        episodes = read("SELECT * FROM episodes WHERE number = ?", key)
        steps = read("SELECT * FROM steps WHERE episode = ? ORDER BY position", key)
        reviews = read("SELECT * FROM reviews WHERE episode = ?", key)
        if not episodes or not steps:
            raise NotFoundError(f"The journal has no episode {number}.")
        return StoredEpisode(episodes[0], steps, reviews[0] if reviews else None)

    def heads(self, session_ids: Sequence[str]) -> dict[str, Head]:
        """Where these sessions stand. One that was ended is left out."""
        query = f"SELECT * FROM sessions WHERE id IN ({marks(session_ids)})"
        return {row.pop("id"): Head(**row) for row in self._database.read(query, *session_ids)}

    def newest_session(self, address: str) -> str | None:
        """The newest live session that was opened from `address`, and never named."""
        rows = self._database.read(
            "SELECT id FROM sessions WHERE address = ? AND expires > ? "
            "ORDER BY episode DESC LIMIT 1",
            *(address, time.time()),
        )
        return rows[0]["id"] if rows else None

    def sessions_expired_by(self, moment: float) -> list[str]:
        rows = self._database.read("SELECT id FROM sessions WHERE expires < ?", moment)
        return [row["id"] for row in rows]

    def prune(
        self,
        older_than: float | None = None,
        max_bytes: int | None = None,
        *,
        reviewed: bool = False,
        compact: bool = False,
    ) -> Pruned:
        """Delete episodes last played over `older_than` seconds ago, then the oldest until the rest
        fit in `max_bytes`. A live session's episode is kept, and a reviewed one unless `reviewed`.
        """
        return Pruning(self._database, reviewed).run(older_than, max_bytes, compact)

    def checkpoint(self) -> None:
        """Move SQLite's log into its file. A commit that has to do so itself is slow."""
        self._database.checkpoint()

    def close(self) -> None:
        self._database.close()

    def _run(self, sql: str, *values: Any) -> bool:
        """Whether the statement changed anything."""
        return self._database.write(lambda transaction: transaction.matched(sql, [values]))[0]


def _connect(url: str, wait_seconds: float) -> Database:
    if url.startswith(SQLITE) and url != SQLITE:
        return SqliteDatabase(Path(url.removeprefix(SQLITE)).expanduser(), wait_seconds)
    if not url.startswith(_POSTGRES):
        raise InvalidRequestError(
            f"The store should be a URL of the form {SQLITE}PATH or postgresql://HOST/DATABASE."
        )
    try:
        from deskwork.store.postgres_database import PostgresDatabase
    except ImportError as error:
        raise InvalidRequestError(
            "A PostgreSQL store needs psycopg: pip install 'openenv-deskwork[scale]'."
        ) from error
    return PostgresDatabase(url, wait_seconds)
