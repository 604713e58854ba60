"""Choosing three wrong holdings, among which the right one does not stand out."""

from collections.abc import Sequence, Set
from itertools import combinations, product
from random import Random

from deskwork.families.case_law.text.words import share_in, term_set

WRONG = 3

_SAYS_THE_SAME = 0.7
_SHORTLIST = 4
# An option that echoes the facts this much less than the third best is on another subject.
_STILL_ALIKE = 0.6
# A first or last place is often out of reach, and then falls to its neighbour.
_AIMS = ((3, 1, 1, 5), (4, 2, 2, 3))
# Most right options can only lead in echo, so those that can rank lower are made to.
_ECHO_AIMS = (0.001, 2, 4, 5)


def echo(option: str, facts: Set[str]) -> float:
    """The share of an option's terms that the facts have too."""
    return share_in(term_set(option), facts)


def likeness(option: str, options: Sequence[str]) -> float:
    return sum(share_in(term_set(option), term_set(other)) for other in options)


def choose_wrong(
    right: str, pool: Sequence[str], facts: Set[str], rng: Random
) -> tuple[tuple[str, ...], int] | None:
    """Three options, and how many of them echo the facts more than the right one does.

    The right one's ranks in length and in likeness to the others are drawn at random.
    """
    ranked = sorted({right, *pool}, key=lambda option: (-echo(option, facts), option[::-1]))
    place = ranked.index(right)
    above = _shortlist(ranked[:place], right, [])
    below = _shortlist(ranked[place + 1 :], right, above)
    if len(above) + len(below) < WRONG:
        return None
    least = _STILL_ALIKE * echo([*above, *below][WRONG - 1], facts)
    below = [option for option in below if echo(option, facts) >= least]

    ranks = range(max(0, WRONG - len(below)), min(len(above), WRONG) + 1)
    rank = rng.choices(ranks, [_ECHO_AIMS[rank] for rank in ranks])[0]
    longer, more_alike = (rng.choices(range(WRONG + 1), aims)[0] for aims in _AIMS)

    def distance(wrong: tuple[str, ...]) -> int:
        options = (right, *wrong)
        own = likeness(right, options)
        by_length = sum(len(option) > len(right) for option in wrong)
        by_likeness = sum(likeness(option, options) > own for option in wrong)
        return abs(by_length - longer) + abs(by_likeness - more_alike)

    sets = product(combinations(above, rank), combinations(below, WRONG - rank))
    return min((upper + lower for upper, lower in sets), key=distance), rank


def _shortlist(options: Sequence[str], right: str, taken: Sequence[str]) -> list[str]:
    """The first few longer and shorter ones. One that restates the right option is not wrong."""
    kept: list[str] = []
    for option in options:
        is_longer = len(option) > len(right)
        if sum((len(other) > len(right)) == is_longer for other in kept) == _SHORTLIST:
            continue
        if not any(_say_the_same(option, other) for other in (right, *taken, *kept)):
            kept.append(option)
    return kept


def _say_the_same(one: str, other: str) -> bool:
    first, second = term_set(one), term_set(other)
    return len(first & second) >= _SAYS_THE_SAME * len(first | second)
