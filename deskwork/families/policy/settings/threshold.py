"""Levels 1 and 2: one threshold on one field, which a handful of incidents pin down."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random

import numpy as np

from deskwork.core import Task
from deskwork.families.policy.framework.policies import written
from deskwork.families.policy.incidents.table import Numbers
from deskwork.families.policy.language.conditions import Compare
from deskwork.families.policy.settings.draft import SUBJECTS, Draft, list_values, unwritten
from deskwork.families.policy.settings.traits import number, population

_DIGITS = range(10)
# Names of one word, since a small model pays for every token.
_NAMES = {
    "easy": ("insults", "links", "mentions", "warnings", "replies", "images"),
    "medium": ("gifts", "files", "clients", "warnings", "trips", "absences"),
    "hard": ("orders", "listings", "returns", "refunds", "disputes", "delays"),
}


@dataclass(frozen=True)
class _Dial:
    fields: int
    pairs: int
    """Each is a violation and a harmless incident."""
    signs: Sequence[str]
    cuts: Sequence[int]
    others: Sequence[int]
    """What the other fields hold in the shown incidents. Small values let the right one show."""


_DIALS = {
    1: _Dial(3, 3, (">=",), range(3, 9), range(3)),
    2: _Dial(4, 4, (">=", "<="), range(2, 8), _DIGITS),
}


def draft(task: Task, rng: Random) -> Draft:
    dial, subject, names = _DIALS[task.level], SUBJECTS[task.difficulty], _NAMES[task.difficulty]
    traits = [number(name, "", _DIGITS, ()) for name in rng.sample(names, dial.fields)]
    incidents = population(traits, rng)
    key = rng.choice(incidents.fields)
    rule = Compare(key, rng.choice(dial.signs), rng.choice(dial.cuts))
    for name, column in incidents.columns.items():
        shown = _telling(rule, dial, rng) if name == key.name else _idle(dial, rng)
        column[: 2 * dial.pairs] = shown
    return Draft(
        incidents=replace(incidents, violation=rule.holds(incidents)),
        start=unwritten(subject),
        solution=(written(1, subject, "Flag", rule),),
        shown=range(2 * dial.pairs),
        goal=f"Write the rule that catches {subject}.",
        tell=list_values,
    )


def _telling(rule: Compare, dial: _Dial, rng: Random) -> list[int]:
    """Values that break the rule, then as many that do not. Two of them straddle its threshold."""
    cut = int(rule.number)
    above = cut if rule.sign == ">=" else cut + 1
    high, low = _DIGITS[above:], _DIGITS[:above][::-1]
    sides = (high, low) if rule.sign == ">=" else (low, high)
    return [value for side in sides for value in (side[0], *rng.choices(side, k=dial.pairs - 1))]


def _idle(dial: _Dial, rng: Random) -> Numbers:
    """Values in which no threshold parts the violations from the rest."""
    while True:
        values = np.array(rng.choices(dial.others, k=2 * dial.pairs), dtype=float)
        bad, good = np.split(values, 2)
        if bad.min() <= good.max() and good.min() <= bad.max():
            return values
