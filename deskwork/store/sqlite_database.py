"""The journal's database as one SQLite file."""

import sqlite3
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from deskwork.core.errors import JournalError
from deskwork.store.database import BusyError, T, Transaction, Values, unavailable
from deskwork.store.schema import prepare

_OPENING_SECONDS = 10
# A commit that finds the log longer than this stops to empty it, and waits for the disk.
_LOG_PAGES = 10_000


class SqliteDatabase:
    def __init__(self, path: Path, wait_seconds: float) -> None:
        self._lock = threading.Lock()
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._connection = sqlite3.connect(
                path, timeout=wait_seconds, isolation_level=None, check_same_thread=False
            )
            self._prepare(path)
            self._connection.execute(f"PRAGMA wal_autocheckpoint = {_LOG_PAGES}")
        except (OSError, sqlite3.Error) as error:
            raise JournalError(f"The journal at {path} cannot be opened: {error}.") from error

    def read(self, sql: str, *values: Any) -> list[dict[str, Any]]:
        try:
            with self._lock:
                cursor = self._connection.execute(sql, values)
                names = [column[0] for column in cursor.description or ()]
                return [dict(zip(names, row, strict=True)) for row in cursor]
        except sqlite3.Error as error:
            raise _translated(error) from error

    def write(self, work: Callable[[Transaction], T]) -> T:
        try:
            with self._lock, self._connection:
                self._connection.execute("BEGIN IMMEDIATE")
                return work(self)
        except sqlite3.Error as error:
            raise _translated(error) from error

    def run(self, sql: str, rows: Sequence[Values]) -> None:
        if rows:
            self._connection.executemany(sql, rows)

    def matched(self, sql: str, rows: Sequence[Values]) -> list[bool]:
        return [self._connection.execute(sql, row).rowcount > 0 for row in rows]

    def returned(self, sql: str, rows: Sequence[Values]) -> list[int]:
        return [self._connection.execute(sql, row).fetchall()[0][0] for row in rows]

    def checkpoint(self) -> None:
        self.read("PRAGMA wal_checkpoint(PASSIVE)")

    def size(self) -> int:
        (row,) = self.read(
            "SELECT (page_count - freelist_count) * page_size AS used "
            "FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
        )
        return int(row["used"])

    def compact(self) -> None:
        self.read("VACUUM")
        self.read("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def _prepare(self, path: Path) -> None:
        """Servers that start together meet here, and the switch to WAL waits for no lock."""
        give_up = time.monotonic() + _OPENING_SECONDS
        while True:
            try:
                return prepare(self._connection, path)
            except sqlite3.Error as error:
                if not _is_busy(error) or time.monotonic() > give_up:
                    raise
                time.sleep(0.02)


def _is_busy(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY")


def _translated(error: sqlite3.Error) -> JournalError:
    return (BusyError if _is_busy(error) else JournalError)(unavailable(error))
