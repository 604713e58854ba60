"""`deskwork profile`, and what `train` and `export` do with its learnable instances."""

import json
from collections import Counter
from xml.etree import ElementTree

import pytest

from deskwork.core import Catalog
from deskwork.core.errors import InvalidRequestError
from deskwork.evaluation.learnable import read_instances
from deskwork.launcher import Launcher, home_packs

from endpoint import lines_of, question, scripted, solving
from quiz import Levelled
from support import ROOT

CATALOG = Catalog([Levelled()])
LAUNCHER = Launcher(CATALOG, home_packs())


def by_level():
    """Always right with two terms, every other time with three, and never with four."""
    asked = Counter()

    def answer(request):
        asked[text := question(request)] += 1
        right = {1: True, 2: asked[text] % 2, 3: False}[text.count("+")]
        return solving(request) if right else "0"

    return answer


@pytest.fixture
def profile(deskwork, tmp_path):
    def command(*words, answer=None):
        with scripted(answer or by_level()) as model:
            flags = (*model.flags, "--episodes", 3, "--out", tmp_path / "profile", *words)
            return *deskwork("profile", *flags, catalog=CATALOG), model.requests

    return command


def test_it_names_the_level_with_spread(profile, tmp_path):
    code, printed, _, requests = profile("--json")
    task = json.loads(printed)["tasks"]["quiz/sum"]
    assert (code, task["train_at"], len(requests), requests[0]["temperature"]) == (0, 3, 36, 1)
    assert {
        level: (each["mean"], each["pass_at_k"], each["with_spread"])
        for level, each in task["levels"].items()
    } == {"2": (0.99, 1, 0), "3": (0.5, 1, 1), "4": (0.01, 0, 0)}
    assert len(ElementTree.parse(tmp_path / "profile/profile.svg").findall("{*}polyline")) == 3
    _, printed, _, requests = profile()
    assert ("quiz/sum: train at level 3." in printed, requests) == (True, [])


@pytest.mark.parametrize(("level", "advice"), [(2, "has mastered"), (4, "Start with SFT")])
def test_with_no_spread_it_says_what_to_do(profile, tmp_path, level, advice):
    assert advice in profile("--level", level)[1]
    with pytest.raises(InvalidRequestError, match="lists no learnable instance"):
        read_instances(tmp_path / "profile", LAUNCHER)


def test_a_dead_endpoint_is_no_finding(profile):
    code, printed, complaint, _ = profile(answer=lambda request: 401)
    assert (code, printed, "failed" in complaint) == (1, "", True)


def test_exports_take_the_learnable_instances(profile, deskwork, tmp_path):
    profile("--seed", 7)
    listed = ("--instances", tmp_path / "profile")
    assert deskwork("export", "sft", *listed, "--out", tmp_path / "sft", catalog=CATALOG)[0] == 0
    grpo = ("export", "grpo", "--mock", *listed, "--out", tmp_path / "grpo")
    assert deskwork(*grpo, catalog=CATALOG)[0] == 0
    groups = json.loads((tmp_path / "grpo/train.json").read_text())["samples"]
    for rows in (lines_of(tmp_path / "sft/train.jsonl"), groups):
        assert [(row["level"], row["seed"]) for row in rows] == [(3, 7), (3, 8), (3, 9)]
    assert "of those tasks and levels" in deskwork(*grpo, "--level", 2, catalog=CATALOG)[2]


def test_a_stored_list_opens():
    listed = read_instances(ROOT / "tests/formats/learnable-1.json", LAUNCHER)
    assert [(each.label, each.seed) for each in listed] == [("quiz/sum (level 2)", 4)]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (('"train"', '"test"'), "would spoil its score"),
        (('"format": 1', '"format": 9'), "Upgrade Deskwork"),
        (('"instances"', '"rows"'), "is not the learnable.json"),
    ],
)
def test_an_unusable_list_is_refused_with_the_cause(tmp_path, change, cause):
    stored = (ROOT / "tests/formats/learnable-1.json").read_text()
    (tmp_path / "learnable.json").write_text(stored.replace(*change))
    with pytest.raises(InvalidRequestError, match=cause):
        read_instances(tmp_path, LAUNCHER)
