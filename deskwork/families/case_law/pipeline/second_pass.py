"""The second pass: make every case's questions, and index its text for search."""

import sqlite3
from contextlib import closing
from functools import partial
from random import Random
from typing import NamedTuple

from deskwork.core import Workers
from deskwork.core.seeds import stable_hash
from deskwork.families.case_law.corpus.index import Index
from deskwork.families.case_law.makers import MAKERS
from deskwork.families.case_law.makers.draft import Bench
from deskwork.families.case_law.pipeline.workbook import Workbook

BATCH = 20
_SEARCHED_CHARS = 12_000


class Made(NamedTuple):
    questions: list[tuple[object, ...]]
    searchable: list[tuple[int, str, str]]


def make_questions(book: Workbook, workers: Workers, max_chars: int) -> None:
    end = book.count("cases") + 1
    starts = range(book.note("made", 0) + 1, end, BATCH)
    batches = (range(start, min(start + BATCH, end)) for start in starts)
    work = partial(_make, book.uri, max_chars)
    for made in workers.map(work, batches, "Making tasks", len(starts)):
        insert = book.database.executemany
        insert("INSERT OR IGNORE INTO questions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", made.questions)
        insert("INSERT INTO search (rowid, name, body) VALUES (?, ?, ?)", made.searchable)
        book.checkpoint("made", made.searchable[-1][0])


def _make(uri: str, max_chars: int, cases: range) -> Made:
    made = Made([], [])
    with closing(sqlite3.connect(uri, uri=True)) as database:
        index = Index(database)
        for subject in map(index.subject, cases):
            case = subject.entry
            bench = Bench(subject, index, Random(stable_hash(case.name, case.year)), max_chars)
            made.searchable.append((case.id, case.name, subject.opinion.text[:_SEARCHED_CHARS]))
            for task, make in MAKERS.items():
                for draft in make(bench):
                    place = (task, draft.about.split, draft.about.id, draft.part, draft.stratum)
                    draw = bench.rng.getrandbits(60)
                    if draft.question.shuffled(Random(draw)).is_playable():
                        made.questions.append((*place, draw, draft.question.model_dump_json()))
    return made
