"""Levels 4 and 5, where the facts and the terms are shown on request."""

from itertools import combinations

import pytest

from deskwork import make
from deskwork.audit import audit
from deskwork.core.errors import InvalidRequestError
from deskwork.families.cards import Cards
from deskwork.families.cards.solver.market import Portfolio
from deskwork.families.cards.solver.pricing import price, total
from deskwork.rollouts.conversation import tools_of

from support import call


def interview():
    return make("cards/hard", level=5, seed=1)


def test_a_fact_is_in_no_field_until_it_is_asked_for():
    episode = interview()
    truth, seen = episode.setup.generate().market.customer, episode.observation.customer
    assert (seen.monthly_spending, seen.housing, seen.held) == ({}, None, ())
    assert (seen.wishes, seen.unasked) == (truth.wishes, ["spending", "habits", "history"])
    after = episode.step(call("ask_customer", topic="History")).observation
    assert f"My credit score is {truth.credit_score}." in after.text
    assert (after.customer.held, after.customer.monthly_spending) == (truth.held, {})
    assert (after.customer.unasked, after.score) == (["spending", "habits"], 0.01)


@pytest.mark.parametrize(
    "spell", [lambda c: c.issuer, lambda c: c.issuer.split()[0].upper(), lambda c: c.name]
)
def test_looking_up_an_issuer_shows_its_cards_and_no_others(spell):
    episode = interview()
    assert "Earns 1" not in episode.observation.model_dump_json()
    card = episode.observation.cards[0]
    seen = episode.step(call("look_up_issuer", issuer=spell(card))).observation
    assert all(bool(each.text) == (each.issuer == card.issuer) for each in seen.cards)
    assert all(each.text in seen.text for each in seen.cards)
    assert list(seen.issuers) == [card.issuer]
    assert seen.issuers[card.issuer] in seen.text


@pytest.mark.parametrize(
    ("level", "action", "words"),
    [
        (5, call("search_cards", query="dining"), "It has ask_customer, look_up_issuer and"),
        (4, call("get_card", card="Corvane Hop"), "This level has no get_card"),
        (3, call("ask_customer", topic="spending"), "It has search_cards, get_card and"),
        (5, call("ask_customer", topic="pets"), "'spending', 'habits' or 'history'"),
        (5, call("look_up_issuer", issuer="Acme"), "Unknown issuer 'Acme'"),
    ],
)
def test_a_mistake_is_named_and_costs_a_step(level, action, words):
    result = make("cards/easy", level=level, seed=0).step(action)
    assert words in result.observation.error
    assert (result.done, result.observation.step_count) == (False, 1)


def test_a_model_is_offered_the_tools_of_its_level_and_several_steps():
    setup = interview().setup
    names = [tool["function"]["name"] for tool in tools_of(setup.family, setup.task)]
    assert names == ["ask_customer", "look_up_issuer", "submit_recommendation"]
    assert not setup.task.one_reply


@pytest.mark.parametrize(("level", "margin"), [(4, 0.10), (5, 0.02)])
def test_marks_fall_evenly_with_the_value_to_none_at_the_margin(level, margin):
    partly_right = 0
    for seed in range(8):
        world = make("cards/easy", level=level, seed=seed).setup.generate()
        best = world.solution.best[0].cards
        unused = [card for card in world.market.cards if card not in best]
        others = [
            Portfolio((*kept, c)) for kept in combinations(best, len(best) - 1) for c in unused
        ]
        for other in sorted(others, key=lambda each: -total(price(world.market, each)))[:6]:
            value = total(price(world.market, other))
            share = max(0, 1 - (1 - value / world.solution.value) / margin)
            share *= not world.solution.limits.broken(other)
            answer = {"cards": sorted(other.ids), "expected_value": value}
            seen = make("cards/easy", level=level, seed=seed).step(answer).observation
            assert sum(layer.value for layer in seen.layers) == pytest.approx(share, abs=1e-3)
            partly_right += 0 < share < 0.99
    assert partly_right


@pytest.mark.parametrize(("error", "accuracy"), [(0.009, 1), (0.015, 0.5), (-0.021, 0)])
def test_the_claim_must_be_close_at_level_5(error, accuracy):
    episode = interview()
    solution = episode.setup.generate().solution
    best, claim = solution.best[0], solution.value * (1 + error)
    answer = {"cards": list(best.ids), "housing_option": best.housing_name, "expected_value": claim}
    layer = episode.step(answer).observation.layers[0]
    assert layer.value / layer.max == pytest.approx(accuracy, abs=1e-3)


def test_a_fixed_task_has_no_interview():
    with pytest.raises(InvalidRequestError, match="has 3"):
        make("hard_01", level=5)


@pytest.mark.slow
def test_the_audit_passes_at_levels_4_and_5():
    assert audit(Cards(), episodes=12, level="4-5").passed
