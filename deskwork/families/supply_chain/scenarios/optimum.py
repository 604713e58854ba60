"""The cheapest orders under minimums, volume prices, fees and shared capacity, found exactly.

List every way to buy each product, cheapest first. Then try the products' ways together, and drop
a branch as soon as it overfills a supplier or cannot match the best plan so far.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from itertools import accumulate
from math import inf
from operator import itemgetter
from typing import NamedTuple

from deskwork.families.supply_chain.scenarios.offers import Offer

Orders = tuple[tuple[Offer, int], ...]

# The suppliers' room is one integer with a byte for each, so that one subtraction checks them all.
# A byte's top bit stays set until that supplier is overfilled, so room must be under 128.
_BYTE = 8
_TOP_BIT = 128


class Plan(NamedTuple):
    cost: int
    orders: Orders
    tied: bool
    """Whether other orders cost the same."""


_Way = tuple[int, int, int, Orders]
"""For one product: the cost without fees, a bit for each supplier, their load, and the orders."""


def cheapest_plan(
    missing: Mapping[str, int],
    offers: Sequence[Offer],
    room: Mapping[str, int],
    bought: Mapping[Offer, int],
    limit: float = inf,
) -> Plan | None:
    """What to add to `bought`, or None if nothing covers `missing` for `limit` or less.

    `offers` are those that arrive sound and in time. `room` is by supplier, before `bought`.
    """
    fees = {offer.supplier.name: offer.supplier.fee for offer in offers}
    left = {name: room[name] for name in fees}
    for offer, units in bought.items():
        if (name := offer.supplier.name) in fees:
            fees[name] = 0
            left[name] -= units
    ways = [
        _ways(units, [offer for offer in offers if offer.product == product], left, bought)
        for product, units in missing.items()
        if units
    ]
    if not all(ways):
        return None
    least_fees = _least_fees(list(fees.values()), list(left.values()), sum(missing.values()))
    return _search(sorted(ways, key=len), least_fees, list(left.values()), limit)


def _least_fees(fees: list[int], room: list[int], units: int) -> Callable[[int], int]:
    """Given some suppliers: their fees, and the least share of others' that makes enough room."""
    places = [place for place in range(len(fees)) if room[place]]
    places.sort(key=lambda place: fees[place] / room[place])

    @cache
    def least(suppliers: int) -> int:
        total, short = 0, units
        for place in places:
            if suppliers >> place & 1:
                total += fees[place]
                short -= room[place]
        for place in places:
            if short > 0 and not suppliers >> place & 1:
                total += fees[place] * min(short, room[place]) // room[place]
                short -= room[place]
        return total

    return least


def _ways(
    units: int, offers: list[Offer], room: dict[str, int], bought: Mapping[Offer, int]
) -> list[_Way]:
    covered: list[_Way] = []
    begun: list[tuple[int, int, int, int, Orders]] = [(units, 0, 0, 0, ())]
    for offer in offers:
        place, had = list(room).index(offer.supplier.name), bought.get(offer, 0)
        least, most = max(1, offer.minimum - had), room[offer.supplier.name]
        # A surplus is worth buying only to reach the minimum or the volume price.
        steps = (least, (offer.volume.units if offer.volume else 0) - had)
        sizes = [
            (size, offer.bill(had + size) - offer.bill(had), size << _BYTE * place)
            for size in range(least, most + 1)
            if size <= units or size in steps
        ]
        for short, cost, suppliers, load, orders in list(begun):
            used = suppliers | 1 << place
            for size, bill, weight in sizes:
                more = (*orders, (offer, size))
                if size < short:
                    begun.append((short - size, cost + bill, used, load + weight, more))
                elif size == short or size in steps:
                    covered.append((cost + bill, used, load + weight, more))
    return sorted(covered, key=itemgetter(0))


def _search(
    ways: list[list[_Way]], least_fees: Callable[[int], int], room: list[int], limit: float
) -> Plan | None:
    tops = sum(_TOP_BIT << _BYTE * place for place in range(len(room)))
    # What the products after each one cost at the very least.
    floors = list(accumulate((each[0][0] for each in reversed(ways)), initial=0))[-2::-1]
    best: Plan | None = None

    def extend(depth: int, cost: int, suppliers: int, free: int, orders: Orders) -> None:
        nonlocal best, limit
        if depth == len(ways):
            limit = total = cost + least_fees(suppliers)
            best = Plan(total, orders, tied=best is not None and best.cost == total)
            return
        floor, paid = cost + floors[depth], least_fees(suppliers)
        for bill, used, load, more in ways[depth]:
            if floor + bill + paid > limit:
                break
            if (free - load) & tops == tops and floor + bill + least_fees(
                suppliers | used
            ) <= limit:
                extend(depth + 1, cost + bill, suppliers | used, free - load, orders + more)

    free = sum(units << _BYTE * place for place, units in enumerate(room))
    extend(0, 0, 0, tops + free, ())
    return best
