"""The database of an import in progress. A checkpoint commits with the rows that it stands for."""

import json
import sqlite3
from typing import Any

from deskwork.families.case_law.corpus.schema import SCAFFOLDING, TABLES


class Workbook:
    def __init__(self, uri: str) -> None:
        self.uri = uri
        self.database = sqlite3.connect(uri, uri=True, check_same_thread=False)
        self.execute = self.database.execute
        # The write-ahead log lets workers read the index while their results are written.
        self.database.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = OFF;"
            f"PRAGMA cache_size = -65536; {TABLES}"
        )
        if not self.note("summary"):
            for table, columns in SCAFFOLDING.items():
                self.execute(f"CREATE TABLE IF NOT EXISTS {table} {columns}")

    def note(self, key: str, default: Any = None) -> Any:
        row = self.execute("SELECT value FROM notes WHERE key = ?", [key]).fetchone()
        return json.loads(row[0]) if row else default

    def checkpoint(self, key: str, value: object) -> None:
        self.execute("REPLACE INTO notes VALUES (?, ?)", [key, json.dumps(value)])
        self.database.commit()

    def count(self, table: str) -> int:
        """The rows of a table whose ids run from 1."""
        return int(self.execute(f"SELECT coalesce(max(id), 0) FROM {table}").fetchone()[0])
