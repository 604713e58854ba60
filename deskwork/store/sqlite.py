"""The journal in SQLite."""

import json
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from deskwork.core import Episode, RawAction, StepResult
from deskwork.core.actions import as_payload
from deskwork.core.errors import InvalidRequestError, JournalError, NotFoundError
from deskwork.store.records import EpisodeRecord

FORMAT = 1
_APPLICATION_ID = int.from_bytes(b"DESK")
_SCHEME = "sqlite:///"
# Writes run on the event loop, so a lock held elsewhere must fail a step, not stall the server.
_LOCK_SECONDS = 1.0

_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS episodes (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    episode_id TEXT NOT NULL,
    session_id TEXT,
    source TEXT NOT NULL,
    family TEXT NOT NULL,
    family_version INTEGER NOT NULL,
    task_id TEXT NOT NULL,
    seed TEXT NOT NULL,  -- a seed can pass SQLite's largest integer
    split TEXT NOT NULL,
    data TEXT,
    data_version TEXT,
    reward_mode TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS steps (
    episode INTEGER NOT NULL REFERENCES episodes,
    position INTEGER NOT NULL,
    at REAL NOT NULL,
    request_id TEXT,
    input TEXT NOT NULL,
    text TEXT NOT NULL,
    error TEXT,
    score REAL NOT NULL,
    layers TEXT NOT NULL,
    reward REAL NOT NULL,
    done INTEGER NOT NULL,
    PRIMARY KEY (episode, position)
);
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT};
COMMIT;
"""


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
            self._prepare(path)
        except (OSError, sqlite3.Error) as error:
            raise JournalError(f"The journal at {path} cannot be opened: {error}.") from error

    def start(self, episode: Episode, source: str, session_id: str | None = None) -> int:
        """Record a reset. Gives the number under which the episode's steps go."""
        setup, data = episode.setup, episode.setup.data
        with self._transaction():
            (number,) = self._database.execute(
                "INSERT INTO episodes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) "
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
                ),
            ).fetchone()
            self._insert_step(number, None, episode.result, None)
        return int(number)

    def append(
        self, number: int, action: RawAction, result: StepResult, request_id: str | None = None
    ) -> None:
        with self._transaction():
            self._insert_step(number, as_payload(action), result, request_id)

    def numbers(self) -> list[int]:
        return [row[0] for row in self._database.execute("SELECT number FROM episodes ORDER BY 1")]

    def read(self, number: int) -> EpisodeRecord:
        query = self._database.execute
        episode = query("SELECT * FROM episodes WHERE number = ?", (number,)).fetchone()
        if episode is None:
            raise NotFoundError(f"The journal has no episode {number}.")
        steps = [
            {**row, "input": json.loads(row["input"]), "layers": json.loads(row["layers"])}
            for row in query("SELECT * FROM steps WHERE episode = ? ORDER BY position", (number,))
        ]
        return EpisodeRecord.model_validate({**episode, "steps": steps})

    def close(self) -> None:
        self._database.close()

    def _prepare(self, path: Path) -> None:
        application, version, tables = self._database.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_schema) "
            "FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if tables and application != _APPLICATION_ID:
            raise JournalError(f"{path} is another program's database, not a Deskwork journal.")
        if version > FORMAT:
            raise JournalError(
                f"The journal at {path} has format {version}, and this Deskwork reads up to "
                f"{FORMAT}. Upgrade Deskwork, or name another store."
            )
        self._database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")
        if not tables:
            self._database.executescript(_SCHEMA)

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
        self, number: int, payload: Any, result: StepResult, request_id: str | None
    ) -> None:
        seen = result.observation
        self._database.execute(
            "INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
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
            ),
        )
