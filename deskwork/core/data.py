"""How a family meets users' data: it writes a pack once, and only reads it afterwards."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from deskwork.core.importing import Readers, Workers


class Data(Protocol):
    """A read-only data pack. A world may keep it."""

    @property
    def name(self) -> str: ...

    @property
    def version(self) -> str:
        """A digest of the pack's files: it changes exactly when they do."""

    def read(self, file: str) -> bytes:
        """The content of one of the pack's files."""

    def query(self, file: str, sql: str, parameters: Sequence[Any] = ()) -> list[tuple[Any, ...]]:
        """Run a query on one of the pack's SQLite files."""

    def nearest(self, file: str, query: str, count: int) -> list[int]:
        """The ids nearest in meaning to `query`, best first, in an index from `Workers.embed`."""


@dataclass(frozen=True)
class ImportJob:
    """One run of `deskwork data import`: read `sources`, and write files into `folder`."""

    sources: tuple[Path, ...]
    folder: Path
    options: Any
    """An instance of the family's `import_options`."""
    workers: Workers = field(default_factory=Workers)
    readers: Readers | None = None

    @property
    def read(self) -> Readers:
        if self.readers is None:
            raise ValueError("this job has no file readers: import through Packs.build")
        return self.readers
