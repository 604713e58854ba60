"""Importing corpora, which are fictional unless a test asks for the shared data."""

import hashlib
import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from deskwork.core import Episode, ImportJob, Setup, Workers
from deskwork.core.errors import InvalidRequestError
from deskwork.families.case_law import CaseLaw
from deskwork.families.case_law.fiction import fictional_corpus, fictional_records
from deskwork.families.case_law.library.questions import Library
from deskwork.families.case_law.pipeline import Options, first_pass
from deskwork.families.case_law.pipeline.built_in import import_fiction
from deskwork.families.case_law.pipeline.selection import cap
from deskwork.packs import Pack, Packs
from deskwork.packs.readers import FileReaders

from support import ROOT

FAMILY = CaseLaw()
RECORDS = fictional_records()[:30]
FROZEN = ROOT / "tests" / "formats" / "case-law-pack-1"


@pytest.fixture
def write(tmp_path):
    def write(records, name="cases.jsonl"):
        lines = (record if isinstance(record, str) else json.dumps(record) for record in records)
        (tmp_path / name).write_text("\n".join(lines))
        return tmp_path / name

    return write


@pytest.fixture
def build(home, write):
    return lambda records, **options: Packs(home).build(FAMILY, [write(records)], "mine", options)


def start(pack, task, split="train"):
    return Episode(Setup(FAMILY, FAMILY.find_task(task), 0, split, pack))


def test_a_bad_record_is_skipped_counted_and_named(build):
    pack = build([*RECORDS[:3], "{broken", {"title": "x"}, RECORDS[0], *["7"] * 10, RECORDS[3]])
    summary = pack.manifest.summary
    assert (summary["cases"], summary["skipped"]) == (4, 13)
    named = pack.read("skipped.txt").decode().splitlines()
    assert named[:10] == summary["skipped records"][:10]
    assert len(named) == 13
    assert "cases.jsonl" in named[0]
    assert "no known shape" in named[1]
    assert "the same case as" in named[2]


def test_a_corpus_without_an_opinion_is_refused(build, home):
    with pytest.raises(InvalidRequestError, match=r"No record holds an opinion.*no known shape"):
        build([{"title": "x"}])
    assert Packs(home).names() == []


def test_a_task_with_no_instances_says_why_at_import_and_at_reset(build):
    pack = build(RECORDS[:2])
    why = "cites two other cases of the corpus"
    assert any(why in warning for warning in pack.manifest.summary["warnings"])
    assert [task.name for task in FAMILY.tasks_in(pack)] == ["summarise", "entail"]
    with pytest.raises(InvalidRequestError, match=f"no retrieval instances in train.*{why}"):
        start(pack, "retrieval")


def test_long_opinions_are_cut_to_the_size_that_is_set(build):
    pack = build(RECORDS, max_chars=1200)
    sizes = "SELECT max(length(body ->> 'passage')) FROM questions"
    assert 1000 < pack.query("cases.sqlite", sizes)[0][0] <= 1200
    assert not start(pack, "summarise").observation.fictional


def test_an_opinion_takes_its_name_from_a_cluster_in_another_record(build):
    text = RECORDS[0]["casebody"]["opinions"][0]["text"]
    opinion = {"cluster": "https://example.org/clusters/7/", "plain_text": text}
    cluster = {"id": 7, "case_name": "Quill v. Fen", "date_filed": "1950-06-05", "sub_opinions": []}
    pack = build([opinion, cluster])
    assert pack.query("cases.sqlite", "SELECT name, year FROM cases") == [("Quill v. Fen", 1950)]


def test_a_parenthetical_gives_its_holding_to_the_cited_case(build):
    rule = "common carrier must insure perishable freight against every ordinary delay"
    cited = {"id": "f2d_1201/html/0017-01.html", "text": "The freight spoiled."}
    citing = {"text": f"So it is. See Quill v. Fen, 1201 F.2d 17 (1950) (holding that a {rule})."}
    holdings = build([cited, citing]).query("cases.sqlite", "SELECT holding FROM cases")
    assert holdings == [(f"A {rule}.",), ("",)]


class Interrupted(Workers):
    """Stops after so many items of work, and counts what it was given."""

    def __init__(self, after=None):
        self.after, self.done = after, 0

    def map(self, work, items, label, total=None):
        for item in items:
            if self.done == self.after:
                raise KeyboardInterrupt
            self.done += 1
            yield work(item)


def test_an_interrupted_import_goes_on_and_gives_the_same_bytes(write, tmp_path, monkeypatch):
    monkeypatch.setattr(first_pass, "CHECKPOINT_EVERY", 8)
    sources = (write(RECORDS[:10], "a.jsonl"), write(['{"id":', *RECORDS[10:]], "b.jsonl"))
    whole, broken = tmp_path / "whole", tmp_path / "broken"
    whole.mkdir()
    broken.mkdir()
    job = ImportJob(sources, whole, Options(), Workers(), FileReaders())
    summary = FAMILY.build_pack(job)

    # In the first pass after 19 of 31 records, then after one of the second pass's two batches.
    for after in (19, 15 + 1):
        with pytest.raises(KeyboardInterrupt):
            FAMILY.build_pack(replace(job, folder=broken, workers=Interrupted(after)))
    last = Interrupted()
    assert FAMILY.build_pack(replace(job, folder=broken, workers=last)) == summary
    assert last.done == 1
    assert FAMILY.build_pack(replace(job, folder=broken, workers=Interrupted(0))) == summary
    for folder in (whole, broken):
        assert sorted(path.name for path in folder.iterdir()) == ["cases.sqlite", "skipped.txt"]
    assert (broken / "cases.sqlite").read_bytes() == (whole / "cases.sqlite").read_bytes()


def test_dense_search_takes_turns_with_search_by_words(write, tmp_path):
    class Embedding(Workers):
        def check_dense(self, model):
            pass

        def embed(self, texts, path, model):
            self.ids = [case for case, _ in texts]

    class Dense:
        def query(self, file, sql, parameters=()):
            with closing(sqlite3.connect(tmp_path / file)) as database:
                return database.execute(sql, parameters).fetchall()

        def nearest(self, file, query, count):
            return [6, 5, 4][:count]

    workers = Embedding()
    sources = (write(RECORDS[:6]),)
    FAMILY.build_pack(ImportJob(sources, tmp_path, Options(dense=True), workers, FileReaders()))
    assert workers.ids == [1, 2, 3, 4, 5, 6]
    found = Library(Dense()).search("occupier", without=5)
    assert [case.id for case in found] == ["C1", "C6", "C4"]


@pytest.mark.parametrize(
    ("counts", "kept"), [([900, 800, 200, 100, 80], 115), ([1000] * 4 + [1], 1150), ([9, 1], 3)]
)
def test_no_label_keeps_many_more_than_the_fourth_commonest(counts, kept):
    assert cap(counts) == kept


@pytest.mark.parametrize("task", [task.name for task in FAMILY.tasks])
def test_a_pack_of_format_1_opens_and_plays(task):
    episode = start(Pack.load(FROZEN), task)
    if task == "retrieval":
        assert episode.step('search_cases("occupier")').observation.search_results
    assert episode.step(episode.reference_action()).reward == 0.99


@pytest.mark.slow
def test_the_built_in_pack_is_what_the_pipeline_makes():
    """If it is not, run `python -m deskwork.families.case_law.pipeline.built_in`."""
    with closing(import_fiction()) as made:
        for table in ("cases", "questions", "instances", "notes"):
            rows = f"SELECT * FROM {table}"
            assert made.execute(rows).fetchall() == fictional_corpus().query("cases.sqlite", rows)


def test_the_built_in_pack_keeps_the_instances_of_version_1():
    rows = """
        SELECT instances.task, instances.split, number, body
        FROM instances JOIN questions ON id = question_id WHERE instances.task != 'summarise'
        ORDER BY 1, 2, 3
    """
    stored = json.dumps(fictional_corpus().query("cases.sqlite", rows)).encode()
    assert hashlib.sha256(stored).hexdigest()[:16] == "d296036963b700c0"


def test_a_newer_format_is_refused_by_name(tmp_path):
    folder = shutil.copytree(FROZEN, tmp_path / "newer")
    with closing(sqlite3.connect(folder / "cases.sqlite")) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(InvalidRequestError, match=r"format 2.*Upgrade"):
        start(Pack.load(folder), "holding")


def test_the_real_formats_import(shared_data, home):
    formats = shared_data / "caselaw" / "formats"
    summary = Packs(home).build(FAMILY, [formats], "real").manifest.summary
    assert (summary["cases"], summary["skipped"]) == (len(list(formats.rglob("*.json"))), 0)
