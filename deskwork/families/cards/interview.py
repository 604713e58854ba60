"""Levels 4 and 5: a few issuers whose cards affect one another, and a customer to be asked."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from random import Random

from deskwork.core.errors import InvalidRequestError
from deskwork.core.task import Difficulty
from deskwork.families.cards.generate import draw_market, some
from deskwork.families.cards.solver.limits import Limits
from deskwork.families.cards.solver.market import Market
from deskwork.families.cards.solver.optimise import optimise
from deskwork.families.cards.solver.pricing import MONTHS
from deskwork.families.cards.solver.solution import Solution
from deskwork.families.cards.terms.knowledge import Card, Knowledge
from deskwork.families.cards.terms.pairing import Pairing
from deskwork.families.cards.world import MARGINS, Consultation

_MOST_WALLETS = 500
_ISSUERS = {4: 4, 5: 5}
_CARDS_AN_ISSUER = {4: 3, 5: 4}
_RAISED_RATES = {4: 6, 5: 44}
_LOST_BONUSES = {4: 2, 5: 10}
_LEAST_YEARLY = 1500
_USUAL_PERCENT = 3
_RAISE_DOLLARS = (80, 180)
_MOST_CARDS: dict[tuple[int, Difficulty], int] = {
    (4, "easy"): 2,
    (4, "medium"): 3,
    (4, "hard"): 3,
    (5, "easy"): 4,
    (5, "medium"): 4,
    (5, "hard"): 5,
}


def generate_interview(
    knowledge: Knowledge, difficulty: Difficulty, level: int, rng: Random
) -> Consultation:
    while True:
        limits = Limits.of(_market(knowledge, difficulty, level, rng))
        # A few draws in a hundred are slow to solve, and drawing again is quicker.
        with suppress(InvalidRequestError):
            optimum = optimise(limits, _MOST_WALLETS)
            baseline = optimum.value - MARGINS[level] * abs(optimum.value)
            solution = Solution(limits, optimum.portfolios, optimum.value, baseline)
            return Consultation(limits.market, solution, level)


def _market(knowledge: Knowledge, difficulty: Difficulty, level: int, rng: Random) -> Market:
    offer = []
    for issuer in rng.sample(list(knowledge.issuers), _ISSUERS[level]):
        cards = [card for card in knowledge.cards if card.issuer == issuer]
        offer += some(rng, cards, _CARDS_AN_ISSUER[level])
    market, most = draw_market(knowledge, offer, difficulty, rng), _MOST_CARDS[level, difficulty]
    room = {"max_cards": most, "max_new_cards": most - 1 if market.customer.held else None}
    return replace(
        market,
        customer=market.customer.model_copy(update=room),
        pairings=tuple(draw_pairings(market, level, rng)),
    )


def draw_pairings(market: Market, level: int, rng: Random) -> Iterator[Pairing]:
    """Raised rates are worth about the same, so that no pair stands out as the answer."""
    yearly = {name: MONTHS * spent for name, spent in market.customer.monthly_spending.items()}
    large = [name for name in yearly if yearly[name] >= _LEAST_YEARLY]
    # A rate is raised only from the base rate, which the optimiser's bound relies on.
    places = [(card, name) for card in market.cards for name in large if name not in card.rates]
    for card, category in some(rng, places, _RAISED_RATES[level]):
        percent = _USUAL_PERCENT + 100 * rng.uniform(*_RAISE_DOLLARS) / yearly[category]
        cents = market.knowledge.programs[card.program].cents if card.program else 1
        rate = max(round(2 * percent / cents) / 2, card.base_rate + 1)
        yield Pairing(card, _another(card, market.cards, rng), category, rate)
    for card in some(rng, [card for card in market.cards if card.bonus], _LOST_BONUSES[level]):
        yield Pairing(card, _another(card, market.cards, rng))


def _another(card: Card, cards: Sequence[Card], rng: Random) -> Card:
    return rng.choice([other for other in cards if other is not card])
