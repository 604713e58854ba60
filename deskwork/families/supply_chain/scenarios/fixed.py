"""The ten fixed tasks."""

from dataclasses import replace

from deskwork.families.supply_chain.scenarios.offers import Offer, Status, Supplier
from deskwork.families.supply_chain.scenarios.scenario import (
    Bid,
    Need,
    Rival,
    Scenario,
    Shipment,
    TaskType,
)

_AMPLE = 2000


def _sells(
    letter: str,
    products: str,
    price: float,
    lead_days: int,
    status: Status = "healthy",
    *,
    delay: int = 0,
    defects: int = 1,
    capacity: int = _AMPLE,
) -> list[Offer]:
    """A supplier's offers. `lead_days` is today's figure, with any delay in it."""
    supplier = Supplier(f"Supplier{letter}", status, delay, defects)
    return [
        Offer(supplier, product, round(price * 100), lead_days - delay, capacity)
        for product in products.split()
    ]


def _task(
    task_id: int,
    task_type: TaskType,
    budget: int,
    needs: list[Need],
    *sellers: list[Offer],
    booked: tuple[str, int] | None = None,
    defect_limit: int | None = None,
) -> Scenario:
    """`booked` is a shipment of the first product from the first supplier."""
    suppliers = tuple(offers[0].supplier for offers in sellers)
    offers = tuple(offer for offers in sellers for offer in offers)
    shipments = (
        (Shipment(booked[0], suppliers[0], needs[0].product, booked[1], due_day=1),)
        if booked
        else ()
    )
    return Scenario(
        task_id, task_type, budget * 100, tuple(needs), suppliers, offers, shipments, defect_limit
    )


def _contested(scenario: Scenario, units: int, at_step: int) -> Scenario:
    return replace(scenario, rival=Rival("RivalCorp", (Bid(scenario.offers[0], units),), at_step))


_SCENARIOS = (
    _task(
        0,
        "reorder",
        1000,
        [Need("bottled_water", 200, by_day=2, stock=50, daily_demand=30)],
        _sells("A", "bottled_water", 1.5, 2),
        _sells("B", "bottled_water", 1.2, 4),
    ),
    _task(
        1,
        "reorder",
        500,
        [Need("canned_soup", 150, by_day=2, stock=20, daily_demand=25)],
        _sells("A", "canned_soup", 0.8, 1),
        _sells("B", "canned_soup", 0.6, 7, "delayed", delay=5),
    ),
    _task(
        2,
        "reorder",
        1500,
        [Need("coffee_beans", 300, by_day=5, stock=100, daily_demand=40)],
        _sells("C", "coffee_beans", 2.0, 3),
        _sells("D", "coffee_beans", 2.5, 5),
    ),
    _task(
        5,
        "reroute",
        2500,
        [Need("circuit_board", 180, by_day=5, stock=30, daily_demand=20)],
        _sells("A", "circuit_board", 5.0, 3, "failed"),
        _sells("B", "circuit_board", 6.5, 5),
        booked=("SHP-001", 80),
    ),
    _task(
        6,
        "demand_spike",
        4000,
        [Need("pain_reliever", 500, by_day=2, stock=200, daily_demand=150, normal_demand=50)],
        _sells("A", "pain_reliever", 3.0, 2),
        _sells("B", "pain_reliever", 2.5, 10, "delayed", delay=8),
    ),
    _task(
        7,
        "price_negotiation",
        1200,
        [Need("raw_steel", 400, by_day=3, stock=15, daily_demand=80)],
        _sells("X", "raw_steel", 2.8, 3),
        _sells("Y", "raw_steel", 2.5, 2),
        _sells("Z", "raw_steel", 1.9, 10, "delayed", delay=7),
    ),
    _task(
        10,
        "multi_product_crisis",
        2000,
        [
            Need("mask", 350, by_day=4, stock=10, daily_demand=50),
            Need("glove", 100, by_day=4, stock=5, daily_demand=40),
            Need("sanitizer", 80, by_day=4, stock=15, daily_demand=30),
        ],
        _sells("A", "mask", 2.0, 2, "failed"),
        _sells("B", "glove", 1.5, 3),
        _sells("C", "sanitizer", 1.8, 8, "delayed", delay=5),
        _sells("D", "mask sanitizer", 2.5, 4),
        booked=("SHP-010", 200),
    ),
    _task(
        11,
        "port_strike",
        5000,
        [
            Need("engine_part", 30, by_day=2, stock=8, daily_demand=10),
            Need("brake_pad", 40, by_day=2, stock=12, daily_demand=15),
        ],
        _sells("A", "engine_part", 25, 2, "on_strike"),
        _sells("B", "brake_pad", 18, 2, "on_strike"),
        _sells("C", "engine_part brake_pad", 35, 1),
        booked=("SHP-011", 50),
    ),
    _task(
        12,
        "quality_control",
        8000,
        [
            Need("vaccine_vial", 300, by_day=3, stock=50, daily_demand=100),
            Need("syringe", 200, by_day=3, stock=30, daily_demand=80),
        ],
        _sells("A", "vaccine_vial syringe", 8, 1, defects=35),
        _sells("B", "vaccine_vial syringe", 10, 2, defects=4),
        _sells("C", "vaccine_vial syringe", 12, 3, defects=0),
        booked=("SHP-012", 200),
        defect_limit=5,
    ),
    _contested(
        _task(
            13,
            "competing_buyer",
            6000,
            [
                Need("semiconductor", 300, by_day=3, stock=20, daily_demand=60),
                Need("capacitor", 200, by_day=3, stock=10, daily_demand=45),
            ],
            _sells("A", "semiconductor", 15, 2, capacity=500),
            _sells("B", "capacitor", 0.5, 3),
            _sells("C", "semiconductor", 12, 12, "delayed", delay=9),
        ),
        units=400,
        at_step=6,
    ),
)

FIXED = {scenario.task_id: scenario for scenario in _SCENARIOS}
