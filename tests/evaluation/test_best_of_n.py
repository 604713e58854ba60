import json
from collections import Counter

import pytest

from deskwork.cli.best_of_n import best_of_n
from deskwork.cli.output import run_alone
from deskwork.evaluation.best_of_n import advantages

from endpoint import question, scripted, solving
from quiz import CATALOG, right_answer


@pytest.fixture
def model():
    """Right once in four tries, and always once it has seen an example."""
    tries = Counter()

    def learner(request):
        tries[question(request)] += 1
        lucky = tries[question(request)] % 4 == 0
        return solving(request) if lucky or len(request["messages"]) > 2 else "0"

    with scripted(learner) as endpoint:
        yield endpoint


@pytest.fixture
def search(model, capsys, tmp_path):
    def command(*words, episodes=3):
        flags = ("--task", "sum", "--episodes", episodes, "--out", tmp_path / "run", "--json")
        with pytest.raises(SystemExit) as ended:
            run_alone(best_of_n, args=list(map(str, (*model.flags, *flags, *words))), obj=CATALOG)
        printed, complaint = capsys.readouterr()
        return ended.value.code, json.loads(printed or "null"), complaint

    return command


def test_the_single_pass_stands_beside_the_best(search, model, deskwork, tmp_path):
    code, summary, _ = search()
    assert [r["temperature"] for r in model.requests] == [0.8] * 12 + [0.6] * 12 + [0.4] * 12
    assert (code, summary["single_pass"]["mean"], summary["best"]["mean"]) == (0, 0.255, 0.99)
    assert [each["mean"]["mean"] for each in summary["iterations"]] == [0.255, 0.99, 0.99]
    first = summary["iterations"][0]["groups"][0]
    assert sorted(first["advantages"]) == [-0.5774, -0.5774, -0.5774, 1.7321]
    assert deskwork("replay", tmp_path / "run")[1] == "36 of 36 episodes replay exactly.\n"


def test_examples_are_right_answers_to_other_instances(search, model):
    search()
    for request in model.requests[12:]:
        turns = [message["content"] for message in request["messages"][1:-1]]
        assert (len(turns), question(request) in turns) == (4, False)
        assert turns[1::2] == [right_answer(asked) for asked in turns[::2]]


@pytest.mark.parametrize(("words", "episodes"), [(("--no-few-shot",), 3), ((), 1)])
def test_there_is_no_example_when_turned_off_or_alone(search, model, words, episodes):
    search(*words, episodes=episodes)
    assert {len(request["messages"]) for request in model.requests} == {2}


def test_a_wrong_answer_is_no_example_though_it_is_the_best(search, model):
    model.answer = lambda request: "0"
    search("--samples", 2, "--iterations", 2)
    assert [len(request["messages"]) for request in model.requests] == [2] * 12


def test_a_failed_sample_has_no_score_and_is_retried_alone(search, model):
    model.answer = lambda request: 400 if len(model.requests) == 1 else solving(request)
    code, summary, _ = search("--concurrency", 1)
    assert (code, summary["single_pass"]["mean"]) == (1, 0.99)
    assert summary["iterations"][0]["groups"][0]["scores"] == [None, 0.99, 0.99, 0.99]
    assert (search()[0], len(model.requests)) == (0, 37)
    assert "samples was 4" in search("--samples", 5)[2]


def test_a_group_with_no_spread_has_no_advantage():
    assert advantages([0.3, 0.3, None]) == [0, 0, None]
