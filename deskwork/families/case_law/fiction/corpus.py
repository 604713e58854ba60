"""The fictional cases, imported into memory at first use."""

from collections.abc import Iterator, Sequence
from functools import cache
from threading import Lock
from typing import Any

from deskwork.core import Data, Record, Workers
from deskwork.families.case_law.fiction.writer import fictional_records
from deskwork.families.case_law.pipeline import Options, run_passes
from deskwork.families.case_law.pipeline.workbook import Workbook

# Shared by name, so that the second pass can read it through a connection of its own.
_URI = "file:deskwork-fictional-cases?mode=memory&cache=shared"
_LOCK = Lock()


class _InMemory:
    name = "built-in"
    version = "built-in"

    def __init__(self) -> None:
        self._book = Workbook(_URI)
        run_passes(self._book, [_records], Workers(), Options())

    def query(self, file: str, sql: str, parameters: Sequence[Any] = ()) -> list[tuple[Any, ...]]:
        with _LOCK:
            return self._book.execute(sql, parameters).fetchall()

    def read(self, file: str) -> bytes:
        raise FileNotFoundError(f"the built-in corpus has no file {file}")

    def nearest(self, file: str, query: str, count: int) -> list[int]:
        raise FileNotFoundError(f"the built-in corpus has no index {file}")


def _records(skip: int) -> Iterator[Record]:
    for record in fictional_records()[skip:]:
        yield Record(f"fictional case {record['id']}", record)


_built = cache(_InMemory)


def fictional_corpus() -> Data:
    with _LOCK:
        return _built()
