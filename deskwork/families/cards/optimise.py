"""The exact optimiser: branch and bound over wallets, which keeps every tie."""

from dataclasses import dataclass
from math import inf

from deskwork.core.errors import InvalidRequestError
from deskwork.families.cards.knowledge import Card
from deskwork.families.cards.limits import Limits
from deskwork.families.cards.market import Market, Portfolio, Wallet
from deskwork.families.cards.pricing import (
    MONTHS,
    TIE,
    PointValues,
    bonus_lines,
    foreign_fee,
    housing_lines,
    monthly_toward_bonuses,
    point_values,
    total,
    usable_housing,
    value_by_housing,
)

# More than there are wallets in any generated task, so only a task file can pass it.
MOST_WALLETS = 50_000


@dataclass(frozen=True)
class Optimum:
    value: float
    portfolios: tuple[Portfolio, ...]


@dataclass(frozen=True, slots=True)
class _Ceiling:
    """The most that a card can add to any wallet, with its points at their best value."""

    card: Card
    exclusive: tuple[float, ...]
    """Uncapped earnings in each category, then housing. A wallet gets only the best of each."""
    additive: float
    """Capped earnings above the base rate, and credits, less the fee."""
    bonus: float


def optimise(limits: Limits) -> Optimum:
    """Every portfolio of the highest value that keeps the limits."""
    return _Search(limits).run()


class _Search:
    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.market = market = limits.market
        self.cards = tuple(card for card in market.cards if limits.allow((card,)))
        self.values = point_values(market, self.cards)
        options = (None, *usable_housing(market, self.cards))
        self.monthly = max(monthly_toward_bonuses(market, option) for option in options)
        self.best = -inf
        self.found: list[tuple[float, Portfolio]] = []
        self.visited = 0

    def run(self) -> Optimum:
        ceilings = [_ceiling(self.market, card, self.values, self.monthly) for card in self.cards]
        if not self.limits.wanting(()):
            self._price(())
        # Foreign fees can make earnings negative, so the search starts from the worst, not from 0.
        worst = tuple(map(min, zip(*(ceiling.exclusive for ceiling in ceilings), strict=True)))
        self._extend((), worst, 0, ceilings)
        ties = (
            Portfolio(self.market.wallet(portfolio.cards), portfolio.housing)
            for value, portfolio in self.found
            if value >= self.best - TIE
        )
        return Optimum(self.best, tuple(sorted(ties, key=lambda tie: len(tie.cards))))

    def _extend(
        self, wallet: Wallet, exclusive: tuple[float, ...], additive: float, rest: list[_Ceiling]
    ) -> None:
        """Visit the wallet, and each wallet that adds some of `rest` and could still be best."""
        self._count()
        fixed = additive + total(bonus_lines(self.market, wallet, self.monthly, self.values))
        earned = sum(exclusive)
        wanting = self.limits.wanting(wallet)
        if wallet and not wanting and fixed + earned >= self.best - TIE:
            self._price(wallet)
        room = self.market.customer.max_cards - len(wallet)
        if not room:
            return

        gains = [
            (sum(map(max, exclusive, c.exclusive)) - earned + c.additive + c.bonus, c) for c in rest
        ]
        gains.sort(key=lambda gain: -gain[0])
        # A wish that asks for a card is settled first, which rules most branches out early.
        branches = [gain for gain in gains if not wanting or wanting[0].granted_by(gain[1].card)]
        for gain, ceiling in branches:
            gains = [other for other in gains if other[1] is not ceiling]
            companions = sum(max(0, other) for other, _ in gains[: room - 1])
            if fixed + earned + gain + companions < self.best - TIE:
                return
            if self.limits.allow(larger := (*wallet, ceiling.card)):
                self._extend(
                    larger,
                    tuple(map(max, exclusive, ceiling.exclusive)),
                    additive + ceiling.additive,
                    [other for _, other in gains],
                )

    def _price(self, wallet: Wallet) -> None:
        for value, portfolio in value_by_housing(self.market, wallet):
            if value >= self.best - TIE:
                self.best = max(self.best, value)
                self.found.append((value, portfolio))

    def _count(self) -> None:
        self.visited += 1
        if self.visited > MOST_WALLETS:
            raise InvalidRequestError(
                f"More than {MOST_WALLETS:,} sets of cards could be best. "
                "Shorten the offer, or lower max_cards."
            )


def _ceiling(market: Market, card: Card, values: PointValues, monthly: float) -> _Ceiling:
    customer, point = market.customer, values[card.program]
    exclusive = []
    additive = -customer.fee_for(card)
    for category, each_month in customer.monthly_spending.items():
        spent, rate = each_month * MONTHS, card.base_rate
        if special := card.rates.get(category):
            if special.cap is not None and special.cap < spent:
                additive += special.cap * (special.rate - rate) * point
            else:
                rate = special.rate
        exclusive.append(spent * (rate * point - foreign_fee(market, card, category)))
    options = usable_housing(market, (card,))
    exclusive.append(max([0, *(total(housing_lines(market, (card,), o, values)) for o in options)]))
    additive += sum(min(paid, card.credits.get(s, 0)) for s, paid in customer.services.items())
    bonus = total(bonus_lines(market, (card,), monthly, values))
    return _Ceiling(card, tuple(exclusive), additive, bonus)
