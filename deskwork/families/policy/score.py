"""The score: the outcome, scaled by the reasoning, less the penalties."""

from collections.abc import Iterator

from deskwork.core import Layer, Score
from deskwork.core.levels import DEFAULT_LEVEL
from deskwork.families.policy.grading.reasoning import MOST_DIAGNOSIS
from deskwork.families.policy.world import LEAST_F1, MAX_STEPS, PolicyWorld

OUTCOME = 0.9
REASONING = 0.2
STEP_COST = 0.02
REPEAT_COST = 0.3
HEDGE_COST = 0.05
_MOST_HEDGES = 4


def score(world: PolicyWorld) -> Score:
    if world.case.level != DEFAULT_LEVEL:
        return Score((_outcome(world, 1),))
    return Score((*_merits(world), *_costs(world)))


def merit(world: PolicyWorld) -> float:
    """The score before the cost of steps and repeats. An improvement must beat its best."""
    return sum(layer.value for layer in _merits(world))


def _outcome(world: PolicyWorld, most: float) -> Layer:
    told = f"go {world.outcome:.0%} of the way from the starting rules to the best ones"
    if world.case.form:
        reached = world.case.scored_f1(world.in_force.framework)
        told = f"have an f1 of {reached:.2f}. Marks start at {LEAST_F1}, and are full at 1"
    reason = f"On incidents that you have not seen, the rules {told}."
    return _layer("outcome", most * world.outcome, most, reason)


def _merits(world: PolicyWorld) -> Iterator[Layer]:
    outcome, reasoning = OUTCOME * world.outcome, REASONING * world.outcome * world.reasoning.value
    yield _outcome(world, OUTCOME)
    yield _layer("reasoning", reasoning, REASONING, world.reasoning.reason)
    earned = outcome + reasoning
    if world.cap:
        reason = f"{world.cap.reason} So the score is capped at {world.cap.value:.2f}."
        yield _layer("realism", min(0, world.cap.value - earned), 0, reason)
    if world.diagnosis and earned < MOST_DIAGNOSIS:
        # It is the least that the proposal earns, and never adds to a working rule's score.
        extra = max(0, world.diagnosis.value - earned)
        yield _layer("diagnosis", extra, MOST_DIAGNOSIS, world.diagnosis.reason)
    if world.hedges:
        cost = HEDGE_COST * min(len(world.hedges), _MOST_HEDGES)
        yield _layer("hedges", -cost, 0, f"Hedging words cost marks: {', '.join(world.hedges)}.")


def _costs(world: PolicyWorld) -> Iterator[Layer]:
    if (later := world.steps - 1) > 0:
        reason = f"Each step after the first costs {STEP_COST}, and you took {later}."
        yield _layer("steps", -STEP_COST * later, 0, reason)
        reason = f"A step that clearly raises your best score is free: {world.improvements} did."
        most = STEP_COST * (MAX_STEPS - 1)
        yield _layer("improvement_bonus", STEP_COST * world.improvements, most, reason)
    if world.repeats:
        reason = f"Repeating a proposal costs {REPEAT_COST}, and you repeated {world.repeats}."
        yield _layer("repetition", -REPEAT_COST * world.repeats, 0, reason)


def _layer(name: str, value: float, most: float, reason: str) -> Layer:
    return Layer(name=name, value=round(value, 6), max=most, reason=reason)
