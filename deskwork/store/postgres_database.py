"""The journal's database in PostgreSQL, which any number of servers may share.

Nothing here outlasts a transaction: no setting, lock or prepared statement. A pooler such as
PgBouncer may give the next one to another backend.
"""

import math
import re
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from typing import Any

import psycopg
from psycopg.abc import PQGen
from psycopg.conninfo import conninfo_to_dict
from psycopg.rows import DictRow, dict_row

from deskwork.core.errors import InvalidRequestError, JournalError
from deskwork.store.database import T, Transaction, Values, unavailable
from deskwork.store.postgres_schema import TABLES, prepare

# After a long wait in vain, calls fail at once for this long, so that none queues behind another.
_REST_SECONDS = 1.0
# PostgreSQL's text cannot hold NUL. U+FFFF, which Unicode keeps for such uses, escapes it.
_ESCAPE = "\uffff"
_ESCAPED = re.compile(f"{_ESCAPE}([0{_ESCAPE}])")
_SEARCH_PATH = re.compile(r"(?<!\S)(?:-c\s*|--)search[_-]path=((?:\\.|\S)*)", re.IGNORECASE)
_TABLE = re.compile(rf"\b(FROM|JOIN|INTO|UPDATE|FULL) (?=(?:{'|'.join(TABLES)})\b)")


class _SilenceError(psycopg.OperationalError):
    """The database is connected, but does not answer."""


class _Connection(psycopg.Connection[DictRow]):
    """Waits only so long. A server-side timeout is no help when the server itself is frozen."""

    wait_seconds = math.inf

    def wait(self, gen: PQGen[T], *arguments: Any, **options: Any) -> T:
        return super().wait(self._in_time(gen), *arguments, **options)

    def _in_time(self, exchange: PQGen[T]) -> PQGen[T]:
        give_up = time.monotonic() + self.wait_seconds
        try:
            wanted = next(exchange)
            while (ready := (yield wanted)) or time.monotonic() < give_up:
                wanted = exchange.send(ready)
        except StopIteration as end:
            result: T = end.value
            return result
        self.close()
        raise _SilenceError(f"no answer in {self.wait_seconds:g} seconds")


class PostgresDatabase:
    def __init__(self, url: str, wait_seconds: float) -> None:
        try:
            given = conninfo_to_dict(url)
        except psycopg.Error:
            # The cause would quote the URL, password and all.
            raise InvalidRequestError(
                "The store should be a URL of the form postgresql://USER:PASSWORD@HOST/DATABASE."
            ) from None
        self._options: dict[str, Any] = {
            "connect_timeout": 5,
            "application_name": "deskwork",
            **given,
            "client_encoding": "UTF8",
        }
        search_path = _take_search_path(self._options)
        self._wait_seconds = wait_seconds
        self._lock = threading.Lock()
        self._resting_until, self._failure = 0.0, ""
        try:
            self._connection = self._connect()
            try:
                self._schema = prepare(self._connection, search_path)
            except BaseException:
                self._connection.close()
                raise
        except psycopg.Error as error:
            raise JournalError(f"The journal cannot be opened: {_cause(error)}.") from None

    def read(self, sql: str, *values: Any) -> list[dict[str, Any]]:
        def fetch() -> list[DictRow]:
            cursor = self._connection.execute(_dialect(sql, self._schema), _escaped(values))
            return cursor.fetchall() if cursor.description else []

        return [{key: _unescaped(v) for key, v in row.items()} for row in self._attempt(fetch)]

    def write(self, work: Callable[[Transaction], T]) -> T:
        return self._attempt(partial(self._transact, work))

    def run(self, sql: str, rows: Sequence[Values]) -> None:
        if rows:
            self._connection.cursor().executemany(_dialect(sql, self._schema), map(_escaped, rows))

    def matched(self, sql: str, rows: Sequence[Values]) -> list[bool]:
        return [cursor.rowcount > 0 for cursor in self._each(sql, rows)]

    def returned(self, sql: str, rows: Sequence[Values]) -> list[int]:
        return [value for cursor in self._each(sql, rows) for value in next(cursor).values()]

    def checkpoint(self) -> None:
        """PostgreSQL does its own."""

    def size(self) -> int:
        sums = (f"(SELECT coalesce(sum(pg_column_size(t.*)), 0) FROM {name} t)" for name in TABLES)
        return int(self.read(f"SELECT {' + '.join(sums)} AS used")[0]["used"])

    def compact(self) -> None:
        for name in TABLES:
            self.read(f"VACUUM FULL {name}")

    def close(self) -> None:
        with self._lock:
            self._connection.close()
            self._resting_until, self._failure = math.inf, unavailable("it was closed")

    def _connect(self) -> _Connection:
        connection = _Connection.connect(
            autocommit=True, prepare_threshold=None, row_factory=dict_row, **self._options
        )
        connection.wait_seconds = self._wait_seconds
        return connection

    def _attempt(self, call: Callable[[], T]) -> T:
        """A second try gets past a connection that a restart left stale, and past a deadlock."""
        with self._lock:
            began = time.monotonic()
            if began < self._resting_until:
                raise JournalError(self._failure)
            for _ in range(2):
                try:
                    if self._connection.closed:
                        self._connection = self._connect()
                    return call()
                except psycopg.Error as error:
                    self._connection.close()
                    self._failure = unavailable(_cause(error))
                    if isinstance(error, _SilenceError | psycopg.errors.ConnectionTimeout):
                        self._resting_until = time.monotonic() + _REST_SECONDS
                        break
            raise JournalError(self._failure)

    def _transact(self, work: Callable[[Transaction], T]) -> T:
        # A replica that vanishes in mid-transaction must not keep its sessions' rows locked.
        self._connection.execute(
            "BEGIN ISOLATION LEVEL READ COMMITTED; "
            "SET LOCAL idle_in_transaction_session_timeout = '4s'"
        )
        try:
            result = work(self)
        except BaseException:
            self._connection.close()
            raise
        try:
            self._connection.execute("COMMIT")
        except psycopg.Error as error:
            self._connection.close()
            raise JournalError(
                f"The journal was lost while committing ({_cause(error)}), so this call may have "
                "counted. Ask for the state, or send it again with the same request_id."
            ) from None
        return result

    def _each(self, sql: str, rows: Sequence[Values]) -> Iterator[psycopg.Cursor[DictRow]]:
        """All rows travel in one round trip."""
        if rows:
            cursor = self._connection.cursor()
            cursor.executemany(_dialect(sql, self._schema), map(_escaped, rows), returning=True)
            yield cursor
            while cursor.nextset():
                yield cursor


def _take_search_path(options: dict[str, Any]) -> str | None:
    """Remove it from the options of a connection, where a pooler would refuse it, or drop it."""
    given = _SEARCH_PATH.findall(options.get("options", ""))
    if not given:
        return None
    options["options"] = _SEARCH_PATH.sub("", options["options"]).strip()
    return re.sub(r"\\(.)", r"\1", given[-1])


@lru_cache
def _dialect(sql: str, schema: str) -> bytes:
    """With psycopg's marks for values, and the schema before each table's name."""
    prefix = schema.replace("%", "%%")
    return _TABLE.sub(lambda found: f"{found[1]} {prefix}.", sql.replace("?", "%s")).encode()


def _escaped(values: Values) -> list[Any]:
    return [
        v.replace(_ESCAPE, _ESCAPE * 2).replace("\0", f"{_ESCAPE}0") if isinstance(v, str) else v
        for v in values
    ]


def _unescaped(value: Any) -> Any:
    if not isinstance(value, str) or _ESCAPE not in value:
        return value
    return _ESCAPED.sub(lambda escape: "\0" if escape[1] == "0" else _ESCAPE, value)


def _cause(error: psycopg.Error) -> str:
    """The first line only: the rest can quote other sessions' rows."""
    return str(error).partition("\n")[0].rstrip(".")
