"""The part of a rubric that only a person can score."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from deskwork.core.score import Layer, Score


@dataclass(frozen=True, slots=True)
class Criterion:
    """A layer that a person marks from 0 to 1. The reward never waits for it or guesses it."""

    name: str
    weight: float
    guide: str

    def pending(self) -> Layer:
        reason = f"Pending: a person scores this, for {self.weight:.0%} of the reviewed total."
        return Layer(name=self.name, value=0, max=0, reason=reason)


def reviewed_score(
    layers: Iterable[Layer], criteria: Sequence[Criterion], marks: Mapping[str, float]
) -> Score:
    """The computed layers scaled back to their share of the rubric, beside a person's marks."""
    share = 1 - sum(criterion.weight for criterion in criteria)
    computed = [
        layer.model_copy(update={"value": layer.value * share, "max": layer.max * share})
        for layer in layers
        if layer.name not in marks
    ]
    marked = [
        Layer(name=c.name, value=c.weight * marks[c.name], max=c.weight, reason="A person's mark.")
        for c in criteria
    ]
    return Score((*computed, *marked))
