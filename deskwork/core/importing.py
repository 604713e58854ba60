"""What an import lends a family: file readers and workers. `deskwork.packs` provides them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, TypeVar

ItemT = TypeVar("ItemT")
ResultT = TypeVar("ResultT")

Cell = bool | int | float | str | None
DENSE_MODEL = "sentence-transformers/all-MiniLM-L6-v2"


@dataclass(frozen=True, slots=True)
class Table:
    """A spreadsheet, cleaned. A column holds booleans, numbers or text, and None where empty."""

    columns: tuple[str, ...]
    rows: Sequence[tuple[Cell, ...]]
    lines: Sequence[int]
    """Where each row stands in its file, from 1, for messages."""


@dataclass(frozen=True, slots=True)
class Record:
    """One object or row of a corpus, or the `problem` that stands in its place."""

    where: str
    """The file and line, for messages."""
    content: dict[str, Any] | None
    problem: str | None = None


class Readers(Protocol):
    """Users' files. An unusable one raises `InvalidRequestError`, naming the place and cause."""

    def table(self, path: Path) -> Table:
        """A CSV, TSV, JSON Lines or xlsx file."""

    def document(self, path: Path) -> Any:
        """A whole JSON or YAML file. A repeated key is refused."""

    def record_files(self, sources: Iterable[Path]) -> list[Path]:
        """The files of records among files and folders, in the same order on every machine."""

    def records(self, file: Path, skip: int = 0) -> Iterator[Record]:
        """Stream a file's records, after the first `skip`. A bad record raises nothing."""


class Workers:
    """Runs an import's heavy part. This one stays in process, and shows no progress."""

    def map(
        self,
        work: Callable[[ItemT], ResultT],
        items: Iterable[ItemT],
        label: str,
        total: int | None = None,
    ) -> Iterator[ResultT]:
        """Results in the order of `items`, of which only a few are read ahead.

        `work`, its items and its results may cross to other processes, so they must pickle.
        """
        return map(work, items)

    def check_dense(self, model: str = DENSE_MODEL) -> None:
        """Raise now what `embed` would raise later: no `dense` extra, or no such model."""
        raise ValueError("these workers cannot embed: import through Packs.build")

    def embed(self, texts: Iterable[tuple[int, str]], path: Path, model: str = DENSE_MODEL) -> None:
        """Write an index of `(id, text)` pairs for `Data.nearest`, and `path`.json beside it.

        Given the same texts in the same order, it goes on from where it was interrupted.
        """
        raise ValueError("these workers cannot embed: import through Packs.build")
