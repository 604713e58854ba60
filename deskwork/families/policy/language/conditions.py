"""What a rule compiles to.

A test of an empty value is false, and so is its negation, as in SQL. Negation is pushed down to
the tests, so `not x > 3` and `x <= 3` are one condition even where `x` is empty.
"""

import operator
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from deskwork.families.policy.incidents.table import Field, Incidents, Mask
from deskwork.families.policy.language.tokens import spell, spell_value

_COMPARE = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}


@dataclass(frozen=True, slots=True)
class Compare:
    field: Field
    sign: str
    number: float

    def holds(self, incidents: Incidents) -> Mask:
        found: Mask = _COMPARE[self.sign](incidents.columns[self.field.name], self.number)
        return found

    def __invert__(self) -> "Compare":
        return replace(self, sign=_OPPOSITE[self.sign])

    def __str__(self) -> str:
        return f"{spell(self.field.name)} {self.sign} {self.field.decode(float(self.number))}"


@dataclass(frozen=True, slots=True)
class OneOf:
    field: Field
    stored: tuple[float, ...]
    wanted: bool = True

    def holds(self, incidents: Incidents) -> Mask:
        column = incidents.columns[self.field.name]
        found: Mask = reduce(operator.or_, (column == value for value in self.stored))
        return found if self.wanted else ~found & ~np.isnan(column)

    def __invert__(self) -> "OneOf":
        return replace(self, wanted=not self.wanted)

    def __str__(self) -> str:
        name = spell(self.field.name)
        if self.field.type == "boolean" and len(self.stored) == 1:
            return name if bool(self.stored[0]) == self.wanted else f"not {name}"
        values = [spell_value(self.field.decode(float(value))) for value in self.stored]
        verb = ("is" if self.wanted else "is not") + (" one of" if values[1:] else "")
        return f"{name} {verb} {', '.join(values)}"


@dataclass(frozen=True, slots=True)
class Empty:
    field: Field
    wanted: bool = True

    def holds(self, incidents: Incidents) -> Mask:
        empty: Mask = np.isnan(incidents.columns[self.field.name])
        return empty if self.wanted else ~empty

    def __invert__(self) -> "Empty":
        return replace(self, wanted=not self.wanted)

    def __str__(self) -> str:
        return f"{spell(self.field.name)} is {'' if self.wanted else 'not '}empty"


@dataclass(frozen=True, slots=True)
class Group:
    """Conditions joined by `and` (`every`) or by `or`. With no parts it is true, or false."""

    every: bool
    parts: tuple["Condition", ...]

    def holds(self, incidents: Incidents) -> Mask:
        found = np.full(len(incidents), self.every)
        join = np.logical_and if self.every else np.logical_or
        for part in self.parts:
            join(found, part.holds(incidents), out=found)
        return found

    def __invert__(self) -> "Group":
        return Group(not self.every, tuple(~part for part in self.parts))

    def __str__(self) -> str:
        parts = [f"({part})" if isinstance(part, Group) else str(part) for part in self.parts]
        return (" and " if self.every else " or ").join(parts) or str(self.every).lower()


Check = Compare | OneOf | Empty
Condition = Check | Group


def all_of(parts: Iterable[Condition]) -> Condition:
    return _joined(True, parts)


def any_of(parts: Iterable[Condition]) -> Condition:
    return _joined(False, parts)


def checks_in(condition: Condition) -> Iterator[Check]:
    if isinstance(condition, Group):
        for part in condition.parts:
            yield from checks_in(part)
    else:
        yield condition


def _joined(every: bool, parts: Iterable[Condition]) -> Condition:
    flat: list[Condition] = []
    for part in parts:
        flat += part.parts if isinstance(part, Group) and part.every == every else [part]
    return flat[0] if len(flat) == 1 else Group(every, tuple(flat))
