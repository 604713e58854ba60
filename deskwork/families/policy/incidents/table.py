"""Incidents as columns of numbers, so that a rule runs on thousands at once."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, zip_longest
from math import isnan
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from deskwork.core import Cell

Mask = NDArray[np.bool_]
Numbers = NDArray[np.float64]
Rows = Sequence[int] | NDArray[np.intp]
FieldType = Literal["number", "boolean", "category"]


@dataclass(frozen=True, slots=True)
class Field:
    """Something that a rule can test."""

    name: str
    type: FieldType
    description: str = ""
    values: tuple[str, ...] = ()
    """What a category may hold. Its column stores positions in this list."""

    def decode(self, stored: float) -> Cell:
        if isnan(stored):
            return None
        if self.type == "number":
            return int(stored) if stored.is_integer() and abs(stored) < 1e15 else stored
        return bool(stored) if self.type == "boolean" else self.values[int(stored)]

    def encode(self, cell: Cell) -> float:
        if cell is None:
            return np.nan
        return self.values.index(str(cell)) if self.type == "category" else float(cell)


@dataclass(frozen=True, eq=False)
class Incidents:
    fields: tuple[Field, ...]
    values: Numbers
    """A row for each field and a column for each incident, with NaN where empty."""
    violation: Mask
    labels: Mapping[str, NDArray[np.object_]] = field(default_factory=dict)
    """Each incident's `type` and `content`, where it has them. No rule can read these."""
    calls: Mapping[str, Mask] = field(default_factory=dict)
    """What staff decide under each term that has no definition."""

    @classmethod
    def of(
        cls, fields: Sequence[Field], rows: Sequence[Sequence[Cell]], violation: Sequence[bool]
    ) -> "Incidents":
        values = np.empty((len(fields), len(rows)))
        for place, column in enumerate(fields):
            values[place] = [column.encode(row[place]) for row in rows]
        return cls(tuple(fields), values, np.array(violation, dtype=bool))

    def __len__(self) -> int:
        return len(self.violation)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Incidents)
            and self.fields == other.fields
            and np.array_equal(self.violation, other.violation)
            and np.array_equal(self.values, other.values, equal_nan=True)
            and all(
                np.array_equal(ours, other.labels.get(n, [])) for n, ours in self.labels.items()
            )
        )

    @cached_property
    def columns(self) -> dict[str, Numbers]:
        return {f.name: column for f, column in zip(self.fields, self.values, strict=True)}

    def take(self, rows: Rows) -> "Incidents":
        chosen = np.asarray(rows, dtype=np.intp)
        return Incidents(
            self.fields,
            self.values.take(chosen, axis=1),
            self.violation[chosen],
            {name: column[chosen] for name, column in self.labels.items()},
            {term: column[chosen] for term, column in self.calls.items()},
        )

    def attributes(self, row: int) -> dict[str, Cell]:
        stored = self.values[:, row].tolist()
        return {f.name: f.decode(value) for f, value in zip(self.fields, stored, strict=True)}


def in_turn(queues: Iterable[Iterable[int]]) -> Iterator[int]:
    """A row from each queue in turn, until all are spent."""
    return (row for row in chain.from_iterable(zip_longest(*queues)) if row is not None)


def as_cell(value: Cell) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, str):
        return " ".join(value.replace("|", "/").split())
    return "empty" if value is None else str(value)
