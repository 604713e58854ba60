"""Endless customers, for any knowledge base."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from random import Random
from statistics import fmean
from typing import Any, TypeVar

from deskwork.core.task import Difficulty
from deskwork.families.cards.solver.limits import Limits
from deskwork.families.cards.solver.market import Market
from deskwork.families.cards.solver.solution import Solution, solve
from deskwork.families.cards.terms.customer import Customer, Housing, Wish
from deskwork.families.cards.terms.knowledge import Card, Knowledge
from deskwork.families.cards.world import Consultation

T = TypeVar("T")

OFFERED: dict[Difficulty, int] = {"easy": 20, "medium": 24, "hard": 30}
_STORY = "I am a fictional customer. Which cards should I hold for the next year?"
_ATTEMPTS = 20
# After this many draws a wide gap will do. Hard draws cost most, and chance earns least on them.
_PATIENCE: dict[Difficulty, int] = {"easy": _ATTEMPTS, "medium": 5, "hard": 2}
# The gap from one size to the best, as a part of the best value. If it is narrow, generic advice is
# nearly right. If it is wide, cards picked at random close much of it.
_NARROWEST, _WIDEST = 0.06, 0.25
_NARROWEST_DOLLARS = 40
_DEAREST_SERVICE = 1000


def generate(
    knowledge: Knowledge, difficulty: Difficulty, rng: Random, offered: int | None = None
) -> Consultation:
    """A customer whom one size does not fit, or the nearest to one that the cards allow."""
    attempts = []
    for attempt in range(_ATTEMPTS):
        # The offer is drawn with no regard to the customer, so it gives nothing away.
        offer = some(rng, knowledge.cards, offered or OFFERED[difficulty])
        market = draw_market(knowledge, offer, difficulty, rng)
        solution = solve(market)
        attempts.append((_misfit(solution), Consultation(market, solution)))
        (too_narrow, too_wide), world = min(attempts, key=lambda each: each[0])
        if not too_narrow and (not too_wide or attempt + 1 >= _PATIENCE[difficulty]):
            break
    return world


def draw_market(
    knowledge: Knowledge, offer: list[Card], difficulty: Difficulty, rng: Random
) -> Market:
    return _Draw(knowledge, offer, rng).market(difficulty)


def _misfit(solution: Solution) -> tuple[float, float]:
    """By how many dollars the gap from one size to the best is too narrow, and too wide."""
    gap = solution.value - (solution.baseline or 0)
    narrowest = max(_NARROWEST_DOLLARS, _NARROWEST * solution.value)
    return max(0, narrowest - gap), max(0, gap - _WIDEST * solution.value)


def some(rng: Random, items: Sequence[T], count: int) -> list[T]:
    return rng.sample(items, min(count, len(items)))


def _rounded(dollars: float, step: int) -> int:
    return max(step, step * round(dollars / step))


@dataclass(frozen=True)
class _Draw:
    knowledge: Knowledge
    offer: list[Card]
    rng: Random

    def market(self, difficulty: Difficulty) -> Market:
        facts: dict[str, Any] = {"monthly_spending": self._spending(difficulty), "max_cards": 1}
        if difficulty != "easy":
            facts |= self._habits() | self._limits()
        if difficulty == "hard":
            facts |= self._history()
        market = self._market(facts)
        return (
            self._market(facts | {"wishes": self._wishes(market)})
            if difficulty == "hard"
            else market
        )

    def _market(self, facts: dict[str, Any]) -> Market:
        customer = Customer(story=_STORY, **facts)
        return Market.of(self.knowledge, customer, (card.id for card in self.offer))

    def _spending(self, difficulty: Difficulty) -> dict[str, int]:
        """Most categories are light and a few heavy, so that customers need different cards."""
        rng, categories = self.rng, self.knowledge.categories
        domestic = [name for name, category in categories.items() if not category.foreign]
        names = domestic if difficulty == "easy" and domestic else list(categories)
        used = some(rng, names, rng.randint(5, 6) if difficulty == "easy" else rng.randint(6, 9))
        heavy = used[: rng.randint(3, 4)]
        usual = fmean(category.typical_monthly for category in categories.values())
        scale, spending = rng.uniform(0.6, 1.6), {}
        for name in filter(used.__contains__, names):
            dollars = categories[name].typical_monthly * rng.uniform(0.1, 0.8)
            dollars += usual * rng.uniform(1.2, 3) if name in heavy else 0
            spending[name] = _rounded(dollars * scale, 10)
        return spending

    def _habits(self) -> dict[str, Any]:
        rng, knowledge = self.rng, self.knowledge
        services = {}
        for service in sorted(some(rng, knowledge.services, rng.randint(1, 4))):
            largest = max(card.credits.get(service, 0) for card in knowledge.cards)
            services[service] = _rounded(min(largest, _DEAREST_SERVICE) * rng.uniform(0.4, 1.5), 10)
        return {
            "housing": Housing(
                kind=rng.choice(("rent", "mortgage")), monthly=rng.randrange(700, 3800, 50)
            ),
            "services": services,
            "partners": sorted(some(rng, knowledge.partners, rng.randint(0, 2))),
        }

    def _limits(self) -> dict[str, Any]:
        fees = sum(card.annual_fee for card in some(self.rng, self.offer, 2))
        return {"max_cards": self.rng.randint(2, 3), "max_fees": _rounded(fees + 50, 50)}

    def _history(self) -> dict[str, Any]:
        rng = self.rng
        known = [card.id for card in some(rng, self.offer, 4)]
        held = rng.randint(1, 2)
        return {
            "held": sorted(known[:held]),
            "held_before": sorted(known[held:]),
            "credit_score": rng.randrange(680, 810, 5),
            "recent_cards": rng.randint(1, 6),
            "max_cards": rng.randint(3, 4),
            "max_new_cards": rng.randint(2, 3),
            "max_fees": None,
        }

    def _wishes(self, market: Market) -> list[Wish]:
        """Two wishes that cannot both be met, and one more, in any order."""
        rng, customer = self.rng, market.customer
        open_cards = [card for card in market.cards if Limits(market).allow((card,))]
        requests = [Wish(perk=perk) for perk in self.knowledge.features]
        requests += [Wish(keep=card) for card in customer.held]
        conflicts = []
        for request in requests:
            granting = list(filter(request.granted_by, open_cards))
            if cheapest := min(map(customer.fee_for, granting), default=0):
                below = 50 * (ceil(cheapest / 50) - 1)
                conflicts.append([request, Wish(max_fees=below)])
            if len({card.issuer for card in granting}) == 1:
                conflicts.append([request, Wish(avoid_issuer=granting[0].issuer)])
        wishes = rng.choice(conflicts) if conflicts else []
        others = [
            *requests,
            *(Wish(avoid_issuer=card.issuer) for card in some(rng, self.offer, 3)),
        ]
        wishes += some(rng, [wish for wish in others if wish not in wishes], 1)
        rng.shuffle(wishes)
        return wishes
