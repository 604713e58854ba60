"""Levels 4 and 5: products that compete for the same suppliers, and news once they are bought.

The news cannot be foreseen, so it must not decide the score. A draw is kept only if the one
cheapest plan before the news, with the cheapest repair after it, costs exactly as little as a plan
made with foresight. Buying one product at a time must be clearly dearer, before the news and after.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from random import Random
from string import ascii_uppercase

from deskwork.families.supply_chain.scenarios.offers import Offer, Supplier, Volume
from deskwork.families.supply_chain.scenarios.optimum import Plan
from deskwork.families.supply_chain.scenarios.scenario import (
    Bid,
    Disruption,
    Need,
    Rival,
    Scenario,
    TaskType,
)
from deskwork.families.supply_chain.scenarios.standard import (
    PRODUCTS,
    RECIPES,
    RIVALS,
    booked_shipments,
)


@dataclass(frozen=True)
class _Size:
    products: int
    healthy: int
    units: tuple[int, int]
    capacity: tuple[int, int]
    fee_dollars: tuple[int, int]
    rise: tuple[int, int]
    both_kinds_of_news: bool
    fewest_orders: int = 0


# At level 5 few suppliers have room for two whole needs, so the best plan divides some of them.
_SIZES = {
    4: _Size(3, 6, (4, 7), (6, 13), (300, 900), (2, 4), both_kinds_of_news=False),
    5: _Size(7, 9, (3, 6), (4, 7), (100, 350), (1, 1), both_kinds_of_news=True, fewest_orders=8),
}
_HEALTHY_SELLERS = 5
_DOLLAR = 100
_CLEARLY = 1.5
"""Times the overspend that halves the credit."""


def coupled(task_id: int, task_type: TaskType, level: int, rng: Random) -> Scenario:
    return _drawn(task_id, task_type, level, rng.getrandbits(128))


# A training group and the audit reset one instance many times, and a draw takes several searches.
@lru_cache(maxsize=128)
def _drawn(task_id: int, task_type: TaskType, level: int, seed: int) -> Scenario:
    rng = Random(seed)
    while True:
        scenario = _market(task_id, task_type, level, rng)
        plan = scenario.cheapest_plan({})
        if plan is None or plan.tied or len(plan.orders) < _SIZES[level].fewest_orders:
            continue
        hasty = in_turn(scenario, Counter())
        if not _is_clearly_dearer(hasty, plan.cost, scenario):
            continue
        for disruption in _disruptions(scenario, plan, rng):
            candidate = replace(scenario, disruption=disruption)
            if outlay := _outlay_if_fit(candidate, plan, hasty):
                budget = outlay * rng.uniform(*RECIPES[task_type].budget)
                return replace(candidate, budget=round(budget / _DOLLAR) * _DOLLAR)


def _market(task_id: int, task_type: TaskType, level: int, rng: Random) -> Scenario:
    size, recipe = _SIZES[level], RECIPES[task_type]
    limit = rng.randint(3, 8)
    letters = iter(rng.sample(ascii_uppercase, len(ascii_uppercase)))

    def supplier() -> Supplier:
        fee = rng.randrange(*size.fee_dollars, 10) * _DOLLAR
        return Supplier(f"Supplier{next(letters)}", defect_percent=rng.randint(0, limit), fee=fee)

    healthy = [supplier() for _ in range(size.healthy)]
    delayed = replace(supplier(), status="delayed", delay_days=rng.randint(2, 4))
    broken = [replace(supplier(), status=status) for status in recipe.down]
    broken += [
        replace(supplier(), defect_percent=limit + rng.randint(1, 9))
        for _ in range(recipe.defective)
    ]
    suppliers = [*healthy, delayed, *broken]
    rng.shuffle(suppliers)
    capacities = {supplier.name: rng.randint(*size.capacity) for supplier in suppliers}

    needs = [_need(product, size, rng) for product in rng.sample(sorted(PRODUCTS), size.products)]
    if task_type == "demand_spike":
        needs[0] = replace(needs[0], daily_demand=2, normal_demand=1)
    # As at level 3, the offers that will not do tend to look cheap.
    main_product = {each: rng.choice(needs) for each in (delayed, *broken)}
    offers: list[Offer] = []
    for need in needs:
        fair_price = rng.uniform(150, 300)
        *in_time, late = rng.sample(healthy, _HEALTHY_SELLERS)
        troubled = [
            each for each, main in main_product.items() if main is need or rng.random() < 0.5
        ]
        for seller in (each for each in suppliers if each in (*in_time, late, *troubled)):
            days = (
                need.by_day + rng.randint(1, 3) if seller is late else rng.randint(2, need.by_day)
            )
            price = fair_price * (1 if seller in in_time else 0.9)
            offers.append(_offer(seller, need, price, days, capacities[seller.name], rng))

    sellers = {offer.supplier.name for offer in offers}
    suppliers = [s for s in suppliers if s.name in sellers]
    healthy = [s for s in healthy if s.name in sellers]
    shipments = booked_shipments(needs, healthy, broken, rng) if broken else []
    # A sound shipment is on top, so that as much is left to plan.
    for shipment in (each for each in shipments if each.supplier in healthy):
        needs = [
            replace(need, units=need.units + shipment.quantity * (need.product == shipment.product))
            for need in needs
        ]
    return Scenario(
        task_id,
        task_type,
        budget=0,
        needs=tuple(needs),
        suppliers=tuple(suppliers),
        offers=tuple(offers),
        shipments=tuple(shipments),
        defect_limit=limit if recipe.defective else None,
        rival=_rival(offers, rng) if task_type == "competing_buyer" else None,
        level=level,
    )


def _need(product: str, size: _Size, rng: Random) -> Need:
    by_day = rng.randint(4, 9)
    return Need(product, rng.randint(*size.units), by_day, stock=by_day, daily_demand=1)


def _offer(
    seller: Supplier, need: Need, fair_price: float, days: int, capacity: int, rng: Random
) -> Offer:
    price = round(fair_price * rng.uniform(0.85, 1.15))
    minimum = rng.randint(1, min(5, need.units + 1))
    volume = None
    if rng.random() < 0.5:
        price = round(price * 1.1)
        units = max(minimum + 1, need.units + rng.randint(-1, 2))
        volume = Volume(units, round(price * rng.uniform(0.65, 0.85)) * _DOLLAR)
    return Offer(seller, need.product, price * _DOLLAR, days, capacity, minimum, volume)


def _rival(offers: list[Offer], rng: Random) -> Rival:
    one_each = list({offer.supplier.name: offer for offer in offers}.values())
    bids = (Bid(offer, rng.randint(1, 3)) for offer in rng.sample(one_each, 4))
    return Rival(rng.choice(RIVALS), tuple(bids), at_step=0)


def _disruptions(scenario: Scenario, plan: Plan, rng: Random) -> Iterator[Disruption]:
    shipping = [shipment.supplier for shipment in scenario.shipments]
    used = list(
        dict.fromkeys(o.supplier.name for o, _ in plan.orders if o.supplier not in shipping)
    )
    size = _SIZES[scenario.level]
    both, fails = size.both_kinds_of_news, rng.random() < 0.5
    for name in rng.sample(used, len(used)):
        rise = (rng.choice(scenario.needs).product, rng.randint(*size.rise))
        yield Disruption(name if both or fails else None, rise if both or not fails else None)


def in_turn(scenario: Scenario, bought: Counter[Offer]) -> Counter[Offer] | None:
    """Add each product at its own least cost, with no thought for the next."""
    for need in scenario.needs:
        if (part := scenario.cheapest_plan(bought, only=need.product)) is None:
            return None
        bought = bought + Counter(dict(part.orders))
    return bought


def _is_clearly_dearer(bought: Counter[Offer] | None, least: int, scenario: Scenario) -> bool:
    margin = _CLEARLY * scenario.rules.halving_overspend
    return bought is None or _bill(bought) > least * (1 + margin)


def _bill(bought: Mapping[Offer, int]) -> int:
    fees = sum(supplier.fee for supplier in {offer.supplier for offer in bought})
    return fees + sum(offer.bill(units) for offer, units in bought.items())


def _outlay_if_fit(scenario: Scenario, plan: Plan, hasty: Counter[Offer] | None) -> int | None:
    """All that the best play pays before any refund. None if luck or foresight would do as well."""
    after = scenario.disrupted

    def standing(orders: Iterable[tuple[Offer, int]]) -> Counter[Offer]:
        return Counter({o: units for o, units in orders if after.supplier(o.supplier.name).working})

    if (repair := after.cheapest_plan(kept := standing(plan.orders))) is None:
        return None
    total = _bill(kept) + repair.cost
    if hasty and not _is_clearly_dearer(in_turn(after, standing(hasty.items())), total, scenario):
        return None
    return None if after.cheapest_plan({}, limit=total - 1) else plan.cost + repair.cost
