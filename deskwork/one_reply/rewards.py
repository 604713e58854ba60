"""What a user's reward function may return, and how that becomes a score."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from math import isfinite
from typing import Any, SupportsFloat

from pydantic_core import to_json

from deskwork.core.errors import InvalidRequestError, JudgeError
from deskwork.core.names import quote
from deskwork.core.score import CEILING, FLOOR


@dataclass(frozen=True)
class Reward:
    """A score, with anything worth keeping beside it. A `reason` in the metadata is shown."""

    score: float
    metadata: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class ScoreRange:
    """The range that a reward function declares."""

    low: float
    high: float

    def __post_init__(self) -> None:
        if not (isfinite(self.low) and isfinite(self.high) and self.low < self.high):
            raise InvalidRequestError(f"score_range should be finite and rising, not {self}.")

    def __str__(self) -> str:
        return f"{self.low:g} to {self.high:g}"

    def verdict(self, returned: object) -> dict[str, Any]:
        """The function's result as JSON. One that cannot be trusted is an error, not a zero."""
        score, metadata = getattr(returned, "score", returned), getattr(returned, "metadata", None)
        # Only the type is named, since the text that a function returns may be the answer.
        if isinstance(score, str) or not isinstance(score, SupportsFloat):
            raise _unusable(f"a {type(score).__name__}, not a number or a Reward")
        # Parts that should sum to a bound often pass it by a rounding error.
        bounded = min(max(float(score), self.low), self.high)
        if not abs(float(score) - bounded) <= 1e-6 * (self.high - self.low):
            raise _unusable(f"{quote(float(score))}, outside its score_range of {self}")
        if not isinstance(metadata, Mapping | None):
            raise _unusable(f"metadata that is a {type(metadata).__name__}, not a mapping")
        kept = to_json(dict(metadata or {}), inf_nan_mode="strings", fallback=_plain)
        return {"score": bounded, "metadata": json.loads(kept)}

    def held(self, score: float) -> float:
        """The same place within 0.01..0.99."""
        return FLOOR + (CEILING - FLOOR) * (score - self.low) / (self.high - self.low)


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else repr(value)


def _unusable(what: str) -> JudgeError:
    return JudgeError(f"The reward function returned {what}. Nothing was applied or scored.")
