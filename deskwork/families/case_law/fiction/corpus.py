"""The fictional cases, as a pack that ships ready made. `pipeline/built_in.py` writes it."""

import lzma
import sqlite3
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from threading import Lock
from typing import Any

from deskwork.core import Data

PACKED = files(__package__).joinpath("cases.sqlite.xz")
_LOCK = Lock()


class _InMemory:
    name = "built-in"
    version = "built-in"

    def __init__(self) -> None:
        self._database = sqlite3.connect(":memory:", check_same_thread=False)
        self._database.deserialize(lzma.decompress(PACKED.read_bytes()))

    def query(self, file: str, sql: str, parameters: Sequence[Any] = ()) -> list[tuple[Any, ...]]:
        with _LOCK:
            return self._database.execute(sql, parameters).fetchall()

    def read(self, file: str) -> bytes:
        raise FileNotFoundError(f"the built-in corpus has no file {file}")

    def nearest(self, file: str, query: str, count: int) -> list[int]:
        raise FileNotFoundError(f"the built-in corpus has no index {file}")


_loaded = cache(_InMemory)


def fictional_corpus() -> Data:
    with _LOCK:
        return _loaded()
