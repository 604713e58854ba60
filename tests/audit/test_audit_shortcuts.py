import re
from typing import ClassVar

from deskwork import OneReply
from deskwork.audit import audit
from deskwork.core import Catalog, Task

from quiz import Levelled, Quiz, Sum, right_answer

TEAMS = {"refund": "billing", "password": "accounts", "crash": "engineering", "parcel": "post"}
COMMONEST, SIMILAR, COPYING = (
    f"learnt: {name}"
    for name in ("the commonest solution", "the solution of similar tasks", "copying from the task")
)


def shortcuts(prompts):
    def answer(item):
        return item["answer"]

    family = OneReply("t", prompts, lambda item, reply: reply == answer(item), reference=answer)
    return {
        name: score.mean for name, score in audit(family, 20, hunt=False).types[0].shortcuts.items()
    }


def tickets(teams, numbers):
    return [
        {"prompt": f"Case {n}: {word}", "answer": teams[word]} for n in numbers for word in teams
    ]


def test_a_word_that_gives_the_label_away_is_learnt():
    found = shortcuts({"train": tickets(TEAMS, range(5)), "test": tickets(TEAMS, range(5, 10))})
    assert found == {COMMONEST: 0.255, SIMILAR: 0.99, COPYING: 0.255}


def test_learners_are_scored_on_instances_that_they_were_not_fitted_on():
    moved = dict(zip(TEAMS, reversed(TEAMS.values()), strict=True))
    found = shortcuts({"train": tickets(TEAMS, range(5)), "test": tickets(moved, range(5, 10))})
    assert found[SIMILAR] == 0.01


def test_an_answer_that_stands_in_one_place_is_copied_into_its_frame():
    prompts = [{"prompt": f"Bay {n}, lot {n * n}.", "answer": f"<{n * n}>"} for n in range(200)]
    assert shortcuts(prompts)[COPYING] == 0.99


class TwoKinds(Quiz):
    def _small_sums(look, rng):
        if len(look().text) < 20:
            yield right_answer(look().text)

    tasks = (*Quiz.tasks, Task("quiz", "small", "small", "easy", "Add two small numbers."))
    shortcuts: ClassVar = {"small sums only": _small_sums}

    def generate(self, task, rng, split, data):
        low = 100 if task.name == "small" else 10**6
        terms = (rng.randrange(low, 9 * low), rng.randrange(low, 9 * low))
        return Sum(terms, str(sum(terms)))


def test_a_familys_shortcut_is_marked_where_it_applies_and_fails_nothing(deskwork):
    code, printed, _ = deskwork(
        "audit", "--episodes", 4, "--no-hunt", catalog=Catalog([TwoKinds()])
    )
    assert code == 0
    assert re.search(r"small sums only +0\.990 \* *\n", printed)
    assert "* A shortcut over 0.30" in printed


class EasyAtEveryLevel(Levelled):
    shortcuts: ClassVar = {"add": lambda look, rng: [right_answer(look().text)]}


def test_a_shortcut_fails_the_audit_only_above_the_default_level():
    report = audit(EasyAtEveryLevel(), 2, level="1-5")
    assert [scores.level for scores in report.types] == [2, 3, 4]
    (failure,) = report.failures
    assert failure.detail == 'the shortcut "add" averages 0.990 on sum (level 4)'


def test_a_level_that_a_family_lacks_is_refused(deskwork):
    code, _, complaint = deskwork("audit", "--level", 5, catalog=Catalog([Levelled()]))
    assert code != 0
    assert "quiz has no level 5. It has 2, 3, 4." in complaint
