"""Degenerate replies and opinions. `benchmarks/case_law_cost.py` times them at full size."""

from random import Random

import pytest
from case_law_cost import UNITS, hostile, read_opinion

from deskwork import make
from deskwork.families.case_law import CaseLaw

ODD = ("İ", "ſ", "ß", "\x00", "²", "٣", "\u2028", "K", "C٣ ", "Iſſue: ", "affİrms ")  # noqa: RUF001


def mixes(count, seed):
    rng = Random(seed)
    return ["".join(rng.choices(UNITS + ODD, k=rng.randrange(1, 40))) for _ in range(count)]


@pytest.mark.parametrize("task", [task.id for task in CaseLaw.tasks])
@pytest.mark.parametrize("count", [25, pytest.param(600, marks=pytest.mark.slow)])
def test_no_reply_breaks_the_scorer(task, count):
    right, rng = make(task, seed=0).reference_action().answer, Random(1)
    for text in mixes(count, task):
        at = rng.randrange(len(right) + 1)
        assert make(task, seed=0).step(right[:at] + text + right[at:]).observation.text


@pytest.mark.parametrize(
    ("task", "reply", "score"),
    [
        ("holding", "The answer is {}." + "\n" * 90_000 + "Done.", 0.99),
        ("entail", "{}\nEvidence: " + "“" * 90_000, 0.99),
    ],
    ids=["newlines", "quotation marks"],
)
def test_a_long_run_after_the_answer_changes_nothing(task, reply, score):
    episode = make(f"case_law/{task}", seed=0)
    assert episode.step(reply.format(episode.reference_action().answer)).reward == score


@pytest.mark.parametrize("count", [40, pytest.param(1500, marks=pytest.mark.slow)])
def test_no_opinion_breaks_the_reader(count):
    for text in (*mixes(count, "opinions"), *dict(hostile(count)).values()):
        read_opinion(text)
