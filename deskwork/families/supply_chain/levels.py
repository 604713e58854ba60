"""What the level changes in the rules and the score. The generators hold the rest."""

from dataclasses import dataclass, replace

MAX_STEPS = 25


@dataclass(frozen=True, slots=True)
class Rules:
    """The defaults are level 3's."""

    one_order: bool = False
    """The first order ends the episode, and the price list tells the whole truth."""
    coupled: bool = False
    """Suppliers have minimums, volume prices, fees and shared capacity, and there is news."""
    max_steps: int = MAX_STEPS
    quick_steps: int | None = 15
    """Full marks for speed need fewer steps than this. With None, any number will do."""
    diagnosis_alone: float = 0.10
    """What the lookups earn before anything is bought."""
    tolerance_percent: float = 15
    """How far over the least cost a task still counts as solved."""
    halving_overspend: float = 0.30
    """The overspend that halves the credit for a task that is not solved."""


# One guess in six is right, so a miss must earn little for guessing to stay under 0.30.
_ONE_ORDER = Rules(one_order=True, max_steps=1, quick_steps=None, diagnosis_alone=0.02)
_COUPLED = Rules(coupled=True, max_steps=40, quick_steps=None, diagnosis_alone=0.05)
RULES = {
    1: _ONE_ORDER,
    2: replace(_ONE_ORDER, max_steps=3),
    3: Rules(),
    4: replace(_COUPLED, tolerance_percent=2, halving_overspend=0.03),
    5: replace(_COUPLED, tolerance_percent=0.5, halving_overspend=0.01),
}
