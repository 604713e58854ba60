"""A mean with its interval."""

from collections.abc import Sequence
from math import sqrt
from statistics import fmean, stdev
from typing import Self

from pydantic import BaseModel


def _student_95(degrees: int) -> float:
    """The two-sided 95% point of Student's t. The series is within 0.02 from 5 degrees up."""
    exact = {1: 12.706, 2: 4.303, 3: 3.182, 4: 2.776}
    return exact.get(degrees, 1.96 + 2.38 / degrees + 3.2 / degrees**2)


class Estimate(BaseModel):
    """A mean score, with its 95% interval by Student's t."""

    mean: float
    low: float
    high: float

    @classmethod
    def of(cls, scores: Sequence[float]) -> Self:
        mean, size = fmean(scores), len(scores)
        margin = _student_95(size - 1) * stdev(scores) / sqrt(size) if size > 1 else 0.0
        return cls(mean=round(mean, 4), low=round(mean - margin, 4), high=round(mean + margin, 4))
