"""Levels 1 and 2: one order from a short price list, on which each faster offer is dearer."""

from dataclasses import replace
from random import Random
from string import ascii_uppercase
from typing import Any

from deskwork.families.supply_chain.scenarios.offers import Offer, Supplier
from deskwork.families.supply_chain.scenarios.scenario import Need, Scenario, TaskType

# Short names, since a small model writes one in every answer.
_PRODUCTS = ("bread", "coffee", "cotton", "flour", "paint", "paper", "rice", "salt", "soap", "tea")
_CHOICES = 6
_LAST_DAY = 9
_DEFECT_LIMIT = 5
_SOLD_OUT: dict[str, Any] = {}
# What is wrong with the supplier of one more offer, in the types that have such a catch.
_CATCHES: dict[TaskType, dict[str, Any]] = {
    "reroute": {"status": "failed"},
    "multi_product_crisis": {"status": "failed"},
    "port_strike": {"status": "on_strike"},
    "quality_control": {"defect_percent": 4 * _DEFECT_LIMIT},
    "competing_buyer": _SOLD_OUT,
}


def one_order(task_id: int, task_type: TaskType, level: int, rng: Random) -> Scenario:
    product, units = rng.choice(_PRODUCTS), rng.randint(10, 99)
    catch = _CATCHES.get(task_type)
    offers = _slowest_first(product, _CHOICES + (catch is not None), rng)
    usable = list(offers)
    if catch is not None:
        spoilt = usable.pop(place := rng.randrange(len(offers)))
        offers[place] = replace(
            spoilt,
            supplier=replace(spoilt.supplier, **catch),
            capacity=0 if catch is _SOLD_OUT else spoilt.capacity,
        )
    # Each usable offer is as likely as any other to be the slowest that is in time.
    days = [_LAST_DAY + 1, *(offer.lead_days for offer in usable)]
    right = rng.randint(1, _CHOICES)
    by_day = rng.randrange(days[right], days[right - 1])
    spiked = level == 2 and task_type == "demand_spike"
    daily = max(2, units // by_day)
    need = Need(product, units, by_day, 0, daily, daily // 2 if spiked else None)
    # Enough for any offer, and not a multiple of the units, which may be hidden.
    budget = 100 * offers[-1].price
    rng.shuffle(offers)
    return Scenario(
        task_id,
        task_type,
        budget=budget,
        needs=(need,),
        suppliers=tuple(offer.supplier for offer in offers),
        offers=tuple(offers),
        defect_limit=_DEFECT_LIMIT if task_type == "quality_control" else None,
        level=level,
    )


def _slowest_first(product: str, count: int, rng: Random) -> list[Offer]:
    days = sorted(rng.sample(range(1, _LAST_DAY + 1), count), reverse=True)
    offers, price = [], rng.randint(2, 12)
    for letter, lead_days in zip(rng.sample(ascii_uppercase, count), days, strict=True):
        supplier = Supplier(f"Supplier{letter}")
        offers.append(Offer(supplier, product, 100 * price, lead_days, capacity=1000))
        price = round(price * rng.uniform(1.55, 1.9))
    return offers
