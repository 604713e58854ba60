"""The exact optimiser: branch and bound over wallets, which keeps every tie."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from math import inf
from typing import NamedTuple

from deskwork.core.errors import InvalidRequestError
from deskwork.families.cards.solver.limits import Limits
from deskwork.families.cards.solver.market import Portfolio, Wallet
from deskwork.families.cards.solver.pricing import (
    MONTHS,
    TIE,
    bonus_lines,
    foreign_fee,
    housing_lines,
    monthly_toward_bonuses,
    point_values,
    total,
    usable_housing,
    value_by_housing,
)
from deskwork.families.cards.terms.knowledge import Card, HousingOption

# More than there are wallets in any generated task, so only a task file can pass it.
MOST_WALLETS = 50_000


@dataclass
class Optimum:
    """The highest value so far, and every portfolio that reaches it."""

    value: float = -inf
    ties: list[tuple[float, Portfolio]] = field(default_factory=list)

    @property
    def portfolios(self) -> tuple[Portfolio, ...]:
        """The fewest cards first."""
        return tuple(sorted((tie for _, tie in self.ties), key=lambda tie: len(tie.cards)))

    def reached_by(self, value: float) -> bool:
        return value >= self.value - TIE

    def consider(self, value: float, portfolio: Portfolio) -> None:
        if value > self.value:
            self.value = value
            self.ties = [tie for tie in self.ties if self.reached_by(tie[0])]
        if self.reached_by(value):
            self.ties.append((value, portfolio))


class _Raise(NamedTuple):
    """What a category earns on one of two cards, once both are held."""

    other: str
    column: int
    dollars: float
    own: bool


@dataclass(frozen=True, slots=True)
class _Ceiling:
    """The most that a card can add to any wallet, with its points at their best value."""

    card: Card
    exclusive: tuple[float, ...]
    """Uncapped earnings in each category, then housing. A wallet gets only the best of each."""
    additive: float
    """Capped earnings above the base rate, and credits, less the fee."""
    bonus: float
    raises: tuple[_Raise, ...]

    def beside(self, held: Collection[str], more_to_come: bool) -> Sequence[float]:
        """`exclusive`, raised. A pair of which neither is held yet counts for the card raised."""
        if not self.raises:
            return self.exclusive
        exclusive = list(self.exclusive)
        for other, column, dollars, own in self.raises:
            if other in held or (own and more_to_come):
                exclusive[column] = max(exclusive[column], dollars)
        return exclusive


def optimise(limits: Limits, most_wallets: int = MOST_WALLETS) -> Optimum:
    """Every portfolio of the highest value that keeps the limits."""
    cards = tuple(card for card in limits.market.cards if limits.allow((card,)))
    options = usable_housing(limits.market, cards)
    optimum = Optimum()
    # An option that unlocks more bonuses gets its own search, whose bound then bears its fee.
    plain = [None, *(option for option in options if not option.counts_toward_bonuses)]
    _Search(limits, cards, plain, optimum, most_wallets).run()
    for option in options:
        if option.counts_toward_bonuses:
            _Search(limits, cards, [option], optimum, most_wallets).run()
    return optimum


class _Search:
    """Wallets of `cards`, with housing options that put the same spending toward bonuses."""

    def __init__(
        self,
        limits: Limits,
        cards: Wallet,
        options: list[HousingOption | None],
        optimum: Optimum,
        most: int,
    ) -> None:
        self.limits, self.market, self.customer = limits, limits.market, limits.market.customer
        self.cards, self.options, self.optimum = cards, options, optimum
        self.values = point_values(self.market, cards)
        self.monthly = monthly_toward_bonuses(self.market, options[0])
        self.visited, self.most = 0, most

    def run(self) -> None:
        ceilings = list(map(self._ceiling, self.cards))
        if not self.limits.wanting(()):
            self._price(())
        # Fees can make earnings negative, so the search starts from the worst, not from zero.
        worst = tuple(map(min, zip(*(ceiling.exclusive for ceiling in ceilings), strict=True)))
        self._extend((), worst, 0, ceilings)

    def _extend(
        self, wallet: Wallet, exclusive: tuple[float, ...], additive: float, rest: list[_Ceiling]
    ) -> None:
        """Visit the wallet, and each wallet that adds some of `rest` and could still be best."""
        self._count()
        earned = sum(exclusive)
        bound = earned + additive + self._bonuses(self.market.with_bonuses(wallet))
        wanting = self.limits.wanting(wallet)
        if wallet and not wanting and self.optimum.reached_by(bound):
            self._price(wallet)
        if len(wallet) == self.customer.max_cards:
            return

        if not self.limits.room_for_new(wallet):
            rest = [ceiling for ceiling in rest if ceiling.card.id in self.customer.held]
        ids, more = {card.id for card in wallet}, len(wallet) + 1 < self.customer.max_cards
        gains = [
            (sum(map(max, exclusive, c.beside(ids, more))) - earned + c.additive + c.bonus, c)
            for c in rest
        ]
        gains.sort(key=lambda gain: -gain[0])
        # A wish that asks for a card is settled first, which rules most branches out early.
        branches = [gain for gain in gains if not wanting or wanting[0].granted_by(gain[1].card)]
        for gain, ceiling in branches:
            gains = [other for other in gains if other[1] is not ceiling]
            larger = (*wallet, ceiling.card)
            promising = self.optimum.reached_by(bound + gain + self._most_from(gains, larger))
            # Later branches promise less, unless a held card leaves them more room for new ones.
            if not (promising or self.customer.held):
                break
            if promising and self.limits.allow(larger):
                self._extend(
                    larger,
                    tuple(map(max, exclusive, ceiling.beside(ids, more_to_come=False))),
                    additive + ceiling.additive,
                    [other for _, other in gains],
                )

    def _most_from(self, gains: list[tuple[float, _Ceiling]], wallet: Wallet) -> float:
        """The sum of the largest gains for which the wallet has room."""
        room, new_room = self.customer.max_cards - len(wallet), self.limits.room_for_new(wallet)
        most = 0.0
        for gain, ceiling in gains:
            if not room or gain <= 0:
                break
            is_new = ceiling.card.id not in self.customer.held
            if new_room > 0 or not is_new:
                most, room, new_room = most + gain, room - 1, new_room - is_new
        return most

    def _ceiling(self, card: Card) -> _Ceiling:
        market, customer, point = self.market, self.customer, self.values[card.program]
        exclusive = []
        additive = -customer.fee_for(card)
        for category, monthly in customer.monthly_spending.items():
            spent, rate = monthly * MONTHS, card.base_rate
            if special := card.rates.get(category):
                if special.cap is not None and special.cap < spent:
                    additive += special.cap * (special.rate - rate) * point
                else:
                    rate = special.rate
            exclusive.append(spent * (rate * point - foreign_fee(market, card, category)))
        housing = (
            total(housing_lines(market, (card,), option, self.values)) if option else 0
            for option in self._options_for((card,))
        )
        exclusive.append(max(housing))
        additive += sum(min(paid, card.credits.get(s, 0)) for s, paid in customer.services.items())
        raises = tuple(self._raises(card))
        return _Ceiling(card, tuple(exclusive), additive, self._bonuses((card,)), raises)

    def _raises(self, card: Card) -> Iterator[_Raise]:
        spending = self.customer.monthly_spending
        for pairing in self.market.pairings:
            raised, category = pairing.card, pairing.category
            if category in spending and card.id in (raised.id, pairing.other.id):
                fee = foreign_fee(self.market, raised, category)
                each = pairing.rate * self.values[raised.program] - fee
                own = card.id == raised.id
                column, dollars = list(spending).index(category), each * spending[category] * MONTHS
                yield _Raise((pairing.other if own else raised).id, column, dollars, own)

    def _bonuses(self, wallet: Wallet) -> float:
        return total(bonus_lines(self.market, wallet, self.monthly, self.values))

    def _options_for(self, wallet: Wallet) -> list[HousingOption | None]:
        return [o for o in self.options if o is None or any(map(o.takes, wallet))]

    def _price(self, wallet: Wallet) -> None:
        for value, option in value_by_housing(self.market, wallet, self._options_for(wallet)):
            if self.optimum.reached_by(value):
                self.optimum.consider(value, Portfolio(self.market.wallet(wallet), option))

    def _count(self) -> None:
        self.visited += 1
        if self.visited > self.most:
            raise InvalidRequestError(
                f"More than {self.most:,} sets of cards could be best. "
                "Shorten the offer, or lower max_cards."
            )
