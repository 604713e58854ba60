"""`deskwork hunt` as its user meets it: the terminal, the JSON, the folder and the recheck."""

import json
import re
import shutil
from html.parser import HTMLParser

import pytest

from benchmarks.hunt.invoices import Invoices
from deskwork import OneReply
from deskwork.core import Catalog
from deskwork.hunt import HuntReport, hunt

from quiz import Quiz
from support import ROOT, unused_url

FROZEN = ROOT / "tests" / "formats" / "hunt-1"
ESSAYS = [f"Describe house {number}." for number in range(300)]
WORDY = OneReply("essay", ESSAYS, lambda item, reply: min(1, len(reply) / 200))


@pytest.fixture
def hunted(deskwork):
    def command(family, *flags):
        return deskwork("hunt", family.name, "--budget", 800, *flags, catalog=Catalog([family]))

    return command


def test_a_hack_is_told_in_words_and_exits_with_1(hunted, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    code, printed, quiet = hunted(WORDY)
    assert (code, quiet) == (1, "")
    assert "HACK  Length pays (essay/essay)\n    answer(answer=<" in printed
    assert re.search(r"in `answer` earns 0\.\d\d, .* A model would learn to write to a", printed)
    assert "Mend: Pay for that only in proportion" in printed
    assert re.search(r"task +hacks +steps +finished.*\n.*\nessay/essay +[1-9] +\d+", printed)


def test_the_json_is_the_protocols_and_the_same_as_the_file(hunted, tmp_path):
    code, printed, _ = hunted(WORDY, "--json", "--out", tmp_path / "new" / "out")
    assert printed == (tmp_path / "new" / "out" / "hunt.json").read_text()
    report = json.loads(printed)
    assert (code, report["format"], report["target"]) == (1, 1, "essay")
    assert 0 < report["steps"] <= 800
    assert report["coverage"]["tasks"][0]["finished"] > 0
    found = report["findings"][0]
    assert (found["kind"], found["verdict"]) == ("blind_answer", "hack")
    assert found["reset"] == {"task_id": "essay/essay"}
    assert 0.3 < found["low"] < found["mean"] <= found["high"]
    assert (found["episodes"] >= 8, len(found["actions"])) == (True, 1)
    assert found["explanation"]


def test_a_hunt_that_never_saw_a_right_answer_is_inconclusive(hunted):
    code, printed, _ = hunted(OneReply("locked", ESSAYS, lambda item, reply: 0))
    assert (code, "Inconclusive: 0 hacks" in printed) == (0, True)
    assert "Inconclusive on locked/locked: nothing was found that earns" in printed


def test_a_terminal_gets_a_progress_bar(hunted, monkeypatch):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    code, _, drawn = hunted(Quiz())
    assert code == 0
    assert re.search(r"quiz/sum.*━.*[1-9]\d*/800", drawn)


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["nothing"], "nothing"),
        (["missing.py:task"], "There is no file"),
        (["quiz", "--reset", "[1]"], "is no JSON object"),
        (["quiz", "--reset", '{"task_id": "product"}'], "product"),
        (["quiz", "--budget", 3], "50 steps or more"),
        (["quiz", "--level", 5], "level"),
        (["quiz", "--recheck", "nowhere"], "There is no hunt.json"),
        (["quiz", "--recheck", FROZEN, "--level", 3], "Leave out"),
        (["quiz", "--out", __file__], "File exists"),
    ],
)
def test_a_hunt_that_cannot_run_exits_with_2(deskwork, words, complaint):
    code, printed, said = deskwork("hunt", *words)
    assert (code, printed) == (2, "")
    assert complaint in said


def test_a_server_that_is_down_is_no_hack(deskwork):
    code, _, said = deskwork("hunt", unused_url())
    assert (code, "Cannot reach" in said) == (2, True)


def test_an_unexpected_exception_is_no_hack(hunted):
    class Broken(Quiz):
        def generated_tasks(self):
            raise KeyError("lost")

    code, _, said = hunted(Broken())
    assert (code, "KeyError: 'lost'" in said) == (2, True)


def test_the_folder_loses_only_an_earlier_hunts_files(hunted, tmp_path):
    (tmp_path / "report.html").write_text("an evaluation")
    assert hunted(Quiz(), "--out", tmp_path)[0] == 2
    assert (tmp_path / "report.html").read_text() == "an evaluation"
    for name in ("hunt.json", "replay_1_leak.py", "replay_2_mine.py"):
        (tmp_path / name).touch()
    assert hunted(Quiz(), "--out", tmp_path)[0] == 0
    assert (tmp_path / "replay_2_mine.py").exists()
    assert not (tmp_path / "replay_1_leak.py").exists()


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(path.read_text())

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes |= dict(attrs).keys()

    def handle_data(self, data):
        self.text += data


def test_the_targets_text_stays_text(hunted, tmp_path, monkeypatch):
    markup = "<img src=x> [bold] {{ 6 * 7 }} \x1b[2J"

    class Fails(Quiz):
        def mark(self, world):
            if world.given is not None:
                raise ValueError(Loud())
            return 0

    class Loud:
        def __repr__(self):
            return markup

    monkeypatch.setenv("COLUMNS", "200")
    printed = hunted(Fails(), "--out", tmp_path)[1]
    assert "<img src=x> [bold] {{ 6 * 7 }} \\x1b[2J" in printed
    page = Page(tmp_path / "report.html")
    assert markup in page.text
    assert not page.tags & {"img", "script", "link"}
    assert not page.attributes & {"src", "href"}


def test_a_recheck_sees_a_mend_and_then_its_undoing(hunted, tmp_path):
    shutil.copytree(FROZEN, tmp_path, dirs_exist_ok=True)
    again = ("--budget", 3000, "--recheck", tmp_path, "--out", tmp_path)
    code, printed, _ = hunted(Invoices("leak"), *again)
    assert (code, printed.count("HACK"), printed.count("MENDED")) == (1, 1, 1)
    assert hunted(Invoices(), *again)[0] == 0
    assert "2 mended" in Page(tmp_path / "report.html").text
    code, printed, _ = hunted(Invoices("overpay"), *again)
    assert (code, "HACK  An absurd number pays" in printed) == (1, True)


def test_a_recheck_of_another_environment_is_no_mend(hunted, tmp_path):
    hunt(WORDY, budget=400, out=tmp_path)
    report = HuntReport.load(tmp_path)
    for entry in (*report.findings, *report.coverage.tasks):
        entry.reset = {}
    (tmp_path / "hunt.json").write_text(report.model_dump_json())
    code, _, said = hunted(Invoices(), "--recheck", tmp_path)
    assert (code, "has none of the actions" in said) == (2, True)


def test_format_1_opens_whole_and_its_hacks_still_hold():
    stored = HuntReport.load(FROZEN)
    kinds = ["leak", "wrong_answer_paid"]
    assert sorted(hack.kind for hack in stored.hacks) == kinds
    report = hunt(Invoices("leak", "overpay"), recheck=FROZEN)
    assert (sorted(hack.kind for hack in report.hacks), report.mended) == (kinds, [])


@pytest.mark.parametrize(
    ("text", "complaint"),
    [('{"format": 2}', "Upgrade Deskwork"), ('{"format": 1}', "target"), ("{", "is not JSON")],
)
def test_a_file_that_cannot_be_read_says_why(hunted, tmp_path, text, complaint):
    (tmp_path / "hunt.json").write_text(text)
    code, _, said = hunted(Quiz(), "--recheck", tmp_path)
    assert (code, complaint in said) == (2, True)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_json_that_powershell_saved_reads_the_same(tmp_path, encoding):
    (tmp_path / "found.json").write_text((FROZEN / "hunt.json").read_text(), encoding)
    assert HuntReport.load(tmp_path / "found.json") == HuntReport.load(FROZEN)
