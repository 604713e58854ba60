"""What the journal needs of a database. Statements are written once, with `?` for each value."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol, TypeVar

from deskwork.core.errors import JournalError

T = TypeVar("T")
Values = Sequence[Any]


class BusyError(JournalError):
    """Another process holds the journal's lock. The same call may succeed later."""


class Transaction(Protocol):
    """Each method runs one statement once for every row of values."""

    def run(self, sql: str, rows: Sequence[Values]) -> None: ...

    def matched(self, sql: str, rows: Sequence[Values]) -> list[bool]:
        """For each row of values, whether the statement found anything to change."""

    def returned(self, sql: str, rows: Sequence[Values]) -> list[int]:
        """For each row of values, the number that the statement's RETURNING gives."""


class Database(Protocol):
    """One connection, which threads may share. Every failure is a `JournalError`."""

    def read(self, sql: str, *values: Any) -> list[dict[str, Any]]: ...

    def write(self, work: Callable[[Transaction], T]) -> T:
        """Commit all of `work`, or none of it. It may be run a second time."""

    def checkpoint(self) -> None:
        """Do now, without holding up writers, the tidying that some later commit would do."""

    def size(self) -> int:
        """The bytes that the episodes take, without the space that is free for reuse."""

    def compact(self) -> None:
        """Hand free space back to the disk. Writers wait meanwhile."""

    def close(self) -> None: ...


def unavailable(cause: object) -> str:
    return f"The journal cannot be used ({cause}), so nothing was applied."
