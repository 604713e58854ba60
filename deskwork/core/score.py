"""Scores that explain themselves."""

from dataclasses import dataclass

from pydantic import BaseModel, ConfigDict

FLOOR = 0.01
CEILING = 0.99
SUCCESS = 0.85
# Scores are rounded so that float noise never decides a threshold or a comparison.
DIGITS = 6


class Layer(BaseModel):
    """One named part of a score. A penalty has a negative value and a maximum of zero."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    name: str
    value: float
    max: float
    reason: str


@dataclass(frozen=True, slots=True)
class Score:
    """Layers, and their sum held to 0.01..0.99."""

    layers: tuple[Layer, ...]

    def __post_init__(self) -> None:
        if not self.layers:
            raise ValueError("a score needs at least one layer: a task must check something")

    @property
    def total(self) -> float:
        return min(CEILING, max(FLOOR, round(sum(layer.value for layer in self.layers), DIGITS)))
