"""Writes the built-in pack: `python -m deskwork.families.case_law.pipeline.built_in`.

Importing the fictional cases takes seconds, which every process would otherwise spend.
"""

import lzma
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from deskwork.core import Record, Workers
from deskwork.families.case_law.fiction.corpus import PACKED
from deskwork.families.case_law.fiction.writer import fictional_records
from deskwork.families.case_law.pipeline.build import Options, run_passes
from deskwork.families.case_law.pipeline.workbook import Workbook

# Shared by name, so that the second pass can read it through a connection of its own.
_URI = "file:deskwork-fictional-cases?mode=memory&cache=shared"


def import_fiction() -> sqlite3.Connection:
    book = Workbook(_URI)
    run_passes(book, [_records], Workers(), Options())
    book.execute("VACUUM")
    return book.database


def _records(skip: int) -> Iterator[Record]:
    for record in fictional_records()[skip:]:
        yield Record(f"fictional case {record['id']}", record)


if __name__ == "__main__":
    Path(str(PACKED)).write_bytes(lzma.compress(import_fiction().serialize(), preset=9))
