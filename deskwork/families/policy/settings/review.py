"""Levels 4 and 5: an unwritten policy, an archive of verdicts, and a careless reviewer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random

import numpy as np

from deskwork.core import Task
from deskwork.families.policy.framework.policies import Article, article_id
from deskwork.families.policy.incidents.archive import REVIEWER
from deskwork.families.policy.incidents.table import Incidents, Mask, as_cell, in_turn
from deskwork.families.policy.language.conditions import Check, Compare, OneOf, all_of, checks_in
from deskwork.families.policy.language.rules import Rules
from deskwork.families.policy.learning.flowchart import flowchart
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
    shown: int
    disputes: int
    """Two show which reviewer is careless, and one leaves two suspects."""
    either_end: bool = False


_GROUNDS = _Dial(7, 12, 2)
_FLOWCHARTS = {"easy": _Dial(8, 24, 2), "medium": _Dial(10, 32, 1), "hard": _Dial(10, 32, 1, True)}


def draft(task: Task, rng: Random) -> Draft:
    is_flowchart, subject = task.level == 5, SUBJECTS[task.difficulty]
    dial = _FLOWCHARTS[task.difficulty] if is_flowchart else _GROUNDS
    traits = [t for t in _TRAITS[task.difficulty].values() if t.common and not t.field.values]
    scales = tuple(map(_scale, rng.sample(traits, dial.fields)))
    columns = [Trait(scale.field, scale.values, ()) for scale in scales]
    incidents = population([*columns, Trait(REVIEWER, tuple(range(len(REVIEWER.values))), ())], rng)

    # Neither end of a scale is a threshold, so that every test matters.
    tests = [rng.choice(s.tests[1:-1] or s.tests) for s in rng.sample(scales, len(scales))]
    if is_flowchart:
        # Turning a question round only swaps its branches.
        truth = flowchart([~t if dial.either_end and rng.random() < 0.5 else t for t in tests[:7]])
        showable = np.ones(len(incidents), dtype=bool)
    else:
        truth, showable = _grounds(tests, incidents, rng)
    breaks = truth.condition.holds(incidents)

    careless, *careful = rng.sample(range(len(REVIEWER.values)), len(REVIEWER.values))
    slips = OneOf(REVIEWER, (careless,)).holds(incidents) & (uniform(rng) < _WRONG_VERDICTS)
    slips[-SCORED:] = False
    incidents = replace(incidents, violation=breaks ^ slips)
    sample = _sample(showable, breaks, dial.shown)
    disputes = [(careless, other) for other in careful[: dial.disputes]]
    return Draft(
        incidents=incidents,
        start=unwritten(subject),
        solution=(Article(article_id(1), subject, str(truth), truth),),
        shown=sample + _review_again(incidents, breaks, sample, disputes),
        goal=f"Reviewers judge {subject} by a policy that nobody wrote down. Find it.",
        tell=list_values,
        form=Form(scales, len(truth.flag), is_flowchart, dial.either_end),
    )


def _grounds(tests: list[Check], incidents: Incidents, rng: Random) -> tuple[Rules, Mask]:
    """The policy, and incidents that hint at no exception and make idle fields look decisive."""
    grounds = tuple(all_of([tests.pop(), tests.pop()]) for _ in range(2))
    truth = Rules(grounds, (~tests.pop(),))
    biased = ~truth.allow[0].holds(incidents)
    for mimicked in (truth.condition, rng.choice(list(checks_in(rng.choice(grounds))))):
        biased &= tests.pop().holds(incidents) == mimicked.holds(incidents)
    return truth, biased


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


def _sample(showable: Mask, breaks: Mask, count: int) -> list[int]:
    sides = (np.flatnonzero((showable & side)[:-SCORED]).tolist() for side in (breaks, ~breaks))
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
