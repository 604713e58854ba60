"""The score, from what the orders achieve and what they cost.

Short of success, the score climbs towards the highest rung that the agent has reached, in
proportion to `progress`: the share of the shortage covered, discounted for wasted money.
"""

from collections import Counter
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from deskwork.core import Layer, Score
from deskwork.core.score import DIGITS, SUCCESS
from deskwork.families.supply_chain.scenarios.scenario import dollars
from deskwork.families.supply_chain.world import (
    FREE_REPEATS,
    MAX_STEPS,
    CallKey,
    Warehouse,
    call_key,
    kept_across_lookups,
    reports_that_matter,
)

VALID_CALL = 0.05
DIAGNOSIS_ALONE = 0.10
DIAGNOSIS = 0.20
HANDLING_ALONE = 0.02
COST = 0.10
SPEED = 0.04
REPEAT = 0.02
COST_TOLERANCE = Fraction(15, 100)
QUICK_STEPS = 15

_GROUNDWORK = VALID_CALL + DIAGNOSIS
_HALVING_OVERSPEND = 0.30
_CARELESS = 0.5


class _Standing(NamedTuple):
    """What the deals so far come to."""

    solved: bool
    progress: float
    outcome: Layer
    cost: float


def score(world: Warehouse, steps: int) -> Score:
    solved, progress, outcome, cost = _standing(world)
    cost_reason = "Counts once the task is solved within 15% of the least cost."
    if world.finished or steps >= MAX_STEPS:
        least = world.scenario.least_cost
        cost_reason = f"Spent {dollars(world.spent)}; least cost is {dollars(least)}."
    speed_reason = f"Solved in step {steps}." if solved else "Counts once the task is solved."
    return Score(
        (
            _valid_call(world),
            _diagnosis(world, progress),
            outcome,
            _layer("cost", cost, COST, cost_reason),
            _layer("speed", _speed(steps) if solved else 0.0, SPEED, speed_reason),
            _repeats(world),
        )
    )


@kept_across_lookups
def _standing(world: Warehouse) -> _Standing:
    scenario = world.scenario
    covered = {
        product: max(0, short - world.missing(product))
        for product, short in scenario.shortages.items()
    }
    coverage = sum(covered[p] / short for p, short in scenario.shortages.items()) / len(covered)
    # Against the least cost of what is covered, so that stopping halfway hides no dear supplier.
    worth = sum(scenario.least_cost_of(p, units) for p, units in covered.items() if units)
    overspend = Fraction(world.spent - worth, worth) if worth else Fraction(0)
    careful = all(shipment in world.pending for shipment in scenario.sound_shipments)
    solved = world.finished and careful and overspend <= COST_TOLERANCE

    if solved:
        progress, rung, reason = 1.0, SUCCESS, "Every need is met and every shipment handled."
    else:
        progress = coverage * _thrift(float(overspend)) * (1 if careful else _CARELESS)
        rung, reason = _rung(world, coverage)
    if not careful:
        reason += " A sound shipment was disturbed."
    if not solved and (overspend > 0 or (world.spent and not worth)):
        reason += " Money went on dear, late or surplus goods."
    handling = HANDLING_ALONE * _handled_share(world) if careful else 0.0

    cost = COST * float(1 - overspend / COST_TOLERANCE) if solved else 0.0
    value = _between(handling, rung - _GROUNDWORK, progress)
    return _Standing(
        solved, progress, _layer("outcome", value, SUCCESS - _GROUNDWORK, reason), cost
    )


@lru_cache(maxsize=1024)
def _layer(name: str, value: float, most: float, reason: str) -> Layer:
    """Most layers recur from step to step, and they are immutable, so they are shared."""
    return Layer(name=name, value=round(value, DIGITS), max=round(most, DIGITS), reason=reason)


def _between(start: float, end: float, progress: float) -> float:
    return start + (end - start) * progress


def _thrift(overspend: float) -> float:
    """Near 1 for a small overspend, a half at 30%, and under 0.06 from 60%."""
    return 1 / (1 + (overspend / _HALVING_OVERSPEND) ** 4)


def _rung(world: Warehouse, coverage: float) -> tuple[float, str]:
    scenario = world.scenario
    key = scenario.needs[0].product
    if not world.missing(key) and all(shipment.product != key for shipment in world.waiting):
        insight = sum(
            purchase.quantity
            for purchase in world.purchases
            if purchase.timely_insight and purchase.in_time and purchase.offer.product == key
        )
        if insight >= scenario.shortages[key]:
            when = "before the rival" if scenario.rival else "after reading the quality report"
            return 0.80, f"The need for {key} was met {when}."
        return 0.75, f"The need for {key} is met."
    if coverage and _only_shipments_are_missing(world):
        return 0.65, "The orders are right; only a bad shipment or its units remain."
    if coverage:
        return 0.50, "Part of the shortage is covered in time."
    if _handled_share(world):
        return 0.50, "A bad shipment is handled, but none of the shortage is covered."
    return 0.50, "None of the shortage is covered."


def _only_shipments_are_missing(world: Warehouse) -> bool:
    # Cancelled ones count too: cancelling and then ordering is as good as rerouting.
    unreplaced: Counter[str] = Counter()
    for shipment in world.scenario.bad_shipments:
        if shipment in world.pending or shipment in world.cancelled:
            unreplaced[shipment.product] += shipment.quantity
    return all(
        world.missing(product) <= unreplaced[product] for product in world.scenario.shortages
    )


def _handled_share(world: Warehouse) -> float:
    bad = world.scenario.bad_shipments
    return 1 - len(world.waiting) / len(bad) if bad else 0.0


def _valid_call(world: Warehouse) -> Layer:
    if world.calls:
        return _layer("valid_call", VALID_CALL, VALID_CALL, "A valid call was made.")
    return _layer("valid_call", 0.0, VALID_CALL, "No valid call yet.")


@kept_across_lookups
def _calls_that_matter(world: Warehouse) -> list[CallKey]:
    return list(map(call_key, reports_that_matter(world.scenario)))


def _diagnosis(world: Warehouse, progress: float) -> Layer:
    checks = [call in world.calls for call in _calls_that_matter(world)]
    checks.append("check_supplier_status" in [call[0] for call in world.calls])
    value = _between(DIAGNOSIS_ALONE * sum(checks) / len(checks), DIAGNOSIS, progress)
    reason = f"Made {sum(checks)} of the {len(checks)} checks that bear on this task."
    if progress < 1:
        reason += " The rest comes as needs are covered."
    elif not all(checks):
        reason += " Covering the needs earns the rest."
    return _layer("diagnosis", value, DIAGNOSIS, reason)


def _speed(steps: int) -> float:
    if steps < QUICK_STEPS:
        return SPEED
    # Starts a full point lower, so that a slow solution never rounds to 0.99.
    return (SPEED - 0.01) * (MAX_STEPS - steps) / (MAX_STEPS - QUICK_STEPS)


def _repeats(world: Warehouse) -> Layer:
    calls, different, repeats = world.calls, set(world.calls), 0
    if len(different) < len(calls):
        repeats = sum(max(0, calls.count(call) - FREE_REPEATS) for call in different)
    reason = f"Calls repeated past the second time: {repeats}."
    return _layer("repeats", 0 - REPEAT * repeats, 0.0, reason)
