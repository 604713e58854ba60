import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from pydantic import BaseModel, Field

from deskwork.core import Catalog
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
    assert old.read("sums.json").startswith(b"[[0, 1]")
    assert old.is_current()
    with pytest.raises(InvalidRequestError, match="--replace"):
        packs.build(Quiz(), [sums], "mine")
    assert packs.build(Quiz(), [sums, sums], "mine", replace=True).manifest.summary == {"sums": 24}
    assert not old.is_current()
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


class Resumable(Quiz):
    """Counts its runs in the pack, and is stopped in those that are given a way to stop."""

    resumable_import = True

    def __init__(self, stop=None):
        self.stop = stop

    def build_pack(self, job):
        with (job.folder / "runs").open("a") as runs:
            runs.write("x")
        if self.stop:
            self.stop()
        return super().build_pack(job)


def press_ctrl_c():
    raise KeyboardInterrupt


@pytest.fixture
def interrupted(packs, sums):
    with pytest.raises(KeyboardInterrupt):
        packs.build(Resumable(press_ctrl_c), [sums], "mine")
    assert packs.names() == []


@pytest.mark.usefixtures("interrupted")
def test_an_interrupted_or_killed_import_goes_on(packs, sums, capsys):
    script = (
        "import signal, sys; from pathlib import Path; from test_packs import Packs, Resumable\n"
        "family = Resumable(lambda: signal.raise_signal(signal.SIGKILL))\n"
        "Packs(Path(sys.argv[1])).build(family, [Path(sys.argv[2])], 'mine')"
    )
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    killed = subprocess.run([sys.executable, "-c", script, packs.home, sums], env=environment)
    assert killed.returncode == -9
    assert packs.build(Resumable(), [sums], "mine").read("runs") == b"xxx"
    assert "Resuming the interrupted import of mine" in capsys.readouterr().err
    assert [path.name for path in packs.folder.iterdir()] == ["mine"]


@pytest.mark.usefixtures("interrupted")
@pytest.mark.parametrize("change", ["source", "options", "version"])
def test_another_job_under_the_name_starts_clean(packs, sums, change):
    family = Resumable()
    family.version += change == "version"
    if change == "source":
        os.utime(sums, (0, 0))
    pack = packs.build(family, [sums], "mine", {"skip_header": change == "options"})
    assert pack.read("runs") == b"x"


def test_unusable_input_leaves_nothing_to_resume(packs, sums):
    sums.write_text("nonsense")
    with pytest.raises(InvalidRequestError, match="no sum"):
        packs.build(Resumable(), [sums], "mine")
    assert list(packs.folder.iterdir()) == []


def test_two_imports_of_one_name_do_not_collide(packs, sums):
    def import_meanwhile():
        with pytest.raises(InvalidRequestError, match="Another import of mine is running"):
            packs.build(Resumable(), [sums], "mine")
        packs.build(Resumable(), [sums], "other")

    assert packs.build(Resumable(import_meanwhile), [sums], "mine").read("runs") == b"x"
    assert packs.names() == ["mine", "other"]


def test_the_command_shows_a_familys_options_and_nested_summary(deskwork, sums):
    class Options(BaseModel):
        max_chars: int = Field(4000, description="Cut [long] texts.")

    class Nested(Quiz):
        import_options = Options

        def build_pack(self, job):
            return {"made": {"sum": {"train": 8, "test": 1}}, "skipped": ["line 2: \x1b[2J"]}

    catalog = Catalog([Nested()])
    shown = deskwork("data", "import", "--help", catalog=catalog)[1]
    assert "--max-chars VALUE 4000 Cut [long] texts." in " ".join(shown.split())
    printed = deskwork("data", "import", "quiz", sums, "--name", "x", catalog=catalog)[1]
    assert printed.splitlines()[1:] == [
        "  made:",
        "    sum: train 8, test 1",
        "  skipped:",
        "    - line 2: \\x1b[2J",
    ]
