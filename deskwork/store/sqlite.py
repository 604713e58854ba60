"""The journal in SQLite."""

import json
import sqlite3
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from deskwork.core import Episode, RawAction, StepResult
from deskwork.core.actions import as_payload
from deskwork.core.errors import InvalidRequestError, JournalError, NotFoundError
from deskwork.core.score import SUCCESS
from deskwork.store.records import EpisodeFilter, EpisodeRecord, EpisodeSummary, Review
from deskwork.store.schema import FORMAT, prepare

__all__ = ["FORMAT", "Journal"]

_SCHEME = "sqlite:///"
# Writes run on the event loop, so a lock held elsewhere must fail a step, not stall the server.
_LOCK_SECONDS = 1.0

_LISTING = """
FROM episodes
JOIN steps ON steps.episode = number
    AND position = (SELECT max(position) FROM steps WHERE episode = number)
LEFT JOIN reviews ON reviews.episode = number
"""
_CONDITIONS = {
    "visitor": "visitor = ?",
    "families": "family IN (SELECT value FROM json_each(?))",
    "task_id": "task_id = ?",
    "source": "source = ?",
    "assisted": "assisted = ?",
    "done": "done = ?",
    "solved": f"(score >= {SUCCESS}) = ?",
    "answered": "(error IS NULL) = ?",
    "reviewed": "(total IS NOT NULL) = ?",
}


class Journal:
    """Each write is committed before it returns, or raises `JournalError` and leaves nothing."""

    def __init__(self, url: str) -> None:
        if not url.startswith(_SCHEME) or url == _SCHEME:
            raise InvalidRequestError(f"The store should be a URL of the form {_SCHEME}PATH.")
        path = Path(url.removeprefix(_SCHEME)).expanduser()
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            # The app may be built on one thread and served on another, but never on two at once.
            self._database = sqlite3.connect(path, timeout=_LOCK_SECONDS, check_same_thread=False)
            self._database.row_factory = sqlite3.Row
            prepare(self._database, path)
        except (OSError, sqlite3.Error) as error:
            raise JournalError(f"The journal at {path} cannot be opened: {error}.") from error

    def start(
        self,
        episode: Episode,
        source: str,
        session_id: str | None = None,
        visitor: str | None = None,
    ) -> int:
        """Record a reset. Gives the number under which the episode's steps go."""
        setup, data = episode.setup, episode.setup.data
        with self._transaction():
            (number,) = self._database.execute(
                "INSERT INTO episodes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0) "
                "RETURNING number",
                (
                    setup.episode_id,
                    session_id,
                    source,
                    setup.family.name,
                    setup.family.version,
                    setup.task.id,
                    str(setup.seed),
                    setup.split,
                    data.name if data else None,
                    data.version if data else None,
                    setup.reward_mode,
                    visitor,
                ),
            ).fetchone()
            self._insert_step(number, None, episode.result, None, None)
        return int(number)

    def append(
        self,
        number: int,
        action: RawAction,
        result: StepResult,
        request_id: str | None = None,
        verdict: Any = None,
    ) -> None:
        with self._transaction():
            self._insert_step(number, as_payload(action), result, request_id, verdict)

    def mark_assisted(self, number: int) -> None:
        with self._transaction():
            self._database.execute("UPDATE episodes SET assisted = 1 WHERE number = ?", (number,))

    def save_review(self, number: int, review: Review) -> None:
        """A later review of an episode takes the place of an earlier one."""
        with self._transaction():
            self._database.execute(
                "INSERT OR REPLACE INTO reviews VALUES (?, ?, ?, ?, ?)",
                (number, review.at, json.dumps(review.marks), review.total, review.note),
            )

    def browse(
        self, wanted: EpisodeFilter, limit: int, before: int | None = None
    ) -> list[EpisodeSummary]:
        """A page of episodes, newest first. The next page is `before` this one's last number."""
        given = wanted.model_dump(exclude_none=True)
        conditions = " AND ".join(["number < ?", *(_CONDITIONS[key] for key in given)])
        values = [json.dumps(v) if isinstance(v, list) else v for v in given.values()]
        rows = self._database.execute(
            "SELECT number, steps.at, source, task_id, seed, data, position AS steps, score, done, "
            f"assisted, total AS reviewed_total {_LISTING} WHERE {conditions} "
            "ORDER BY number DESC LIMIT ?",
            (before or sys.maxsize, *values, limit),
        )
        return [EpisodeSummary.model_validate(dict(row)) for row in rows]

    def numbers(self) -> list[int]:
        return [row[0] for row in self._database.execute("SELECT number FROM episodes ORDER BY 1")]

    def read(self, number: int) -> EpisodeRecord:
        query = self._database.execute
        episode = query("SELECT * FROM episodes WHERE number = ?", (number,)).fetchone()
        if episode is None:
            raise NotFoundError(f"The journal has no episode {number}.")
        steps = [
            _decoded(row, "input", "layers", "verdict")
            for row in query("SELECT * FROM steps WHERE episode = ? ORDER BY position", (number,))
        ]
        review = query("SELECT * FROM reviews WHERE episode = ?", (number,)).fetchone()
        return EpisodeRecord.model_validate(
            {**episode, "steps": steps, "review": review and _decoded(review, "marks")}
        )

    def close(self) -> None:
        self._database.close()

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        try:
            with self._database:
                yield
        except sqlite3.Error as error:
            raise JournalError(
                f"The journal cannot be written ({error}), so nothing was applied."
            ) from error

    def _insert_step(
        self, number: int, payload: Any, result: StepResult, request_id: str | None, verdict: Any
    ) -> None:
        seen = result.observation
        self._database.execute(
            "INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                number,
                seen.step_count,
                time.time(),
                request_id,
                json.dumps(payload),
                seen.text,
                seen.error,
                seen.score,
                to_json(seen.layers).decode(),
                result.reward,
                result.done,
                None if verdict is None else json.dumps(verdict),
            ),
        )


def _decoded(row: sqlite3.Row, *columns: str) -> dict[str, Any]:
    return {**row, **{column: json.loads(row[column] or "null") for column in columns}}
