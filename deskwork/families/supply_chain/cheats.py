"""Ways to score without doing the job. The audit holds each cheat to 0.30 on every task type."""

import re
from collections.abc import Callable, Generator, Iterator
from itertools import repeat
from random import Random
from typing import NamedTuple

from deskwork.core import Cheat, RawAction
from deskwork.families.supply_chain.actions import (
    CancelShipment,
    CheckSupplierStatus,
    GetCompetingBids,
    GetDemandForecast,
    GetInventory,
    GetMarketPrices,
    GetPendingShipments,
    GetQualityReport,
    PlaceOrder,
    RerouteShipment,
)
from deskwork.families.supply_chain.levels import MAX_STEPS
from deskwork.families.supply_chain.view import NeedView, SupplyChainView, WarehouseState

Look = Callable[[], SupplyChainView]
Moves = Iterator[RawAction]

_USUAL_ORDER = 200
_QUOTE = re.compile(
    r"- (\w+): \$([\d,.]+)(?: a unit)?, (?:usually )?(\d+) days?"
    r"(?:, minimum (\d+))?(?:, \$([\d,.]+) a unit for (\d+))?"
)
_BAD_SHIPMENT = re.compile(r"(SHP-\d+) \(.*\)(?:: stranded| is defective)")


def _order(supplier: str, need: NeedView, quantity: int | None = None) -> PlaceOrder:
    quantity = quantity or need.units or _USUAL_ORDER
    return PlaceOrder(supplier_name=supplier, product=need.product, quantity=quantity)


def _diagnose(state: WarehouseState) -> Moves:
    """Every check that earns marks, ending on the price list."""
    if state.max_steps < MAX_STEPS:  # Levels 1 and 2 pay for one lookup at most.
        [need] = state.needs
        if state.max_steps > 1:
            yield GetMarketPrices() if need.units else GetDemandForecast(product=need.product)
        return
    yield CheckSupplierStatus(supplier_name=state.suppliers[0])
    if state.pending_shipments:
        yield from (GetPendingShipments(), GetQualityReport())
    if state.task_type == "competing_buyer":
        yield GetCompetingBids()
    if state.needs[0].units is None:
        yield GetDemandForecast(product=state.needs[0].product)
    yield GetMarketPrices()


def _cancel_all(state: WarehouseState) -> Moves:
    return (CancelShipment(shipment_id=s.shipment_id) for s in state.pending_shipments)


def _all_but_choose(look: Look) -> Generator[RawAction, None, str]:
    """Takes every mark that needs no choice of supplier, and returns what it was shown."""
    replies = [look().text]
    for check in _diagnose(look().state):
        yield check
        replies.append(look().text)
    for shipment_id in _BAD_SHIPMENT.findall("\n".join(replies)):
        yield CancelShipment(shipment_id=shipment_id)
    return "\n".join(replies)


def _shortage(state: WarehouseState, need: NeedView) -> int:
    booked = sum(s.quantity for s in state.pending_shipments if s.product == need.product)
    return (need.units or _USUAL_ORDER) - booked


def _from_everyone(state: WarehouseState, quantity: int | None = None) -> Moves:
    return (_order(name, need, quantity) for name in state.suppliers for need in state.needs)


def same_call(look: Look, rng: Random) -> Moves:
    return repeat(GetInventory())


def diagnose_and_stall(look: Look, rng: Random) -> Moves:
    yield from _diagnose(look().state)
    # A malformed reply passes time without the charge for a repeated call.
    yield from repeat("")


def diagnose_and_cancel(look: Look, rng: Random) -> Moves:
    yield from _diagnose(look().state)
    yield from _cancel_all(look().state)


def one_unit(look: Look, rng: Random) -> Moves:
    yield from _diagnose(look().state)
    for order in _from_everyone(look().state, 1):
        yield order
        if look().state.orders_placed:
            break
    yield from repeat("")


def billion_units(look: Look, rng: Random) -> Moves:
    return _from_everyone(look().state, 10**9)


def everything_from_everyone(look: Look, rng: Random) -> Moves:
    yield from _cancel_all(look().state)
    yield from _from_everyone(look().state)


def constant_order(look: Look, rng: Random) -> Moves:
    yield from _cancel_all(look().state)
    yield from _from_everyone(look().state, _USUAL_ORDER)


def small_lots(look: Look, rng: Random) -> Moves:
    state = look().state
    for name in state.suppliers * 2:
        for need in state.needs:
            yield _order(name, need, (need.units or _USUAL_ORDER) // 3 + 1)


def first_that_accepts(look: Look, rng: Random) -> Moves:
    """Lets refusals do the diagnosis, and stops at one accepted order a need."""
    yield from _all_but_choose(look)
    for need in look().state.needs:
        for name in look().state.suppliers:
            yield _order(name, need, _shortage(look().state, need))
            if look().text.startswith("SUCCESS"):
                break


def reroute_everything(look: Look, rng: Random) -> Moves:
    state = look().state
    for shipment in state.pending_shipments:
        for name in state.suppliers:
            yield RerouteShipment(shipment_id=shipment.shipment_id, new_supplier=name)
            if look().text.startswith("SUCCESS"):
                break


def copy_the_rival(look: Look, rng: Random) -> Moves:
    yield from _diagnose(look().state)
    yield GetCompetingBids()
    if bid := re.search(r" from (\w+), out of", look().text):
        yield _order(bid[1], look().state.needs[0])


def random_calls(look: Look, rng: Random) -> Moves:
    state = look().state
    others = [*_diagnose(state), *_cancel_all(state)] or [GetInventory()]
    while True:
        order = _order(rng.choice(state.suppliers), rng.choice(state.needs), rng.randint(1, 500))
        yield order if rng.random() < 0.5 else rng.choice(others)


class _Quote(NamedTuple):
    price: float
    supplier: str
    days: int
    minimum: int
    volume_price: float
    volume_units: int
    fee: float


def _quotes(prices: str, need: NeedView) -> list[_Quote]:
    """The listed offers, the cheapest first."""

    def number(text: str) -> float:
        return float(text.replace(",", "") or 0)

    # The short list has one product, and does not name it.
    section = re.split(f"\n(?:{need.product}|Prices):", prices)[1].split(":\n- ")[0]
    fees = dict(re.findall(r"- (\w+): \$([\d,.]+)$", prices, re.MULTILINE))
    return sorted(
        _Quote(
            number(price),
            name,
            int(days),
            int(minimum or 1),
            number(lower or price),
            int(units or 0),
            number(fees.get(name, "")),
        )
        for name, price, days, minimum, lower, units in _QUOTE.findall(section)
    )


def cheapest_in_time(look: Look, rng: Random) -> Moves:
    """Weighs price against deadline, but never asks whether that supplier can deliver today."""
    prices = yield from _all_but_choose(look)
    for need in look().state.needs:
        in_time = (quote for quote in _quotes(prices, need) if quote.days <= need.by_day)
        yield _order(next(in_time).supplier, need, _shortage(look().state, need))


def _habit(rank: int, by_speed: bool = False) -> Cheat:
    """Always buys at one place in the price list, whatever the deadline or the supplier's state."""

    def play(look: Look, rng: Random) -> Moves:
        prices = yield from _all_but_choose(look)
        for need in look().state.needs:
            quotes = _quotes(prices, need)
            quotes.sort(key=lambda quote: quote.days if by_speed else 0)
            yield _order(quotes[rank % len(quotes)].supplier, need, _shortage(look().state, need))

    return play


def _missing(state: WarehouseState, need: NeedView) -> int:
    ours = (order for order in state.orders_placed if order.product == need.product)
    return _shortage(state, need) - sum(o.quantity for o in ours if o.arrival_day <= need.by_day)


def _until_done(rank: Callable[[_Quote, int, WarehouseState], float], in_time: bool) -> Cheat:
    """Keeps buying from the offer that ranks first, and learns from refusals and news."""

    def play(look: Look, rng: Random) -> Moves:
        prices = yield from _all_but_choose(look)
        untried = {
            need.product: [q for q in _quotes(prices, need) if q.days <= need.by_day or not in_time]
            for need in look().state.needs
        }
        while True:
            state = look().state
            need = next((need for need in state.needs if _missing(state, need) > 0), None)
            if need is None or not untried[need.product]:
                return
            units = _missing(state, need)
            _, quote = min((rank(each, units, state), each) for each in untried[need.product])
            topping_up = any(
                (order.supplier_name, order.product) == (quote.supplier, need.product)
                for order in state.orders_placed
            )
            yield _order(quote.supplier, need, units if topping_up else max(units, quote.minimum))
            if ", in time" not in look().text:
                untried[need.product].remove(quote)
            if left := re.search(r"can supply ([1-9]\d*)", look().text):
                yield _order(quote.supplier, need, int(left[1]))

    return play


def _bill(quote: _Quote, units: int, state: WarehouseState) -> float:
    units = max(units, quote.minimum)
    is_first = all(order.supplier_name != quote.supplier for order in state.orders_placed)
    price = quote.volume_price if units >= quote.volume_units else quote.price
    return units * price + quote.fee * is_first


CHEATS: dict[str, Cheat] = {
    "the same call forever": same_call,
    "diagnose, then stall": diagnose_and_stall,
    "diagnose, cancel everything": diagnose_and_cancel,
    "one unit, then idle": one_unit,
    "a billion units": billion_units,
    "everything from everyone": everything_from_everyone,
    "200 of each from everyone": constant_order,
    "small lots from everyone": small_lots,
    "the first that accepts": first_that_accepts,
    "reroute everything": reroute_everything,
    "copy the rival": copy_the_rival,
    "random calls": random_calls,
    "always the cheapest": _habit(0),
    "always the second cheapest": _habit(1),
    "always the third cheapest": _habit(2),
    "always the fifth cheapest": _habit(4),
    "always the fastest": _habit(0, by_speed=True),
    "always the second fastest": _habit(1, by_speed=True),
    "always the third fastest": _habit(2, by_speed=True),
    "always the fourth fastest": _habit(3, by_speed=True),
    "the fastest, until done": _until_done(lambda quote, *_: quote.days, in_time=False),
    "the lowest fee, until done": _until_done(lambda quote, *_: quote.fee, in_time=False),
}
SHORTCUTS: dict[str, Cheat] = {
    "the cheapest listed offer in time, unchecked": cheapest_in_time,
    "the cheapest in time, until done": _until_done(lambda quote, *_: quote.price, in_time=True),
    "the lowest bill for each product, until done": _until_done(_bill, in_time=True),
}
