"""The file readers that an import lends to a family."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from deskwork.core import Record, Table
from deskwork.packs.records import record_files, records
from deskwork.packs.tables import read_table


class FileReaders:
    """`deskwork.core.Readers`, on the local disk. It pickles, so workers may use it too."""

    def table(self, path: Path) -> Table:
        return read_table(path)

    def record_files(self, sources: Iterable[Path]) -> list[Path]:
        return record_files(sources)

    def records(self, file: Path, skip: int = 0) -> Iterator[Record]:
        return records(file, skip)
