"""The score, from what the orders achieve and what they cost.

Short of success, the score climbs towards the highest rung that the agent has reached, in
proportion to `progress`: the share of the shortage covered, discounted for wasted money.
"""

from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from deskwork.core import Layer, Score
from deskwork.core.score import DIGITS, SUCCESS
from deskwork.families.supply_chain.levels import Rules
from deskwork.families.supply_chain.scenarios.scenario import Scenario, dollars
from deskwork.families.supply_chain.world import (
    FREE_REPEATS,
    CallKey,
    Warehouse,
    call_key,
    kept,
    reports_that_matter,
)

VALID_CALL = 0.05
DIAGNOSIS = 0.20
HANDLING_ALONE = 0.02
COST = 0.10
SPEED = 0.04
REPEAT = 0.02
OVERDRAFT = 0.35
COVERAGE_ALONE = 0.04

_GROUNDWORK = VALID_CALL + DIAGNOSIS
_CARELESS = 0.5
_ALL_MET = "Every need is met, and no bad shipment is left."
_MEDDLED = " You cancelled or rerouted a good shipment, which halves the credit."
_MET_RUNG = 0.75


class _Standing(NamedTuple):
    """What the deals so far come to."""

    solved: bool
    progress: float
    outcome: Layer
    cost: float


def score(world: Warehouse, steps: int) -> Score:
    rules = world.scenario.rules
    solved, progress, outcome, cost = (_coupled_standing if rules.coupled else _standing)(world)
    cost_reason = (
        f"Counts once every need is met for at most {rules.tolerance_percent}% "
        "over the lowest possible cost."
    )
    if world.is_over(steps):
        least = world.scenario.least_cost
        cost_reason = (
            f"You spent {dollars(world.spent)}, and the task can be done for {dollars(least)}."
        )
    return Score(
        (
            _valid_call(world),
            _diagnosis(world, progress),
            outcome,
            _layer("cost", cost, COST, cost_reason),
            _speed(steps, rules) if solved else _UNSOLVED_SPEED,
            _repeats(world),
            *_overdrafts(world),
        )
    )


@kept
def _standing(world: Warehouse) -> _Standing:
    scenario = world.scenario
    covered, coverage = _covered(world)
    # Against the least cost of what is covered, so that stopping halfway hides no dear supplier.
    worth = sum(scenario.least_cost_of(p, units) for p, units in covered.items() if units)
    excess = world.spent - worth if worth else 0
    # In whole numbers, so that float noise never decides the threshold.
    allowed = scenario.rules.tolerance_percent * worth
    careful = _is_careful(world)
    solved = world.finished and careful and 100 * excess <= allowed

    if solved:
        progress, rung, reason = 1.0, SUCCESS, _ALL_MET
    else:
        progress = coverage * _thrift(world, excess / (worth or 1)) * (1 if careful else _CARELESS)
        rung, reason = _rung(world, coverage)
    if not careful:
        reason += _MEDDLED
    if not solved and (excess > 0 or (world.spent and not worth)):
        reason += " Some money went on goods that were too dear, too late or not needed."
    if progress and not solved:
        reason += f" Until the task is solved, the score is capped at {rung:.2f}."
    handling = HANDLING_ALONE * _handled_share(world) if careful else 0.0

    cost = COST * ((allowed - 100 * excess) / allowed) if solved else 0.0
    value = _between(handling, rung - _GROUNDWORK, progress)
    return _Standing(
        solved, progress, _layer("outcome", value, SUCCESS - _GROUNDWORK, reason), cost
    )


@kept
def _coupled_standing(world: Warehouse) -> _Standing:
    """Cost counts only at the end, or the score would tell which orders are in the best plan."""
    scenario, careful, most = world.scenario, _is_careful(world), SUCCESS - _GROUNDWORK
    if not world.finished:
        # A half for each side of the news, so that bringing it on never lowers the score.
        share = (_covered(world)[1] + (scenario.disruption is None)) / 2
        reason = "Covering the needs earns a little. The rest comes at the end, by what you spent."
        return _Standing(False, 0.0, _layer("outcome", COVERAGE_ALONE * share, most, reason), 0.0)

    least = scenario.least_cost
    excess, allowed = world.spent - least, scenario.rules.tolerance_percent * least
    if careful and 100 * excess <= allowed:
        cost = COST * (allowed - 100 * excess) / allowed
        return _Standing(True, 1.0, _layer("outcome", most, most, _ALL_MET), cost)
    progress = _thrift(world, excess / least) * (1 if careful else _CARELESS)
    reason = (
        f"Every need is met, for {excess / least:.1%} over the least cost."
        f"{'' if careful else _MEDDLED} The task is not solved, so the score is capped at "
        f"{_MET_RUNG:.2f}."
    )
    value = _between(COVERAGE_ALONE, _MET_RUNG - _GROUNDWORK, progress)
    return _Standing(False, progress, _layer("outcome", value, most, reason), 0.0)


def _covered(world: Warehouse) -> tuple[dict[str, int], float]:
    """The units of each shortage that arrive in time, and their mean share."""
    shortages = world.scenario.shortages
    covered = {p: max(0, short - world.missing(p)) for p, short in shortages.items()}
    return covered, sum(covered[p] / short for p, short in shortages.items()) / len(covered)


def _is_careful(world: Warehouse) -> bool:
    return all(shipment in world.pending for shipment in world.scenario.sound_shipments)


@lru_cache(maxsize=1024)
def _layer(name: str, value: float, most: float, reason: str) -> Layer:
    """Most layers recur from step to step, and they are immutable, so they are shared."""
    return Layer(name=name, value=round(value, DIGITS), max=round(most, DIGITS), reason=reason)


_UNSOLVED_SPEED = _layer("speed", 0.0, SPEED, "Counts once the task is solved.")


def _between(start: float, end: float, progress: float) -> float:
    return start + (end - start) * progress


def _thrift(world: Warehouse, overspend: float) -> float:
    """Near 1 for a small overspend, a half at the level's mark, and under 0.06 from twice that."""
    return 1 / (1 + (overspend / world.scenario.rules.halving_overspend) ** 4)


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
        return _MET_RUNG, f"The need for {key} is met."
    if coverage and _only_shipments_are_missing(world):
        return 0.65, "All that is left is to replace the stranded or defective shipments."
    if coverage:
        return 0.50, "Your orders cover part of what is needed in time."
    if _handled_share(world):
        return 0.50, "You dealt with a bad shipment, but bought nothing that covers a need."
    return 0.50, "No order covers a need in time."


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
        return _layer("valid_call", VALID_CALL, VALID_CALL, "You made a valid tool call.")
    return _layer("valid_call", 0.0, VALID_CALL, "You have made no valid tool call.")


@kept
def _calls_that_matter(scenario: Scenario) -> list[CallKey]:
    return list(map(call_key, reports_that_matter(scenario)))


def _diagnosis(world: Warehouse, progress: float) -> Layer:
    wanted, calls = _calls_that_matter(world.scenario), world.calls
    made = len(set(calls).intersection(wanted))
    if (rules := world.scenario.rules).one_order:
        return _checks_made(made, len(wanted), rules.diagnosis_alone, progress)
    made += "check_supplier_status" in [call[0] for call in calls]
    return _checks_made(made, len(wanted) + 1, rules.diagnosis_alone, progress)


@lru_cache(maxsize=1024)
def _checks_made(made: int, wanted: int, alone: float, progress: float) -> Layer:
    if not wanted:
        reason = "This task needs no lookup, so these marks come as your order covers the need."
        return _layer("diagnosis", DIAGNOSIS * progress, DIAGNOSIS, reason)
    value = _between(alone * made / wanted, DIAGNOSIS, progress)
    reason = f"You made {made} of the {wanted} lookups that matter in this task."
    if progress < 1:
        reason += " The rest of these marks come as your orders cover the needs."
    elif made < wanted:
        reason += " Covering every need earns these marks in full all the same."
    return _layer("diagnosis", value, DIAGNOSIS, reason)


def _speed(steps: int, rules: Rules) -> Layer:
    value, reason = SPEED, f"Solved in step {steps}."
    if quick := rules.quick_steps:
        reason += f" Full marks need under {quick} steps."
        if steps >= quick:
            # Starts a full point lower, so that a slow solution never rounds to 0.99.
            value = (SPEED - 0.01) * (rules.max_steps - steps) / (rules.max_steps - quick)
    return _layer("speed", value, SPEED, reason)


def _overdrafts(world: Warehouse) -> list[Layer]:
    if not (orders := world.overdrafts):
        return []
    reason = f"Orders that the budget could not cover, at a cost of {OVERDRAFT} each: {orders}."
    return [_layer("over_budget", -OVERDRAFT * orders, 0.0, reason)]


def _repeats(world: Warehouse) -> Layer:
    calls, different, repeats = world.calls, set(world.calls), 0
    if len(different) < len(calls):
        repeats = sum(max(0, calls.count(call) - FREE_REPEATS) for call in different)
    reason = f"Calls made for a third time or more, at a cost of {REPEAT} each: {repeats}."
    return _layer("repeats", 0 - REPEAT * repeats, 0.0, reason)
