import shutil
import sqlite3
from contextlib import closing

import pytest

from deskwork.core.errors import InvalidRequestError
from deskwork.packs import Packs

from quiz import Quiz
from support import ROOT


@pytest.fixture
def packs(home):
    return Packs(home)


@pytest.fixture
def sums(tmp_path):
    path = tmp_path / "sums.txt"
    path.write_text("".join(f"{n}+1\n" for n in range(12)))
    return path


def test_a_pack_is_served_and_journalled_with_its_version(server, packs, sums):
    pack = packs.build(Quiz(), [sums], "mine")
    keys = [{"task_id": "sum", "data": "mine", "seed": seed} for seed in range(4)]
    texts = {server.post("/reset", key).json()["observation"]["text"] for key in keys}
    assert texts == {f"What is {n} + 1?" for n in (0, 3, 6, 9)}
    record = server.desk.journal.read(1)
    assert (record.data, record.data_version) == ("mine", pack.version)


def test_the_version_follows_the_content_alone(packs, sums):
    first, same = (packs.build(Quiz(), [sums], name).version for name in ("a", "b"))
    assert first == same != packs.build(Quiz(), [sums, sums], "c").version


def test_a_failed_import_leaves_nothing_and_loses_nothing(packs, sums):
    kept = packs.build(Quiz(), [sums], "mine")
    sums.write_text("1+1\nnonsense\n")
    for name in ("mine", "other"):
        with pytest.raises(InvalidRequestError, match="'nonsense' is no sum"):
            packs.build(Quiz(), [sums], name, replace=True)
    assert [path.name for path in packs.folder.iterdir()] == ["mine"]
    assert packs.open("mine") == kept


def test_a_pack_is_replaced_only_when_asked_and_never_under_a_reader(packs, sums):
    old = packs.build(Quiz(), [sums], "mine")
    with pytest.raises(InvalidRequestError, match="--replace"):
        packs.build(Quiz(), [sums], "mine")
    assert packs.build(Quiz(), [sums, sums], "mine", replace=True).manifest.summary == {"sums": 24}
    with pytest.raises(InvalidRequestError, match="was replaced"):
        old.read("sums.json")


@pytest.mark.parametrize("name", ["", "..", "../x", "a/b", ".hidden", "x" * 65, "a\n"])
def test_a_name_cannot_leave_the_folder(packs, sums, name):
    with pytest.raises(InvalidRequestError, match="cannot name a pack"):
        packs.build(Quiz(), [sums], name)
    with pytest.raises(InvalidRequestError, match="Unknown data pack"):
        packs.open(name)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format": 1', '"format": 2', "has format 2"),
        ('"family": "quiz"', '"family": "cards"', "is for cards, not quiz"),
        ('"family":', '"kin":', "family is missing"),
        ('"sums.json"', '"gone.json"', "gone.json is missing"),
        ('"sums.json"', '"../sums.json"', "lies outside"),
        ("{", "", "cannot be read"),
    ],
)
def test_a_pack_that_cannot_be_used_says_why(packs, sums, old, new, message):
    manifest = packs.build(Quiz(), [sums], "mine").folder / "pack.json"
    manifest.write_text(manifest.read_text().replace(old, new))
    with pytest.raises(InvalidRequestError, match=message):
        packs.open("mine", Quiz())


def test_a_pack_can_be_queried_but_not_written(packs, sums):
    class Stored(Quiz):
        def build_pack(self, job):
            with closing(sqlite3.connect(job.folder / "db")) as database:
                database.executescript("CREATE TABLE t (n); INSERT INTO t VALUES (1), (2)")
            return {}

    pack = packs.build(Stored(), [sums], "mine")
    assert pack.query("db", "SELECT n FROM t WHERE n > ?", [1]) == [(2,)]
    with pytest.raises(sqlite3.OperationalError, match="readonly"):
        pack.query("db", "DELETE FROM t")


def test_a_pack_of_format_1_opens_whole(packs):
    shutil.copytree(ROOT / "tests" / "formats" / "pack-1", packs.folder / "old")
    pack = packs.open("old", Quiz())
    assert (pack.read("sums.json"), pack.manifest.summary) == (b"[[1, 2]]", {"sums": 1})
    assert pack.version == "6a65c5114f6388a9"
