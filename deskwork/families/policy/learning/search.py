"""Searching labelled incidents for a short rule with a high F1.

A rule is an "or" of clauses, each an "and" of tests. A beam search finds the best clause given
the others, and each is refitted in turn. Sets of incidents are bits, 64 to a word.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from deskwork.families.policy.incidents.table import Field, Incidents, Mask, Numbers
from deskwork.families.policy.language.conditions import (
    Check,
    Compare,
    Condition,
    Empty,
    OneOf,
    all_of,
    any_of,
)

Bits = NDArray[np.uint64]
Clause = tuple[int, ...]

_MOST_CUTS = 24
_BEAM = 12
_REFITS = 2
# What a false alarm costs, in violations caught. Each price leads the search another way.
_PRICES = (0.8, 2.0, 6.0)


def best_rule(
    incidents: Incidents, most_clauses: int, most_tests: int, test_cost: float
) -> Condition:
    """`test_cost` is how many incidents a test must put right to earn its place."""
    checks = list(candidates(incidents))
    if not checks:
        return any_of([])
    bits = np.array([as_bits(check.holds(incidents)) for check in checks])
    truth = incidents.violation
    search = _Search(bits, as_bits(truth), as_bits(~truth), most_tests, test_cost)
    clauses = max((search.cover(price, most_clauses) for price in _PRICES), key=search.worth)
    return any_of(all_of(checks[index] for index in clause) for clause in clauses)


def candidates(incidents: Incidents) -> Iterator[Check]:
    for field, column in zip(incidents.fields, incidents.values, strict=True):
        for check in _checks(field, column[~np.isnan(column)]):
            yield from (check, ~check)
        if np.isnan(column).any():
            yield from (Empty(field), ~Empty(field))


def _checks(field: Field, filled: Numbers) -> list[Check]:
    values = np.unique(filled)
    if field.type == "number":
        if len(values) > _MOST_CUTS:
            # Without the least value, which is most of a sparse column.
            rest = np.sort(filled[filled > values[0]])
            values = np.unique([values[0], *rest[np.arange(_MOST_CUTS) * len(rest) // _MOST_CUTS]])
        return [Compare(field, ">=", cut) for cut in values[1:].tolist()]
    if field.type == "boolean":
        return [OneOf(field, (1,))]
    held = values.tolist()
    pairs = [(held[0], other) for other in held[1:]] if len(held) == 4 else []
    return [OneOf(field, stored) for stored in [*zip(held), *pairs]]


def as_bits(mask: Mask) -> Bits:
    """Along the last axis."""
    padding = np.zeros((*mask.shape[:-1], -mask.shape[-1] % 64), dtype=bool)
    return np.packbits(np.concatenate([mask, padding], axis=-1), axis=-1).view(np.uint64)


def _count(bits: Bits) -> NDArray[np.int64]:
    return np.asarray(np.bitwise_count(bits).sum(axis=-1, dtype=np.int64))


@dataclass(frozen=True)
class _Search:
    checks: Bits
    bad: Bits
    good: Bits
    most_tests: int
    test_cost: float

    def cover(self, price: float, most_clauses: int) -> list[Clause]:
        clauses: list[Clause] = []
        for refit in range(_REFITS + 1):
            now = price if refit < _REFITS else _PRICES[0]
            for _ in range(len(clauses)):
                clauses = clauses[1:] + self._best_clause(clauses[1:], now)
            while len(clauses) < most_clauses and (more := self._best_clause(clauses, now)):
                clauses += more
        return clauses

    def worth(self, clauses: Sequence[Clause]) -> float:
        """F1, with the cost of the tests taken from the violations caught."""
        flagged = self._flagged(clauses)
        caught, alarms = int(_count(flagged & self.bad)), int(_count(flagged & self.good))
        cost = self.test_cost * sum(map(len, clauses))
        return (2 * caught - cost) / max(1, caught + alarms + int(_count(self.bad)))

    def _flagged(self, clauses: Sequence[Clause]) -> Bits:
        flagged = np.zeros_like(self.bad)
        for clause in clauses:
            flagged |= np.bitwise_and.reduce(self.checks[list(clause)])
        return flagged

    def _best_clause(self, others: Sequence[Clause], price: float) -> list[Clause]:
        """The clause that adds most to `others`, in a list that is empty if none adds anything."""
        left = ~self._flagged(others)
        beam: list[tuple[Clause, Bits]] = [((), left)]
        best: list[Clause] = []
        best_gain = 0.0
        for size in range(1, self.most_tests + 1):
            caught = np.array([_count(self.checks & (met & self.bad)) for _, met in beam])
            alarms = np.array([_count(self.checks & (met & self.good)) for _, met in beam])
            gain = caught - price * alarms - self.test_cost * size
            parent, check = divmod(int(gain.argmax()), len(self.checks))
            if gain[parent, check] > best_gain:
                best, best_gain = [(*beam[parent][0], check)], gain[parent, check]
            beam = self._widen(beam, caught**2 / np.maximum(1, caught + alarms))
        return best

    def _widen(
        self, beam: Sequence[tuple[Clause, Bits]], promise: Numbers
    ) -> list[tuple[Clause, Bits]]:
        """The most promising longer clauses, no two of which flag the same incidents."""
        longer: dict[bytes, tuple[Clause, Bits]] = {}
        for index in np.argsort(-promise, axis=None, kind="stable")[: 8 * _BEAM].tolist():
            parent, check = divmod(index, len(self.checks))
            met = beam[parent][1] & self.checks[check]
            longer.setdefault(met.tobytes(), ((*beam[parent][0], check), met))
            if len(longer) == _BEAM:
                break
        return list(longer.values())
