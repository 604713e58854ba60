"""Levels 4 and 5: a few issuers whose cards affect one another, and a customer to be asked."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from random import Random

from deskwork.core.errors import InvalidRequestError
from deskwork.core.task import Difficulty
from deskwork.families.cards.generate import draw_market, some
from deskwork.families.cards.solver.limits import Limits
from deskwork.families.cards.solver.market import Market
from deskwork.families.cards.solver.optimise import optimise
from deskwork.families.cards.solver.pricing import MONTHS, point_values
from deskwork.families.cards.solver.solution import Solution
from deskwork.families.cards.terms.knowledge import Knowledge
from deskwork.families.cards.terms.pairing import Pairing
from deskwork.families.cards.world import MARGINS, Consultation

_MOST_WALLETS = 400
# A raised rate beats a usual category rate by this much a year.
_USUAL_RETURN, _RAISE_DOLLARS = 0.03, (120, 200)


@dataclass(frozen=True)
class Shape:
    issuers: int
    cards_of_each: int
    categories: int
    raised_rates: int
    lost_bonuses: int
    most_cards: int


SHAPES = {
    4: Shape(4, 3, 5, 8, 2, 3),
    5: Shape(5, 4, 8, 38, 10, 5),
}


def generate_interview(
    knowledge: Knowledge, difficulty: Difficulty, level: int, rng: Random
) -> Consultation:
    shape = SHAPES[level]
    while True:
        limits = Limits.of(_market(knowledge, difficulty, shape, rng))
        try:
            optimum = optimise(limits, _MOST_WALLETS)
        except InvalidRequestError:
            # A draw that is slow to solve gives way to one with fewer cards, which is quick.
            shape = replace(shape, cards_of_each=3, raised_rates=shape.raised_rates * 3 // 4)
            continue
        # A customer whom nearly every issuer declines leaves nothing to choose.
        if len(optimum.portfolios[0].cards) >= shape.most_cards - 1:
            baseline = optimum.value - MARGINS[level] * abs(optimum.value)
            solution = Solution(limits, optimum.portfolios, optimum.value, baseline)
            return Consultation(limits.market, solution, level)


def _market(knowledge: Knowledge, difficulty: Difficulty, shape: Shape, rng: Random) -> Market:
    offer = []
    for issuer in some(rng, list(knowledge.issuers), shape.issuers):
        offer += some(rng, [c for c in knowledge.cards if c.issuer == issuer], shape.cards_of_each)
    market, most = draw_market(knowledge, offer, difficulty, rng), shape.most_cards
    # No category is much larger than the rest, so that none decides the choice alone.
    bought = some(rng, list(knowledge.categories), shape.categories)
    spending = {
        name: rng.randrange(200, 700, 10) for name in knowledge.categories if name in bought
    }
    facts = {
        "monthly_spending": spending,
        "max_cards": most,
        "max_new_cards": most - 1 if market.customer.held else None,
    }
    market = replace(market, customer=market.customer.model_copy(update=facts))
    return replace(market, pairings=tuple(draw_pairings(market, shape, rng)))


def draw_pairings(market: Market, shape: Shape, rng: Random) -> Iterator[Pairing]:
    """Raised rates are worth about the same, one a pair, so that no pair stands out."""
    spending = market.customer.monthly_spending
    pairs = some(rng, list(combinations(market.cards, 2)), shape.raised_rates + shape.lost_bonuses)
    # A rate is raised only from the base rate, which the optimiser's bound relies on.
    plain = {card.id: [c for c in spending if c not in card.rates] for card in market.cards}
    point_value = point_values(market, market.cards)
    for number, pair in enumerate(pairs):
        card, other = rng.sample(pair, 2)
        if number < shape.lost_bonuses and card.bonus:
            yield Pairing(card, other)
        elif left := plain[card.id]:
            category = left.pop(rng.randrange(len(left)))
            extra = rng.uniform(*_RAISE_DOLLARS) / (MONTHS * spending[category])
            rate = round(2 * (_USUAL_RETURN + extra) / point_value[card.program]) / 2
            yield Pairing(card, other, category, max(rate, card.base_rate + 1))
