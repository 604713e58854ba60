"""What a portfolio delivers in its first year. `instructions.py` states each rule used here."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from deskwork.families.cards.solver.market import Market, Portfolio, Wallet
from deskwork.families.cards.terms.knowledge import Card, HousingOption
from deskwork.families.cards.text.wording import money

MONTHS = 12
TIE = 0.005
"""Values within half a cent are equal."""

PointValues = Mapping[str | None, float]
"""Dollars a point, by program. Cash back is the program None, whose point is a cent."""


class Line(NamedTuple):
    label: str
    dollars: float


def total(lines: Iterable[Line]) -> float:
    return sum(line.dollars for line in lines)


def price(market: Market, portfolio: Portfolio) -> list[Line]:
    wallet = market.in_force(portfolio.cards)
    values = point_values(market, wallet)
    return [
        *_card_lines(market, wallet, values),
        *_lines_that_housing_changes(market, wallet, portfolio.housing, values),
    ]


def value_by_housing(
    market: Market, wallet: Wallet, options: Iterable[HousingOption | None]
) -> Iterator[tuple[float, HousingOption | None]]:
    wallet = market.in_force(wallet)
    values = point_values(market, wallet)
    cards = total(_card_lines(market, wallet, values))
    for option in options:
        yield cards + total(_lines_that_housing_changes(market, wallet, option, values)), option


def best_housing(market: Market, wallet: Wallet) -> tuple[float, HousingOption | None]:
    """The wallet's value when housing is paid in the best way open to it, and that way."""
    options = (None, *usable_housing(market, wallet))
    return max(value_by_housing(market, wallet, options), key=lambda priced: priced[0])


def best_value(market: Market, wallet: Wallet) -> float:
    return best_housing(market, wallet)[0]


def usable_housing(market: Market, wallet: Wallet) -> list[HousingOption]:
    housing = market.customer.housing
    return [
        option
        for option in market.housing_options
        if housing and housing.kind in option.pays and any(map(option.takes, wallet))
    ]


def point_values(market: Market, wallet: Wallet) -> PointValues:
    unlocked = {card.program for card in wallet if card.unlocks_transfers}
    values: dict[str | None, float] = {None: 0.01}
    for name, program in market.knowledge.programs.items():
        partners = market.customer.partners if name in unlocked else ()
        values[name] = max([program.cents, *(program.partners.get(p, 0) for p in partners)]) / 100
    return values


def foreign_fee(market: Market, card: Card, category: str) -> float:
    """The fee on a dollar spent in the category."""
    return card.foreign_fee_percent / 100 if market.knowledge.categories[category].foreign else 0


def housing_lines(
    market: Market, wallet: Wallet, option: HousingOption, values: PointValues
) -> list[Line]:
    def earning(card: Card) -> float:
        return (card.base_rate if option.rate is None else option.rate) * values[card.program]

    paid = _monthly_housing(market) * MONTHS
    rewarded = paid if option.cap is None else min(paid, option.cap)
    card = max(filter(option.takes, wallet), key=earning)
    lines = [Line(f"{option.name}: {money(rewarded)} on {card.name}", rewarded * earning(card))]
    if fees := paid * option.fee_percent / 100 + option.annual_fee:
        lines.append(Line(f"{option.name}: fees", -fees))
    return lines


def monthly_toward_bonuses(market: Market, option: HousingOption | None) -> float:
    housing = _monthly_housing(market) if option and option.counts_toward_bonuses else 0
    return sum(market.customer.monthly_spending.values()) + housing


def bonus_lines(market: Market, wallet: Wallet, monthly: float, values: PointValues) -> list[Line]:
    """The most valuable set of bonuses whose minimums `monthly` can meet in time."""
    offers = [
        (
            card.bonus,
            Line(
                f"Sign-up bonus of {card.name}",
                card.bonus.dollars + card.bonus.points * values[card.program],
            ),
        )
        for card in wallet
        if card.bonus and _may_earn_bonus(market, card)
    ]
    offers.sort(key=lambda offer: offer[0].months)
    # Each set that can be met, as its worth, the spending that it takes, and its places.
    reachable: list[tuple[float, float, tuple[int, ...]]] = [(0, 0, ())]
    for place, (bonus, line) in enumerate(offers):
        spare = monthly * bonus.months + TIE - bonus.spend
        reachable += [
            (worth + line.dollars, due + bonus.spend, (*places, place))
            for worth, due, places in reachable
            if due <= spare
        ]
    best = min((-worth, len(places), places) for worth, _, places in reachable)[-1]
    return [offers[place][1] for place in best]


def _may_earn_bonus(market: Market, card: Card) -> bool:
    customer, issuer = market.customer, market.knowledge.issuers[card.issuer]
    return card.id not in customer.held and not (
        issuer.bonus_once and card.id in customer.held_before
    )


def _monthly_housing(market: Market) -> float:
    return market.customer.housing.monthly if market.customer.housing else 0


def _lines_that_housing_changes(
    market: Market, wallet: Wallet, option: HousingOption | None, values: PointValues
) -> Iterator[Line]:
    yield from bonus_lines(market, wallet, monthly_toward_bonuses(market, option), values)
    if option:
        yield from housing_lines(market, wallet, option, values)


def _card_lines(market: Market, wallet: Wallet, values: PointValues) -> Iterator[Line]:
    customer = market.customer
    for category, monthly in customer.monthly_spending.items():
        yield from _spending_lines(market, wallet, category, monthly * MONTHS, values)
    for service, paid in customer.services.items():
        if refund := min(paid, sum(card.credits.get(service, 0) for card in wallet)):
            yield Line(f"Credits for {service}", refund)
    for card in wallet:
        if fee := customer.fee_for(card):
            yield Line(f"Annual fee of {card.name}", -fee)


def _spending_lines(
    market: Market, wallet: Wallet, category: str, left: float, values: PointValues
) -> Iterator[Line]:
    """Fill the best rate up to its cap, then the next best. Caps are not shared, so it is exact."""
    tiers: list[tuple[float, float, float | None, Card]] = []
    for card in wallet:
        point, fee = values[card.program], foreign_fee(market, card, category)
        if special := card.rates.get(category):
            tiers.append((special.rate * point, fee, special.cap, card))
        tiers.append((card.base_rate * point, fee, None, card))
    for earning, fee, cap, card in sorted(tiers, key=lambda tier: tier[1] - tier[0]):
        if left <= 0:
            return
        spent = left if cap is None else min(left, cap)
        left -= spent
        yield Line(f"{money(spent)} of {category} on {card.name}", spent * earning)
        if fee:
            yield Line(f"Foreign fee of {card.name}", -spent * fee)
