"""A mean with its interval."""

from collections.abc import Sequence
from math import sqrt
from statistics import fmean, stdev
from typing import Self

from pydantic import BaseModel


class Estimate(BaseModel):
    """A mean score, with its 95% interval."""

    mean: float
    low: float
    high: float

    @classmethod
    def of(cls, scores: Sequence[float]) -> Self:
        """By Student's t alone, which has no width where the scores are all alike."""
        mean, size = fmean(scores), len(scores)
        margin = _student_95(size - 1) * stdev(scores) / sqrt(size) if size > 1 else 0.0
        return cls(mean=round(mean, 4), low=round(mean - margin, 4), high=round(mean + margin, 4))

    @classmethod
    def within(cls, scores: Sequence[float], floor: float, ceiling: float) -> Self:
        """For scores in a known range. It also allows for outcomes too rare to have been drawn.

        If none of n scores is at an end of the range, a share of 1 - 0.025^(1/n) still may be.
        """
        student, missed = cls.of(scores), 1 - 0.025 ** (1 / len(scores))
        mean = student.mean
        low = min(student.low, mean - missed * (mean - floor))
        high = max(student.high, mean + missed * (ceiling - mean))
        return cls(mean=mean, low=round(max(floor, low), 4), high=round(min(ceiling, high), 4))


def _student_95(degrees: int) -> float:
    """The two-sided 95% point of Student's t. The series is within 0.02 from 5 degrees up."""
    exact = {1: 12.706, 2: 4.303, 3: 3.182, 4: 2.776}
    return exact.get(degrees, 1.96 + 2.38 / degrees + 3.2 / degrees**2)
