"""Levels 1 and 2, which ask for a name."""

import re
from collections import Counter
from random import Random
from statistics import fmean

import pytest

from deskwork import make
from deskwork.audit import audit
from deskwork.families.cards import Cards
from deskwork.rollouts.loop import play_now
from deskwork.rollouts.policies import blind

JOBS = ["cards/easy", "cards/medium", "cards/hard"]


def amount(pattern, text):
    found = re.search(pattern, text)
    return int(found[1].replace(",", "")) if found else 0


def ranked_from_the_text(text):
    """The cards that the customer can get, the best first."""
    spending = re.findall(r"\$([\d,]+) a year on (\w+)", text)
    values = {
        name: sum(int(d.replace(",", "")) * amount(rf"(\d)% on {c}", terms) for d, c in spending)
        - 100 * amount(r"fee of \$(\d+)", terms)
        for terms, name in re.findall(r"(?m)^- (.+): (\w+)$", text)
        if amount(r"score of (\d+)", terms) <= amount(r"score is (\d+)", text)
    }
    return sorted(values, key=values.get, reverse=True)


@pytest.mark.parametrize("level", [1, 2])
@pytest.mark.parametrize("task", JOBS)
def test_the_text_names_one_best_card_and_no_other_earns_anything(task, level):
    for seed in range(5):
        text = make(task, level=level, seed=seed).observation.text
        results = [make(task, level=level, seed=seed).step(n) for n in ranked_from_the_text(text)]
        assert [result.reward for result in results] == [0.99] + [0.01] * (len(results) - 1)
        assert all(result.done for result in results)
        assert len(text) < 1200


def test_the_best_card_stands_in_any_place():
    places = Counter()
    for seed in range(100):
        text = make("cards/easy", level=1, seed=seed).observation.text
        places[re.findall(r": (\w+)\n", text).index(ranked_from_the_text(text)[0])] += 1
    assert len(places) == 5
    assert max(places.values()) <= 30


@pytest.mark.parametrize(
    ("reply", "reward"),
    [
        ("Rose", 0.99),
        (" **rose**.\n", 0.99),
        ("<think>Magic?</think>Rose", 0.99),
        ('{"tool": "choose_card", "args": {"card": "Rose"}}', 0.99),
        ("The Rose card pays you the most.", 0.99),
        ("Magic pays 4% and Rose 7%, so the answer is Rose.", 0.99),
        ("- 7% on games: Rose", 0.99),
        ("Rose, not Magic", 0.99),
        ("Rose. No, wait: Magic.", 0.01),
        ("\\boxed{Rose}", 0.99),
        ('{"card": "Rose"}', 0.99),
        ('{"cards": ["Rose"', 0.01),
        ("Maybe Rose", 0.01),
        ("Rose\nMagic\nWest\nSky\nMoon", 0.01),
        ("Rose or Magic", 0.01),
        ("Not Rose", 0.01),
        ("Magic Rose West Sky Moon", 0.01),
        ('{"cards": ["Rose", "Magic"], "expected_value": 0}', 0.01),
        ('{"tool": "get_card", "args": {"card": "Rose"}}', 0.01),
        ("", 0.01),
    ],
)
def test_one_reply_ends_the_episode_and_only_a_choice_is_paid(reply, reward):
    result = make("cards/easy", level=1, seed=3).step(reply)
    assert (result.reward, result.done) == (reward, True)


def test_a_name_alone_is_no_answer_at_level_3():
    result = make("easy_01").step({"action_type": "choose_card", "card": "Kestrelby Harvest"})
    assert (result.reward, result.done) == (0.01, False)
    assert "A name is not enough" in result.observation.error


@pytest.mark.slow
@pytest.mark.parametrize(("task", "level"), [("cards/medium", 1), ("cards/easy", 2)])
def test_the_highest_rate_does_not_pay_where_the_customer_must_be_read(task, level):
    shortcut = Cards.shortcuts["the highest rate of all"]
    episodes = (make(task, level=level, seed=seed) for seed in range(300))
    assert fmean(play_now(blind(shortcut, Random(0)), each).score for each in episodes) < 0.30


@pytest.mark.slow
def test_the_audit_passes_at_levels_1_and_2():
    assert audit(Cards(), episodes=60, level="1-2").passed
