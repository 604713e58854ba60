"""The tables of a pack, and those that only an import needs."""

FILE = "cases.sqlite"
DENSE_FILE = "cases.faiss"
FORMAT = 1
SUMMARY = "SELECT value FROM notes WHERE key = 'summary'"

TABLES = f"""
PRAGMA user_version = {FORMAT};
CREATE TABLE IF NOT EXISTS notes (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS cases (
    id INTEGER PRIMARY KEY, source TEXT NOT NULL, split TEXT NOT NULL, name TEXT NOT NULL,
    year INTEGER NOT NULL, heading TEXT NOT NULL, excerpt TEXT NOT NULL, holding TEXT NOT NULL
);
CREATE VIRTUAL TABLE IF NOT EXISTS search
    USING fts5(name, body, content='', tokenize='porter unicode61');
CREATE TABLE IF NOT EXISTS questions (
    id INTEGER PRIMARY KEY, task TEXT NOT NULL, split TEXT NOT NULL, case_id INTEGER NOT NULL,
    part INTEGER NOT NULL, stratum TEXT NOT NULL, draw INTEGER NOT NULL, body TEXT NOT NULL,
    UNIQUE (task, case_id, part)
);
CREATE TABLE IF NOT EXISTS instances (
    task TEXT, split TEXT, number INTEGER, question_id INTEGER NOT NULL,
    PRIMARY KEY (task, split, number)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS skipped (id INTEGER PRIMARY KEY, source TEXT, reason TEXT);
"""

SCAFFOLDING = {
    "texts": "(case_id INTEGER PRIMARY KEY, body BLOB)",
    "links": "(case_id INTEGER PRIMARY KEY, cluster TEXT, topics TEXT, cited_pages TEXT)",
    "identities": "(identity TEXT PRIMARY KEY, source TEXT) WITHOUT ROWID",
    "clusters": "(cluster TEXT PRIMARY KEY, heading TEXT) WITHOUT ROWID",
    "described": "(page TEXT PRIMARY KEY, holding TEXT) WITHOUT ROWID",
    "pages": "(page TEXT, case_id INTEGER, PRIMARY KEY (page, case_id)) WITHOUT ROWID",
    "topics": "(term, year, case_id, PRIMARY KEY (term, year, case_id)) WITHOUT ROWID",
    "topic_counts": "(term TEXT PRIMARY KEY, cases INTEGER) WITHOUT ROWID",
    "holding_terms": "(split, term, case_id, PRIMARY KEY (split, term, case_id)) WITHOUT ROWID",
}
