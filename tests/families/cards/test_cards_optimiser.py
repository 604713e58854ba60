from dataclasses import replace
from itertools import combinations
from random import Random

import pytest

from deskwork import make
from deskwork.core.errors import InvalidRequestError
from deskwork.families.cards.generate import generate
from deskwork.families.cards.interview import SHAPES, draw_pairings
from deskwork.families.cards.library.cases import consult
from deskwork.families.cards.library.loading import library_of
from deskwork.families.cards.solver.limits import Limits
from deskwork.families.cards.solver.market import Market, Portfolio
from deskwork.families.cards.solver.optimise import optimise
from deskwork.families.cards.solver.pricing import price, total
from deskwork.families.cards.solver.solution import solve
from deskwork.families.cards.terms.customer import Customer
from deskwork.families.cards.terms.knowledge import Knowledge


def brute_force(market):
    """Every portfolio is tried, and the wishes are settled by looking at them all."""
    wallets = [
        wallet
        for size in range(market.customer.max_cards + 1)
        for wallet in combinations(market.cards, size)
        if not Limits(market).broken(Portfolio(wallet))
    ]
    for wish in market.customer.wishes:
        wallets = [
            w for w in wallets if not Limits(market, (wish,)).broken(Portfolio(w))
        ] or wallets
    portfolios = [Portfolio(w, o) for w in wallets for o in (None, *market.housing_options)]
    priced = [(total(price(market, p)), p) for p in portfolios if not Limits(market).broken(p)]
    best = max(value for value, _ in priced)
    return best, {(p.ids, p.housing_name) for value, p in priced if value > best - 0.005}


def assert_exact(market):
    value, portfolios = brute_force(market)
    solution = solve(market)
    assert solution.value == pytest.approx(value)
    assert {(p.ids, p.housing_name) for p in solution.best} == portfolios
    assert len(solution.best) == len(portfolios)


@pytest.mark.parametrize("level", ["easy", "medium", "hard"])
def test_the_optimiser_agrees_with_brute_force(level):
    for seed in range(25):
        assert_exact(generate(library_of(None).knowledge, level, Random(seed), 10).market)


@pytest.mark.parametrize("name", ["easy_03", "medium_04", "hard_05"])
def test_the_optimiser_agrees_with_brute_force_on_a_whole_fixed_task(name):
    library = library_of(None)
    assert_exact(consult(library.knowledge, library.cases[name]).market)


def odd_knowledge(rng):
    """Coarse numbers make ties, and steep fees make earnings negative."""
    cards = [
        {
            "id": f"c{n}",
            "name": f"Card {n}",
            "issuer": rng.choice("AB"),
            "program": "P",
            "unlocks_transfers": rng.random() < 0.3,
            "annual_fee": rng.choice([0, 0, 100]),
            "first_year_free": rng.random() < 0.2,
            "base_rate": rng.choice([0, 1, 2]),
            "rates": {rng.choice("xyz"): {"rate": 4, "cap": rng.choice([None, 1000, 9000])}},
            "foreign_fee_percent": rng.choice([0, 6]),
            "bonus": rng.choice([None, {"points": 9000, "spend": 2000, "months": 1 + n % 3}]),
            "credits": {"gym": rng.choice([0, 100])},
            "perks": rng.choice([[], ["lounge"]]),
        }
        for n in range(6)
    ]
    return Knowledge(
        categories={"x": {}, "y": {}, "z": {"foreign": True}},
        programs={"P": {"cents": 1, "partners": {"Air": 2}}},
        issuers={"A": {"max_new_cards": 1, "bonus_once": True}, "B": {"max_cards": 2}},
        cards=cards,
        housing_options=[
            {"name": "Any", "fee_percent": rng.choice([1, 3]), "counts_toward_bonuses": True},
            {"name": "Own", "cards": ["c0", "c1"], "rate": 1, "cap": 9000, "annual_fee": 90},
        ],
    )


def test_the_optimiser_agrees_with_brute_force_on_odd_cards():
    for seed in range(60):
        rng = Random(seed)
        assert_exact(generate(odd_knowledge(rng), rng.choice(["medium", "hard"]), rng).market)


@pytest.mark.parametrize("difficulty", ["medium", "hard"])
def test_the_optimiser_agrees_with_brute_force_where_cards_affect_one_another(difficulty):
    for seed in range(20):
        rng = Random(seed)
        knowledge = library_of(None).knowledge if seed % 2 else odd_knowledge(rng)
        market = generate(knowledge, difficulty, rng, 9).market
        assert_exact(replace(market, pairings=tuple(draw_pairings(market, SHAPES[5], rng))))


def test_no_card_is_best_when_every_card_loses_money():
    knowledge = Knowledge(
        categories={"x": {}},
        issuers={"A": {}},
        cards=[{"id": "dear", "name": "Dear", "issuer": "A", "base_rate": 1, "annual_fee": 500}],
    )
    solution = solve(Market.of(knowledge, Customer(monthly_spending={"x": 100}), ["dear"]))
    assert (solution.value, solution.best) == (0, (Portfolio(()),))


def test_a_search_that_is_too_large_is_refused():
    library = library_of(None)
    with pytest.raises(InvalidRequestError, match="Shorten the offer"):
        optimise(consult(library.knowledge, library.cases["hard_04"]).solution.limits, 5)


def test_a_fixed_task_offers_the_best_cards_of_the_whole_knowledge_base():
    library = library_of(None)
    for case in library.cases.values():
        part = consult(library.knowledge, case).solution
        whole = consult(library.knowledge, case.model_copy(update={"offer": None})).solution
        assert part.best == whole.best
        assert part.value - part.baseline >= 40


def test_each_level_asks_what_it_says():
    for seed in range(15):
        easy, medium, hard = (
            make(level, seed=seed).setup.generate() for level in ("easy", "medium", "hard")
        )
        customer = easy.market.customer
        assert (customer.max_cards, customer.housing, customer.services) == (1, None, {})
        customer = medium.market.customer
        assert customer.max_cards in (2, 3)
        assert customer.housing
        assert customer.max_fees is not None
        assert hard.market.customer.held
        assert len(hard.solution.limits.wishes) < len(hard.market.customer.wishes)
        assert all(w.solution.value - w.solution.baseline >= 40 for w in (easy, medium, hard))
