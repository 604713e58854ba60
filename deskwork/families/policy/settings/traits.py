"""Drawing incidents, and the tests that a hidden rule is made of."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from random import Random

import numpy as np

from deskwork.families.policy.incidents.table import Field, Incidents, Numbers
from deskwork.families.policy.language.conditions import Check, Compare, OneOf

POPULATION = 2000


@dataclass(frozen=True)
class Trait:
    """A field, with its values (all as likely) and the tests that a rule might make of it."""

    field: Field
    values: tuple[float, ...]
    common: tuple[Check, ...]
    """Tests that a fifth to two thirds of incidents meet, from the widest."""
    rare: tuple[Check, ...] = ()


def number(
    name: str,
    description: str,
    values: Iterable[float],
    common: Sequence[float],
    rare: Sequence[float] = (),
    sign: str = ">=",
) -> Trait:
    field = Field(name, "number", description)
    tests = [tuple(Compare(field, sign, cut) for cut in cuts) for cuts in (common, rare)]
    return Trait(field, tuple(values), *tests)


def boolean(name: str, description: str, suspect: bool = True) -> Trait:
    field = Field(name, "boolean", description)
    return Trait(field, (0, 1), (OneOf(field, (1,), suspect),))


def category(name: str, description: str, *values: str) -> Trait:
    field = Field(name, "category", description, values)
    places = range(len(values))
    pairs = [OneOf(field, (one, other)) for other in places for one in range(other)]
    return Trait(field, tuple(places), tuple(pairs))


def by_name(*traits: Trait) -> dict[str, Trait]:
    return {trait.field.name: trait for trait in traits}


def uniform(rng: Random, size: int = POPULATION) -> Numbers:
    """From `rng` itself, since NumPy's generators may change their streams between versions."""
    return np.frombuffer(rng.randbytes(4 * size), dtype="<u4").astype(np.float64) / 2**32


def pick(rng: Random, values: Sequence[float]) -> Numbers:
    return np.array(values, dtype=float)[(uniform(rng) * len(values)).astype(np.intp)]


def population(traits: Iterable[Trait], rng: Random) -> Incidents:
    """Incidents that are yet to be judged."""
    fields, columns = zip(*((t.field, pick(rng, t.values)) for t in traits), strict=True)
    return Incidents(fields, np.array(columns), np.zeros(POPULATION, dtype=bool))


def conduct(lead: Trait, context: Sequence[Trait], rng: Random) -> list[list[Check]]:
    """A rule as clauses: "lead and a", or "lead and (a or b)".

    Each part turns about half of the incidents away or more, so one lucky test earns little.
    """
    first = rng.choice([trait for trait in context if trait is not lead])
    main, other = (rng.choice(t.common[len(t.common) // 3 :]) for t in (lead, first))
    if rng.random() < 0.6:
        return [[main, other]]
    numbers = [t for t in context if t.field.type == "number" and t not in (lead, first)]
    narrow = first.common[-1] if first.field.type == "number" else other
    return [[main, narrow], [main, rng.choice(numbers).common[-1]]]


def several(amount: int, noun: str) -> str:
    return f"{amount or 'no'} {noun}{'' if amount == 1 else 's'}"
