"""The file readers that an import lends to a family."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from deskwork.core import Record, Table
from deskwork.core.errors import InvalidRequestError
from deskwork.core.names import quote
from deskwork.packs.records import record_files, records
from deskwork.packs.sheets import read_sheet
from deskwork.packs.tables import describe, read_table
from deskwork.packs.text import decode, read_bytes


class FileReaders:
    """`deskwork.core.Readers`, on the local disk. It pickles, so workers may use it too."""

    def __init__(self, encoding: str | None = None) -> None:
        try:
            "a".encode("utf-8" if encoding is None else encoding)
        except (LookupError, ValueError):
            raise InvalidRequestError(
                f"There is no encoding named {quote(encoding)}. Some are utf-8, cp1252, cp1251, "
                "mac-roman, shift-jis and gbk."
            ) from None
        self.encoding = encoding
        self.readings: dict[str, dict[str, Any]] = {}
        """How each table and document was understood, so that a user can see a misreading."""

    def table(self, path: Path) -> Table:
        sheet = read_sheet(path, self.encoding)
        table = read_table(path.name, sheet)
        self.readings[path.name] = {"encoding": sheet.encoding, "columns": describe(table)}
        return table

    def document(self, path: Path) -> Any:
        from deskwork.packs.documents import parse_document

        text, encoding = decode(str(path), read_bytes(path), self.encoding)
        self.readings[path.name] = {"encoding": encoding}
        return parse_document(path, text)

    def record_files(self, sources: Iterable[Path]) -> list[Path]:
        return record_files(sources)

    def records(self, file: Path, skip: int = 0) -> Iterator[Record]:
        return records(file, skip, self.encoding)
