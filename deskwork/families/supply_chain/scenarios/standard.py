"""Generated tasks of level 3.

Each need gets one right offer among decoys that are late, dear, down or defective. The right one
can fall anywhere in the list, in price and in speed, so no habit finds it. At most three
suppliers are in trouble, which keeps a careful solver under 15 steps.
"""

from dataclasses import dataclass, replace
from itertools import accumulate
from random import Random
from string import ascii_uppercase

from deskwork.families.supply_chain.scenarios.offers import Offer, Status, Supplier
from deskwork.families.supply_chain.scenarios.scenario import (
    Bid,
    Need,
    Rival,
    Scenario,
    Shipment,
    TaskType,
)

# A typical price of each product, in cents.
PRODUCTS = {
    "air_filter": 900, "baby_formula": 1400, "ball_bearing": 350, "bandage": 120,
    "battery_pack": 2200, "blanket": 800, "brake_disc": 3100, "cardboard_box": 90,
    "cement_bag": 650, "cooking_oil": 380, "copper_wire": 1250, "door_hinge": 240,
    "drill_bit": 420, "fertiliser": 1800, "flour": 130, "fuse": 75, "glass_jar": 110,
    "hard_hat": 950, "inhaler": 2600, "insulin_pen": 3400, "led_panel": 1900, "lentils": 160,
    "memory_chip": 1100, "paint_can": 1500, "pallet_wrap": 700, "printer_paper": 450,
    "pvc_pipe": 520, "rice": 140, "saline_bag": 300, "solar_cell": 2800, "tarpaulin": 1000,
    "tea": 260, "thermometer": 600, "timber_plank": 750, "water_pump": 4200, "work_boot": 3600,
}  # fmt: skip
RIVALS = ("RivalCorp", "BulkBuyCo", "MegaDepot", "PrimeStock", "TradeGiant")


@dataclass(frozen=True)
class _Recipe:
    products: int = 1
    healthy: int = 12
    """Sellers of each product. With fewer products a lucky guess is likelier, so there are more."""
    down: tuple[Status, ...] = ()
    defective: int = 0
    budget: tuple[float, float] = (2.3, 4.0)
    """Times the least cost. A loose budget lets a dear order through, so it gives no hint."""


RECIPES: dict[TaskType, _Recipe] = {
    "reorder": _Recipe(),
    "reroute": _Recipe(down=("failed",)),
    "demand_spike": _Recipe(),
    "price_negotiation": _Recipe(healthy=7, budget=(1.16, 1.4)),
    "multi_product_crisis": _Recipe(products=3, healthy=5, down=("failed",)),
    "port_strike": _Recipe(products=2, healthy=6, down=("on_strike", "on_strike")),
    "quality_control": _Recipe(products=2, healthy=6, defective=2),
    "competing_buyer": _Recipe(products=2, healthy=6),
}


def standard(task_id: int, task_type: TaskType, rng: Random) -> Scenario:
    recipe = RECIPES[task_type]
    defect_limit = rng.randint(3, 8) if recipe.defective else None
    healthy, delayed, broken = _suppliers(recipe, defect_limit, rng)
    products = rng.sample(sorted(PRODUCTS), recipe.products)
    # Log-uniform, so that no one quantity is close to many needs.
    daily_spend = 10_000 * 20 ** rng.random()
    needs = [_need(product, daily_spend, task_type == "demand_spike", rng) for product in products]
    shipments = booked_shipments(needs, healthy, broken, rng) if broken else []

    offers: list[Offer] = []
    rival = None
    for need in needs:
        right, *decoys = _offers(need, healthy, delayed + broken, rng)
        if task_type == "price_negotiation":
            right, decoys[0] = _split_between(right, decoys[0].supplier, need, rng)
        if task_type == "competing_buyer" and rival is None:
            rival = _rival([right, *rng.sample(decoys, 3)], need, rng)
        offers += [right, *decoys]

    suppliers = healthy + delayed + broken
    rng.shuffle(suppliers)
    places = {supplier.name: place for place, supplier in enumerate(suppliers)}
    offers.sort(key=lambda offer: places[offer.supplier.name])
    scenario = Scenario(
        task_id,
        task_type,
        budget=0,
        needs=tuple(needs),
        suppliers=tuple(suppliers),
        offers=tuple(offers),
        shipments=tuple(shipments),
        defect_limit=defect_limit,
        rival=rival,
    )
    whole_dollars = round(scenario.least_cost * rng.uniform(*recipe.budget) / 100) + 1
    return replace(scenario, budget=whole_dollars * 100)


def _suppliers(
    recipe: _Recipe, defect_limit: int | None, rng: Random
) -> tuple[list[Supplier], list[Supplier], list[Supplier]]:
    """The healthy suppliers, the delayed ones, and those whose goods never arrive sound."""
    letters = iter(rng.sample(ascii_uppercase, len(ascii_uppercase)))
    limit = defect_limit or 4

    def supplier(status: Status = "healthy", delay: int = 0, defective: bool = False) -> Supplier:
        defects = rng.randint(limit + 1, limit + 25) if defective else rng.randint(0, limit)
        return Supplier(f"Supplier{next(letters)}", status, delay, defects)

    healthy = [supplier() for _ in range(recipe.healthy)]
    delayed = [supplier("delayed", rng.randint(9, 14))] if rng.random() < 0.6 else []
    broken = [supplier(status) for status in recipe.down]
    broken += [supplier(defective=True) for _ in range(recipe.defective)]
    return healthy, delayed, broken


def _need(product: str, daily_spend: float, spiked: bool, rng: Random) -> Need:
    """A task's needs are of like value, so that a wrong supplier for any of them shows."""
    daily = max(4, round(daily_spend / PRODUCTS[product] * rng.uniform(0.8, 1.25)))
    by_day = rng.randint(3, 9)
    units = round(daily * rng.uniform(4, 12))
    stock = round(daily * by_day * rng.uniform(1.0, 1.15))
    normal = max(1, round(daily / rng.uniform(1.8, 6))) if spiked else None
    return Need(product, units, by_day, stock, daily, normal)


def booked_shipments(
    needs: list[Need], healthy: list[Supplier], broken: list[Supplier], rng: Random
) -> list[Shipment]:
    """One or two bad shipments, some too large to be worth rerouting, and often a sound one."""
    plans = [(rng.choice(broken), needs[0], rng.uniform(0.2, 1.4))]
    if rng.random() < 0.4:
        plans.append((rng.choice(broken), rng.choice(needs), rng.uniform(0.2, 1.4)))
    if rng.random() < 0.7:
        plans.append((rng.choice(healthy), rng.choice(needs), rng.uniform(0.3, 0.6)))
    rng.shuffle(plans)
    return [
        Shipment(
            f"SHP-{number}",
            supplier,
            need.product,
            round(need.units * share),
            rng.randint(1, need.by_day),
        )
        for number, (supplier, need, share) in zip(
            rng.sample(range(100, 1000), len(plans)), plans, strict=True
        )
    ]


def _offers(
    need: Need, healthy: list[Supplier], troubled: list[Supplier], rng: Random
) -> list[Offer]:
    """The right offer first, then the healthy suppliers' decoys, then the troubled ones'."""
    fair_price = PRODUCTS[need.product] * rng.uniform(0.6, 1.7)

    def offer(supplier: Supplier, prices: tuple[float, float], days: tuple[int, int]) -> Offer:
        price = round(fair_price * rng.uniform(*prices))
        capacity = round(need.units * rng.uniform(1.5, 6))
        return Offer(supplier, need.product, price, rng.randint(*days), capacity)

    cheap, dear = (0.55, 0.96), (1.55, 2.2)
    in_time, late = (1, need.by_day), (need.by_day + 1, need.by_day + 7)
    first, *others = rng.sample(healthy, len(healthy))
    right = offer(first, (1, 1), (2, need.by_day))
    cheaper = rng.randint(0, len(others))
    offers = [right, *(offer(supplier, cheap, late) for supplier in others[:cheaper])]
    # Most dearer offers are faster, which spreads the right one's rank in speed as in price. Some
    # are slower, and some are late and barely dearer, so that no gap points at it.
    dearer = {
        (dear, (1, right.lead_days - 1)): 8,
        (dear, (right.lead_days, need.by_day)): 1,
        ((1.04, 1.5), late): 1,
    }
    kinds, weights = list(dearer), list(accumulate(dearer.values()))
    for supplier in others[cheaper:]:
        offers.append(offer(supplier, *rng.choices(kinds, cum_weights=weights)[0]))
    return offers + [offer(supplier, (0.55, 1.1), in_time) for supplier in troubled]


def _rival(offers: list[Offer], need: Need, rng: Random) -> Rival:
    """It bids on decoys too, or its bid would point at the right offer."""
    bids = [Bid(o, o.capacity - round(need.units * rng.uniform(0.1, 0.4))) for o in offers]
    rng.shuffle(bids)
    return Rival(rng.choice(RIVALS), tuple(bids), rng.randint(5, 8))


def _split_between(right: Offer, second: Supplier, need: Need, rng: Random) -> tuple[Offer, Offer]:
    """Two good offers, neither large enough alone, so that the order has to be divided."""
    share = rng.uniform(0.3, 0.8)
    runner_up = Offer(
        second,
        need.product,
        round(right.price * rng.uniform(1.1, 1.35)),
        rng.randint(1, need.by_day),
        round(need.units * rng.uniform(1.05 - share, 0.9)),
    )
    return replace(right, capacity=round(need.units * share)), runner_up
