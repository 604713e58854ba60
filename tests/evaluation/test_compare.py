import json

import pytest

from deskwork.core import Catalog
from deskwork.evaluation.summary import Mean

from endpoint import scripted, solving
from quiz import CATALOG, Levelled, Quiz


@pytest.fixture
def play(deskwork, tmp_path):
    """Writes a run in which the model is right at each call whose mark is 1."""

    def run(name, marks, *words, catalog=CATALOG):
        rights = iter(marks)
        with scripted(lambda request: solving(request) if next(rights) == "1" else "0") as model:
            flags = ("--task", "sum", "--episodes", len(marks), "--concurrency", 1, *words)
            out = ("--out", tmp_path / name, "--no-scale")
            assert deskwork("eval", *model.flags, *flags, *out, catalog=catalog)[0] == 0
        return tmp_path / name

    return run


def test_instances_are_paired_and_those_that_got_worse_are_listed(deskwork, play):
    a, b = play("a", "00011"), play("b", "1110")
    found = json.loads(deskwork("compare", a, b, "--json")[1])
    assert (found["overall"]["difference"], found["overall"]["instances"]) == (0.49, 4)
    assert found["overall"]["low"] < 0 < found["overall"]["high"]
    assert (found["only_a"], found["only_b"]) == (1, 0)
    assert found["worse"] == [
        {"task": "quiz/sum", "seed": 3, "a": 0.99, "b": 0.01, "cause": "lost most on right"}
    ]
    printed = deskwork("compare", a, b)[1]
    assert "no clear difference" in printed
    assert "1 of 4 instances got worse" in printed


def test_repeats_are_averaged_and_levels_stay_apart(deskwork, play):
    levelled = Catalog([Levelled()])
    words = ("--level", "2-3", "--episodes", 1)
    a = play("a", "1000", *words, "--repeats", 2, catalog=levelled)
    b = play("b", "11", *words, catalog=levelled)
    tasks = json.loads(deskwork("compare", a, b, "--json", catalog=levelled)[1])["tasks"]
    assert {name: each["difference"] for name, each in tasks.items()} == {
        "quiz/sum (level 2)": 0.49,
        "quiz/sum": 0.98,
    }


def test_a_clear_gain_and_a_clear_loss_are_named(deskwork, play):
    a, b = play("a", "0" * 8), play("b", "1" * 8)
    assert "B is better" in deskwork("compare", a, b)[1]
    assert "B is worse" in deskwork("compare", b, a)[1]
    same = json.loads(deskwork("compare", a, a, "--json")[1])["overall"]
    assert same["low"] == -same["high"] < same["difference"] == 0


def test_runs_that_share_nothing_say_what_each_holds(deskwork, play, tmp_path):
    a, b = play("a", "11"), play("b", "11", "--split", "train")
    code, _, complaint = deskwork("compare", a, b)
    assert code == 1
    assert (
        "A has quiz/sum on the test split, seeds 0 to 1; B has quiz/sum on the train" in complaint
    )
    assert "no evaluation run at" in deskwork("compare", a, tmp_path / "none")[2]


def test_another_version_of_a_task_is_not_taken_for_another_model(deskwork, play):
    class Changed(Quiz):
        version = 2

    later = Catalog([Changed()])
    code, _, complaint = deskwork(
        "compare", play("a", "00"), play("b", "11", catalog=later), catalog=later
    )
    assert (code, "was at version 1, and is now at 2" in complaint) == (1, True)


@pytest.mark.parametrize("score", [0.01, 0.5, 0.99, 0, 7])
def test_a_sample_that_is_all_alike_still_has_an_interval(score):
    few, many = Mean.of([score] * 3), Mean.of([score] * 300)
    assert few.low <= many.low <= score <= many.high <= few.high
    assert 0 < many.high - many.low < (few.high - few.low) / 10
