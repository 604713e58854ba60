"""The score: the outcome, scaled by the reasoning, less the penalties."""

from collections.abc import Iterator

from deskwork.core import Layer, Score
from deskwork.families.policy.reasoning import MOST_DIAGNOSIS
from deskwork.families.policy.world import MAX_STEPS, Desk

OUTCOME = 0.9
REASONING = 0.2
STEP_COST = 0.02
REPEAT_COST = 0.3
HEDGE_COST = 0.05
_MOST_HEDGES = 4


def score(desk: Desk) -> Score:
    return Score((*_merits(desk), *_costs(desk)))


def merit(desk: Desk) -> float:
    """The score before the cost of steps and repeats. An improvement must beat its best."""
    return sum(layer.value for layer in _merits(desk))


def _merits(desk: Desk) -> Iterator[Layer]:
    outcome, reasoning = OUTCOME * desk.outcome, REASONING * desk.outcome * desk.reasoning.value
    reason = f"The rules close {desk.outcome:.0%} of the gap on the hidden incidents."
    yield _layer("outcome", outcome, OUTCOME, reason)
    yield _layer("reasoning", reasoning, REASONING, desk.reasoning.reason)
    earned = outcome + reasoning
    if desk.cap:
        reason = f"{desk.cap.reason} That caps the score at {desk.cap.value:.2f}."
        yield _layer("realism", min(0, desk.cap.value - earned), 0, reason)
    if desk.diagnosis:
        # It is the least that the proposal earns, and never adds to a working rule's score.
        extra = max(0, desk.diagnosis.value - earned)
        yield _layer("diagnosis", extra, MOST_DIAGNOSIS, desk.diagnosis.reason)
    if desk.hedges:
        cost = HEDGE_COST * min(len(desk.hedges), _MOST_HEDGES)
        yield _layer("hedges", -cost, 0, f"Hedges: {', '.join(desk.hedges)}.")


def _costs(desk: Desk) -> Iterator[Layer]:
    if (later := desk.steps - 1) > 0:
        yield _layer("steps", -STEP_COST * later, 0, f"Steps after the first: {later}.")
        reason = f"Steps that clearly beat the best before them: {desk.improvements}."
        most = STEP_COST * (MAX_STEPS - 1)
        yield _layer("improvement_bonus", STEP_COST * desk.improvements, most, reason)
    if desk.repeats:
        reason = f"Proposals that repeat an earlier one: {desk.repeats}."
        yield _layer("repetition", -REPEAT_COST * desk.repeats, 0, reason)


def _layer(name: str, value: float, most: float, reason: str) -> Layer:
    return Layer(name=name, value=round(value, 6), max=most, reason=reason)
