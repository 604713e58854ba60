"""The form that the true policy has at levels 4 and 5, and every level-4 policy that fits."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, combinations, islice
from random import Random

import numpy as np

from deskwork.families.policy.incidents.table import Field, Incidents, Mask
from deskwork.families.policy.language.conditions import Check, Compare, OneOf, all_of
from deskwork.families.policy.language.rules import Rules


@dataclass(frozen=True)
class Scale:
    """A field, with its values from the least suspect to the most."""

    field: Field
    values: tuple[float, ...]

    @cached_property
    def tests(self) -> tuple[Check, ...]:
        """Each is met by the suspect end. The widest comes first."""
        rising = self.values[0] < self.values[-1]
        if self.field.type == "boolean":
            return (OneOf(self.field, (1,), rising),)
        return tuple(Compare(self.field, ">=" if rising else "<=", v) for v in self.values[1:])


@dataclass(frozen=True)
class Form:
    """What the briefing says of the truth. No field is tested twice."""

    scales: tuple[Scale, ...]
    grounds: int
    is_flowchart: bool = False
    """Otherwise a ground is two tests, and one more test makes an exception."""
    either_end: bool = False
    """Whether a flowchart's last tests may flag the innocent end of a field."""


@dataclass(eq=False, slots=True)
class _Clause:
    """Tests that must all hold. Sets of incidents and of fields are the bits of an integer."""

    tests: tuple[Check, ...]
    meets: int
    fields: int


def fitting(form: Form, incidents: Incidents) -> Iterator[Rules]:
    """The policies that get every incident right. One stops at as many grounds as it needs."""
    bad, good = _bits(incidents.violation), _bits(~incidents.violation)
    suspect = [
        _Clause((test,), _bits(test.holds(incidents)), 1 << place)
        for place, scale in enumerate(form.scales)
        for test in scale.tests
    ]
    innocent = [_Clause((~c.tests[0],), (bad | good) & ~c.meets, c.fields) for c in suspect]
    grounds = [ground for ground in _pairs(suspect) if ground.meets & bad]
    rng = Random(0)

    def fitting_with(exception: _Clause) -> Iterator[Rules]:
        unexcused = good & ~exception.meets
        usable = [g for g in grounds if not (g.meets & unexcused or g.fields & exception.fields)]
        # In another order for each exception, so that the first few policies differ widely.
        rng.shuffle(usable)
        for cover in _covers(bad, usable, form.grounds):
            yield Rules(tuple(all_of(g.tests) for g in cover), (all_of(exception.tests),))

    queues = [fitting_with(exception) for exception in innocent if not exception.meets & bad]
    rng.shuffle(queues)
    for queue in queues:
        yield from islice(queue, 1)
    yield from chain(*queues)


def _pairs(singles: Sequence[_Clause]) -> list[_Clause]:
    return [
        _Clause(a.tests + b.tests, a.meets & b.meets, a.fields | b.fields)
        for a, b in combinations(singles, 2)
        if a.fields != b.fields
    ]


def _covers(
    left: int, grounds: Sequence[_Clause], most: int, taken: int = 0
) -> Iterator[tuple[_Clause, ...]]:
    """Each way in which up to `most` grounds catch all that is `left`, with no `taken` field."""
    if not left:
        yield ()
    elif most == 1:
        yield from [(g,) for g in grounds if g.meets & left == left and not g.fields & taken]
    else:
        first = left & -left
        free = [g for g in grounds if g.meets & left and not g.fields & taken]
        # Some ground catches the first incident. One that has had its turn is not tried again.
        for ground in [g for g in free if g.meets & first]:
            free.remove(ground)
            for cover in _covers(left & ~ground.meets, free, most - 1, ground.fields):
                yield (ground, *cover)


def _bits(mask: Mask) -> int:
    return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")
