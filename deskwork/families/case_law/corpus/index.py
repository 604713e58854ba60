"""The corpus as the first pass left it. Every look-up here reads a bounded number of rows."""

import json
import sqlite3
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import log

from deskwork.families.case_law.corpus.case import Heading, load_heading
from deskwork.families.case_law.corpus.opinion import Opinion
from deskwork.families.case_law.text.citations import Cite, Reference
from deskwork.families.case_law.text.names import telling_words

_CASES_A_TERM = 60
_RAREST_TOPICS = 12
_MOST_ON_A_PAGE = 20


@dataclass(frozen=True)
class Entry:
    id: int
    split: str
    name: str
    year: int
    stored_heading: str
    excerpt: str
    holding: str

    @cached_property
    def heading(self) -> Heading:
        return load_heading(self.stored_heading)


@dataclass(frozen=True)
class Subject:
    """A case with its text, from which questions are made."""

    entry: Entry
    opinion: Opinion
    syllabus: str


def pack_text(opinion: Opinion, syllabus: str) -> bytes:
    return zlib.compress(json.dumps([opinion.text, opinion.references, syllabus]).encode(), 1)


class Index:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._rows = database.execute
        self._size = self._rows("SELECT max(id) FROM cases").fetchone()[0]

    def entries(self, ids: Iterable[int]) -> list[Entry]:
        columns = "cases.id, split, name, year, heading, excerpt, holding"
        listed = f"SELECT {columns} FROM json_each(?) CROSS JOIN cases ON cases.id = value"
        return [Entry(*row) for row in self._rows(listed, [json.dumps(list(ids))])]

    def subject(self, case: int) -> Subject:
        (body,) = self._rows("SELECT body FROM texts WHERE case_id = ?", [case]).fetchone()
        text, stored, syllabus = json.loads(zlib.decompress(body))
        references = [
            Reference(start, end, name, tuple(Cite(*cite) for cite in cites), holding)
            for start, end, name, cites, holding in stored
        ]
        return Subject(self.entries([case])[0], Opinion(text, references), syllabus)

    def resolve(self, reference: Reference, citing: Entry) -> Entry | None:
        """The case that a reference means. Short cases share a page, so the name must agree."""
        named = telling_words(reference.name)
        for cite in reference.cites:
            sharing = "SELECT case_id FROM pages WHERE page = ? LIMIT ?"
            rows = self._rows(sharing, [cite.key, _MOST_ON_A_PAGE])
            matches = [
                entry
                for entry in self.entries(case for (case,) in rows)
                if entry.id != citing.id
                and entry.year <= (citing.year or entry.year)
                and _may_be_named(named, entry)
            ]
            if len(matches) == 1:
                return matches[0]
        return None

    def cited_by(self, case: int) -> list[int]:
        """Every case on a page that this one cites, in its footnotes and dissents too."""
        cited = """
            SELECT DISTINCT pages.case_id FROM links, json_each(cited_pages)
            CROSS JOIN pages ON page = value WHERE links.case_id = ?1 AND pages.case_id != ?1
        """
        return [other for (other,) in self._rows(cited, [case])]

    def on_like_subjects(self, case: Entry, count: int) -> list[int]:
        """Earlier cases that share this one's rarest topics, the most alike first."""
        rarest = """
            SELECT term, cases FROM links, json_each(topics) CROSS JOIN topic_counts ON term = value
            WHERE case_id = ? AND cases > 1 ORDER BY cases, term LIMIT ?
        """
        latest = """
            SELECT case_id FROM topics WHERE term = ? AND year BETWEEN 1 AND ?
            ORDER BY year DESC, case_id DESC LIMIT ?
        """
        likeness: dict[int, float] = {}
        for term, cases in self._rows(rarest, [case.id, _RAREST_TOPICS]).fetchall():
            for (other,) in self._rows(latest, [term, case.year - 1, _CASES_A_TERM]):
                likeness[other] = likeness.get(other, 0) + log(1 + self._size / cases)
        return sorted(likeness, key=lambda other: (-likeness[other], other))[:count]

    def with_like_holdings(self, case: Entry, terms: Sequence[str], count: int) -> list[int]:
        """Cases of the same split whose holdings use the most of `terms`."""
        around = """
            SELECT * FROM (SELECT case_id FROM holding_terms WHERE split = ?1 AND term = ?2
                           AND case_id < ?3 ORDER BY case_id DESC LIMIT ?4)
            UNION ALL
            SELECT * FROM (SELECT case_id FROM holding_terms WHERE split = ?1 AND term = ?2
                           AND case_id > ?3 ORDER BY case_id LIMIT ?4)
        """
        shared = Counter(
            other
            for term in terms
            for (other,) in self._rows(around, [case.split, term, case.id, _CASES_A_TERM // 2])
        )
        return [other for other, _ in shared.most_common(count)]


def _may_be_named(named: frozenset[str], entry: Entry) -> bool:
    known = telling_words(entry.name)
    return not named or not known or bool(named & (known | telling_words(entry.heading.caption)))
