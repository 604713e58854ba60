"""Level 5: two rounds of questions sort incidents into four groups, and one test decides each."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from random import Random

import numpy as np

from deskwork.families.policy.incidents.table import Incidents, Mask
from deskwork.families.policy.language.conditions import Check, all_of
from deskwork.families.policy.language.rules import Rules
from deskwork.families.policy.learning.form import Form
from deskwork.families.policy.learning.search import as_bits


def flowchart(tests: Sequence[Check]) -> Rules:
    """From the first question, then for each answer a second question and its two last tests."""
    first, one, a, b, other, c, d = tests
    paths = (first, one, a), (first, ~one, b), (~first, other, c), (~first, ~other, d)
    return Rules(tuple(map(all_of, paths)))


def fitting_flowcharts(form: Form, incidents: Incidents) -> Iterator[Rules]:
    """Every flowchart that gets every incident right. The first few differ widely."""
    suspect = [test for scale in form.scales for test in scale.tests]
    count, tests = len(suspect), suspect + [~test for test in suspect]
    fields = [1 << place for place, scale in enumerate(form.scales) for _ in scale.tests] * 2
    meets = np.array([test.holds(incidents) for test in tests])
    wrong = (meets if form.either_end else meets[:count]) != incidents.violation
    decides = _decides(meets, wrong)
    # At [a, b]: the pairs of last tests that fit if b is the second question where a is met.
    splits = decides.sum(axis=2).reshape(-1, 2, count).prod(axis=1)
    ways = splits.sum(axis=1)
    rng = Random(0)

    def choices(fit: Mask, taken: int) -> list[int]:
        free = [test for test in fit.nonzero()[0].tolist() if not fields[test] & taken]
        rng.shuffle(free)
        return free

    def branches(answer: int, taken: int) -> Iterator[tuple[list[Check], int]]:
        for second in choices(splits[answer] > 0, taken):
            used = taken | fields[second]
            for yes in choices(decides[answer, second], used):
                for no in choices(decides[answer, second + count], used | fields[yes]):
                    yield [tests[second], tests[yes], tests[no]], used | fields[yes] | fields[no]

    def starting_with(first: int) -> Iterator[Rules]:
        # The side with fewer ways goes first, so that a dead end shows soon.
        narrow, wide = sorted((first, first + count), key=ways.__getitem__)
        for one, taken in branches(narrow, fields[first]):
            for other, _ in branches(wide, taken):
                yield flowchart([tests[narrow], *one, *other])

    firsts = choices(ways.reshape(2, count).all(axis=0), 0)
    queues = [starting_with(first) for first in firsts]
    for queue in queues:
        yield from islice(queue, 1)
    yield from chain(*queues)


def _decides(meets: Mask, wrong: Mask) -> Mask:
    """At [a, b, c]: whether test c is right on every incident that meets tests a and b."""
    decides = np.ones((len(meets), len(meets), len(wrong)), dtype=bool)
    for met, errs in zip(as_bits(meets).T, as_bits(wrong).T, strict=True):
        decides &= (met[:, None] & met)[:, :, None] & errs == 0
    return decides
