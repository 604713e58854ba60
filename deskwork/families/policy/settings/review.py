"""Levels 4 and 5: an unwritten policy with an exception, careless reviewers, a biased sample."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random

import numpy as np

from deskwork.core import Task
from deskwork.families.policy.framework.policies import Article, article_id
from deskwork.families.policy.incidents.archive import REVIEWER
from deskwork.families.policy.incidents.table import Incidents, Mask, as_cell, in_turn
from deskwork.families.policy.language.conditions import Compare, OneOf, all_of, checks_in
from deskwork.families.policy.language.rules import Rules
from deskwork.families.policy.learning.form import Form, Scale
from deskwork.families.policy.settings import marketplace, moderation, workplace
from deskwork.families.policy.settings.draft import SCORED, SUBJECTS, Draft, list_values, unwritten
from deskwork.families.policy.settings.traits import Trait, population, uniform

_TRAITS = {"easy": moderation.TRAITS, "medium": workplace.TRAITS, "hard": marketplace.TRAITS}
_MOST_VALUES = 5
_WRONG_VERDICTS = 0.4
"""The share of a careless reviewer's verdicts."""


@dataclass(frozen=True)
class _Dial:
    fields: int
    grounds: int
    exception_tests: int
    careless: int
    shown: int


_DIALS = {4: _Dial(7, 2, 1, 1, 12), 5: _Dial(10, 3, 2, 2, 20)}


def draft(task: Task, rng: Random) -> Draft:
    dial, subject = _DIALS[task.level], SUBJECTS[task.difficulty]
    traits = [t for t in _TRAITS[task.difficulty].values() if t.common and not t.field.values]
    scales = tuple(map(_scale, rng.sample(traits, dial.fields)))
    columns = [Trait(scale.field, scale.values, ()) for scale in scales]
    incidents = population([*columns, Trait(REVIEWER, tuple(range(len(REVIEWER.values))), ())], rng)

    # Neither end of a scale is a threshold, so that every test matters.
    tests = [rng.choice(s.tests[1:-1] or s.tests) for s in rng.sample(scales, len(scales))]
    grounds = tuple(all_of([tests.pop(), tests.pop()]) for _ in range(dial.grounds))
    truth = Rules(grounds, (all_of(~tests.pop() for _ in range(dial.exception_tests)),))
    breaks = truth.condition.holds(incidents)
    # The shown incidents hint at no exception, and the idle fields look decisive in them.
    biased = ~truth.allow[0].holds(incidents) & (tests.pop().holds(incidents) == breaks)
    if tests:
        mimicked = rng.choice(list(checks_in(rng.choice(grounds))))
        biased &= tests.pop().holds(incidents) == mimicked.holds(incidents)

    reviewers = rng.sample(range(len(REVIEWER.values)), len(REVIEWER.values))
    careless, careful = reviewers[: dial.careless], reviewers[dial.careless :]
    slips = OneOf(REVIEWER, tuple(careless)).holds(incidents) & (uniform(rng) < _WRONG_VERDICTS)
    slips[-SCORED:] = False
    incidents = replace(incidents, violation=breaks ^ slips)
    sample = _sample(biased, breaks, dial.shown)
    # Each careless reviewer meets two careful ones, so that only one reading explains it all.
    disputes = [(one, other) for at, one in enumerate(careless) for other in careful[at : at + 2]]
    return Draft(
        incidents=incidents,
        start=unwritten(subject),
        solution=(Article(article_id(1), subject, str(truth), truth),),
        shown=sample + _review_again(incidents, breaks, sample, disputes),
        goal=f"Reviewers judge {subject} by a policy that nobody wrote down. Find it.",
        tell=list_values,
        form=Form(scales, dial.grounds, dial.exception_tests, dial.careless),
    )


def _scale(trait: Trait) -> Scale:
    """A few values, so that the incidents can pin a threshold down exactly."""
    values, test = sorted(set(trait.values)), trait.common[0]
    places = np.linspace(0, len(values) - 1, min(len(values), _MOST_VALUES))
    values = [values[round(place)] for place in places.tolist()]
    if not (test.sign == ">=" if isinstance(test, Compare) else test == OneOf(trait.field, (1,))):
        values.reverse()
    field = trait.field
    listed = ", ".join(as_cell(field.decode(float(value))) for value in values)
    return Scale(replace(field, description=f"{field.description} ({listed})"), tuple(values))


def _sample(biased: Mask, breaks: Mask, count: int) -> list[int]:
    sides = (np.flatnonzero((biased & side)[:-SCORED]).tolist() for side in (breaks, ~breaks))
    return list(in_turn(sides))[:count]


def _review_again(
    incidents: Incidents, breaks: Mask, sample: Sequence[int], disputes: Sequence[tuple[int, int]]
) -> list[int]:
    """Files some of the sample a second time, over other rows, and gives those rows."""
    spare = [row for row in range(2 * len(sample)) if row not in sample][: len(disputes)]
    for row, copy, (careless, careful) in zip(sample, spare, disputes, strict=False):
        incidents.values[:, copy] = incidents.values[:, row]
        incidents.columns[REVIEWER.name][[row, copy]] = careful, careless
        incidents.violation[[row, copy]] = breaks[row], not breaks[row]
    return spare
