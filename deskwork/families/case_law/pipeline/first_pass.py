"""The first pass: read every record into the index."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from deskwork.core import Record, Workers
from deskwork.families.case_law.corpus.case import dump_heading, load_heading
from deskwork.families.case_law.corpus.shapes import merged
from deskwork.families.case_law.pipeline.digest import Digest, digest
from deskwork.families.case_law.pipeline.workbook import Workbook
from deskwork.families.case_law.text.words import terms

Source = Callable[[int], Iterable[Record]]
"""A file's records, after as many as it is told to skip."""

Position = tuple[int, int]
"""A file, and how many of its records are done."""

CHECKPOINT_EVERY = 200


def read_records(book: Workbook, sources: Sequence[Source], workers: Workers) -> None:
    if book.note("read"):
        return
    records = _records_from(sources, *book.note("position", (0, 0)))
    digests = workers.map(_digest_at, records, "Reading cases")
    for done, (position, found) in enumerate(digests, 1):
        _store(book, found)
        if done % CHECKPOINT_EVERY == 0:
            book.checkpoint("position", position)
    book.checkpoint("read", True)


def _records_from(
    sources: Sequence[Source], first: int, skip: int
) -> Iterator[tuple[Position, Record]]:
    for file, source in islice(enumerate(sources), first, None):
        for done, record in enumerate(source(skip), skip + 1):
            yield (file, done), record
        skip = 0


def _digest_at(item: tuple[Position, Record]) -> tuple[Position, Digest]:
    position, record = item
    found = digest(record)
    if found.text and (record.content or {}).get("cluster_id"):
        # A cluster may have both a lead opinion and a combined one.
        found = replace(found, identities=(*found.identities, f"cluster {found.cluster}"))
    return position, found


def _store(book: Workbook, found: Digest) -> None:
    if problem := found.problem or _repetition(book, found):
        book.execute("INSERT INTO skipped VALUES (NULL, ?, ?)", [found.source, problem])
        return
    if not found.text:
        _store_cluster(book, found)
        return
    heading = dump_heading(found.heading)
    listing = [found.source, found.split, found.heading.name, found.heading.year, heading]
    case = book.execute(
        "INSERT INTO cases VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
        [*listing, found.excerpt, found.holding],
    ).lastrowid
    book.execute("INSERT INTO texts VALUES (?, ?)", [case, found.text])
    book.execute(
        "INSERT INTO links VALUES (?, ?, ?, ?)",
        [case, found.cluster, json.dumps(found.topics), json.dumps(found.cited_pages)],
    )
    insert = book.database.executemany
    identities = [(identity, found.source) for identity in found.identities]
    insert("INSERT OR IGNORE INTO identities VALUES (?, ?)", identities)
    insert("INSERT OR IGNORE INTO described VALUES (?, ?)", found.described)


def _store_cluster(book: Workbook, found: Digest) -> None:
    row = book.execute("SELECT heading FROM clusters WHERE cluster = ?", [found.cluster]).fetchone()
    heading = merged(load_heading(row[0]), found.heading) if row else found.heading
    book.execute("REPLACE INTO clusters VALUES (?, ?)", [found.cluster, dump_heading(heading)])


def _repetition(book: Workbook, found: Digest) -> str:
    for identity in found.identities:
        for (source,) in book.execute(
            "SELECT source FROM identities WHERE identity = ?", [identity]
        ):
            return f"the same case as {source}"
    return ""


def link_cases(book: Workbook) -> None:
    """Build the look-ups that need every case: by page, by topic and by holding."""
    if book.note("linked"):
        return
    book.database.create_function("terms", 1, lambda text: json.dumps(sorted(set(terms(text)))))
    headings = """
        SELECT id, cases.heading, clusters.heading FROM cases JOIN links ON case_id = id
        LEFT JOIN clusters USING (cluster) ORDER BY id
    """
    for case, own, of_cluster in book.execute(headings):
        heading = load_heading(own)
        if of_cluster:
            heading = load_heading(of_cluster).filled_from(heading)
            book.execute(
                "UPDATE cases SET name = ?, year = ?, heading = ? WHERE id = ?",
                [heading.name, heading.year, dump_heading(heading), case],
            )
        pages = [(cite.key, case) for cite in heading.cites]
        book.database.executemany("INSERT OR IGNORE INTO pages VALUES (?, ?)", pages)
    for statement in _LINKING:
        book.execute(statement)
    book.checkpoint("linked", True)


_LINKING = (
    """
    UPDATE cases SET holding = only.holding FROM (
        SELECT case_id, holding FROM described JOIN pages USING (page)
        GROUP BY page HAVING count(*) = 1
    ) AS only WHERE id = only.case_id AND cases.holding = ''
    """,
    """
    INSERT INTO topics SELECT value, year, case_id
    FROM cases JOIN links ON case_id = cases.id, json_each(topics) ORDER BY 1, 2, 3
    """,
    "INSERT INTO topic_counts SELECT term, count(*) FROM topics GROUP BY term",
    """
    INSERT INTO holding_terms SELECT split, value, cases.id
    FROM cases, json_each(terms(holding)) WHERE holding != '' ORDER BY 1, 2, 3
    """,
)
