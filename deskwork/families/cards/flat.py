"""Levels 1 and 2: a few invented cash-back cards, of which the customer wants one."""

from dataclasses import dataclass
from random import Random

from deskwork.core.task import Difficulty
from deskwork.families.cards.solver.limits import Limits
from deskwork.families.cards.solver.market import Market, Portfolio
from deskwork.families.cards.solver.pricing import best_value
from deskwork.families.cards.solver.solution import Solution
from deskwork.families.cards.terms.customer import Customer
from deskwork.families.cards.terms.knowledge import Card, Category, Issuer, Knowledge, Rate
from deskwork.families.cards.terms.names import NAMES
from deskwork.families.cards.world import Consultation

_CARDS = 5
"""That the customer can get. Where credit scores count, one more is listed."""
_ISSUER = "The bank"
_CATEGORIES = (
    *("books", "clothes", "dining", "flights", "fuel", "games"),
    *("groceries", "hotels", "medicine", "music", "tools", "trains"),
)
_NARROWEST_DOLLARS = 10
_SCORE_DECIDES = 0.4


@dataclass(frozen=True)
class _Shape:
    listed: int
    """The categories in which every card has a rate."""
    bought: int
    fees: bool = False
    credit_scores: bool = False

    @property
    def leading_rates(self) -> tuple[int, int]:
        """Where several leaders compete, a much higher rate would win without any sum."""
        return (5, 9) if self.bought == 1 else (6, 7)


# Few of the listed categories are bought, so that the highest rate of all is seldom the answer.
_SHAPES: dict[tuple[int, Difficulty], _Shape] = {
    (1, "easy"): _Shape(1, 1),
    (1, "medium"): _Shape(4, 1),
    (1, "hard"): _Shape(4, 1, credit_scores=True),
    (2, "easy"): _Shape(5, 2),
    (2, "medium"): _Shape(5, 2, fees=True),
    (2, "hard"): _Shape(6, 2, fees=True, credit_scores=True),
}


def generate_flat(difficulty: Difficulty, level: int, rng: Random) -> Consultation:
    """The best card's place among the fees is drawn first, so that cheap cards are no safer."""
    shape, place = _SHAPES[level, difficulty], rng.randrange(_CARDS)
    score_decides = shape.credit_scores and rng.random() < _SCORE_DECIDES
    while True:
        market = _market(shape, rng)
        limits = Limits(market)
        values = {card.id: best_value(market, (card,)) for card in market.cards}
        allowed = [card for card in market.cards if limits.allow((card,))]
        best, second, *_ = sorted(allowed, key=lambda card: -values[card.id])
        if (
            values[best.id] - values[second.id] >= _NARROWEST_DOLLARS
            and best is sorted(allowed, key=lambda card: card.annual_fee)[place]
            and (values[best.id] < max(values.values())) == score_decides
        ):
            solution = Solution(limits, (Portfolio((best,)),), values[best.id], values[second.id])
            return Consultation(market, solution, level)


def _market(shape: _Shape, rng: Random) -> Market:
    count = _CARDS + 1 if shape.credit_scores else _CARDS
    categories = rng.sample(_CATEGORIES, shape.listed)
    # Each category has one card that pays clearly the most on it, and no card leads in two.
    leaders = dict(zip(categories, rng.sample(range(count), shape.listed), strict=True))
    fees = rng.sample(range(0, 100, 10), count) if shape.fees else [0] * count
    scores = rng.sample(range(600, 800, 20), count) if shape.credit_scores else [0] * count
    cards = tuple(
        Card(
            id=name.lower(),
            name=name,
            issuer=_ISSUER,
            annual_fee=fees[place],
            base_rate=0,
            rates={
                category: Rate(
                    rate=rng.randint(*shape.leading_rates if place == leader else (1, 4))
                )
                for category, leader in leaders.items()
            },
            min_credit_score=scores[place],
        )
        for place, name in enumerate(rng.sample(NAMES, count))
    )
    knowledge = Knowledge(
        categories=dict.fromkeys(categories, Category()), issuers={_ISSUER: Issuer()}, cards=cards
    )
    # Whole hundreds a year keep the sums short.
    spending = {name: rng.randrange(50, 275, 25) for name in rng.sample(categories, shape.bought)}
    # It rules out one card.
    score = sorted(scores)[-2] + 10 if shape.credit_scores else None
    customer = Customer(monthly_spending=spending, credit_score=score, max_cards=1)
    return Market(knowledge, customer, cards)
