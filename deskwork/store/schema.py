"""The journal's tables in SQLite. Each format is a script that runs on the one before it."""

import sqlite3
from pathlib import Path

from deskwork.core.errors import JournalError

APPLICATION_ID = int.from_bytes(b"DESK")

_FORMAT_1 = """
CREATE TABLE episodes (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    episode_id TEXT NOT NULL,
    session_id TEXT,
    source TEXT NOT NULL,
    family TEXT NOT NULL,
    family_version INTEGER NOT NULL,
    task_id TEXT NOT NULL,
    seed TEXT NOT NULL,  -- a seed can pass SQLite's largest integer
    split TEXT NOT NULL,
    data TEXT,
    data_version TEXT,
    reward_mode TEXT NOT NULL
);
CREATE TABLE steps (
    episode INTEGER NOT NULL REFERENCES episodes,
    position INTEGER NOT NULL,
    at REAL NOT NULL,
    request_id TEXT,
    input TEXT NOT NULL,
    text TEXT NOT NULL,
    error TEXT,
    score REAL NOT NULL,
    layers TEXT NOT NULL,
    reward REAL NOT NULL,
    done INTEGER NOT NULL,
    PRIMARY KEY (episode, position)
);
"""
_FORMAT_2 = """
ALTER TABLE episodes ADD COLUMN visitor TEXT;
ALTER TABLE episodes ADD COLUMN assisted INTEGER NOT NULL DEFAULT 0;
ALTER TABLE episodes ADD COLUMN parent INTEGER;
ALTER TABLE episodes ADD COLUMN forked_at INTEGER;
ALTER TABLE steps ADD COLUMN verdict TEXT;
CREATE INDEX episodes_by_visitor ON episodes (visitor) WHERE visitor IS NOT NULL;
CREATE TABLE reviews (
    episode INTEGER PRIMARY KEY REFERENCES episodes,
    at REAL NOT NULL,
    marks TEXT NOT NULL,
    total REAL NOT NULL,
    note TEXT NOT NULL
);
CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    episode INTEGER NOT NULL REFERENCES episodes,
    position INTEGER NOT NULL,
    expires REAL NOT NULL,
    address TEXT
) WITHOUT ROWID;
CREATE INDEX sessions_by_address ON sessions (address, episode) WHERE address IS NOT NULL;
"""
FORMAT_3 = """
ALTER TABLE episodes ADD COLUMN level INTEGER NOT NULL DEFAULT 3;
ALTER TABLE episodes ADD COLUMN hinted BOOLEAN NOT NULL DEFAULT false;
ALTER TABLE reviews ADD COLUMN earlier TEXT NOT NULL DEFAULT '[]';
"""
_FORMATS = (_FORMAT_1, _FORMAT_2, FORMAT_3)
FORMAT = len(_FORMATS)


def prepare(database: sqlite3.Connection, path: Path) -> None:
    """Create the tables, or bring older ones up to date, in one transaction."""
    outdated = _format_of(database, path) < FORMAT
    database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")
    if not outdated:
        return
    with database:
        database.execute("BEGIN IMMEDIATE")
        # Asked again under the lock, since another process may have got there first.
        for script in _FORMATS[_format_of(database, path) :]:
            for statement in script.split(";"):
                database.execute(statement)
        database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        database.execute(f"PRAGMA user_version = {FORMAT}")


def check_format(version: int, where: str) -> None:
    if version > FORMAT:
        raise JournalError(
            f"The journal {where} has format {version}, and this Deskwork reads up to "
            f"{FORMAT}. Upgrade Deskwork, or name another store."
        )


def _format_of(database: sqlite3.Connection, path: Path) -> int:
    application, version, tables = database.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_schema) "
        "FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if tables and application != APPLICATION_ID:
        raise JournalError(f"{path} is another program's database, not a Deskwork journal.")
    check_format(version, f"at {path}")
    return int(version)
