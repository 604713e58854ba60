"""Telling what a summary copies from its source, and what it says of a holding."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, chain, pairwise
from typing import NamedTuple

from deskwork.families.case_law.text.words import runs, share_in, terms

# This many content words in the source's order are about a dozen words of its prose.
_COPIED_RUN = 6
# Dropping a word here and there, or adding one, does not make a copy original.
_COPY_REACH = 3
# Two terms stay linked in a paraphrase if no more than two content words come between them.
_LINK_REACH = 3


class Overlap(NamedTuple):
    """Shares of a holding that a summary has."""

    terms: float
    in_order: float
    """Its longest common subsequence with one stretch of the summary, as in ROUGE-L."""
    links: float
    """Its neighbouring terms that stay close in one stretch, however the clauses are turned."""


@dataclass(frozen=True)
class Gist:
    """A holding, as far as its source teaches it."""

    keys: tuple[str, ...]
    links: frozenset[frozenset[str]]
    stretch: int
    """How many terms a statement of it may take. A heap of the source's words takes more."""
    own_runs: frozenset[tuple[str, ...]]
    places: Mapping[str, Sequence[int]]
    """Where each term stands in the source."""

    def found_in(self, summary: str) -> Overlap:
        """What the summary has of it, outside the text that it copies."""
        own = self._without_copies(terms(summary))
        stretches = [
            own[at : at + self.stretch] for at, term in enumerate(own) if term in self.keys
        ]
        if not stretches:
            return Overlap(0, 0, 0)
        in_order = 0
        for stretch in stretches:
            if sum(map(self.keys.__contains__, stretch)) > in_order:
                in_order = max(in_order, self._in_order(stretch))
        return Overlap(
            share_in(set(self.keys), set(own)),
            in_order / len(self.keys),
            max(map(self._linked, stretches)) / max(1, len(self.links)),
        )

    def _in_order(self, stretch: list[str]) -> int:
        longest = [0] * len(self.keys)
        for term in filter(self.keys.__contains__, stretch):
            ending_here = (
                before + 1 if key == term else so_far
                for key, before, so_far in zip(self.keys, [0, *longest], longest, strict=False)
            )
            longest = list(accumulate(ending_here, max))
        return longest[-1]

    def _linked(self, stretch: list[str]) -> int:
        pairs = (zip(stretch, stretch[gap:], strict=False) for gap in range(1, _LINK_REACH + 1))
        return len(self.links.intersection(map(frozenset, chain(*pairs))))

    def _without_copies(self, said: list[str]) -> list[str]:
        own = list(said)
        # For each of the last terms: the copies that end on it, by their place in the source.
        recent: list[dict[int, tuple[int, ...]]] = [{}, {}]
        for at, term in enumerate(said):
            copies = {
                place: (*_longest_before(place, recent), at) for place in self.places.get(term, ())
            }
            for copy in copies.values():
                run = copy[-_COPIED_RUN:]
                if len(run) == _COPIED_RUN and tuple(said[run[0] : at + 1]) not in self.own_runs:
                    for copied in run:
                        own[copied] = ""
            recent = [copies, recent[0]]
        return own


def _longest_before(place: int, recent: list[dict[int, tuple[int, ...]]]) -> tuple[int, ...]:
    ends = range(place - _COPY_REACH, place)
    found = [copies[end] for copies in recent for end in ends if end in copies]
    return max(found, key=len, default=())[-_COPIED_RUN:]


@lru_cache(maxsize=64)
def gist_of(holding: str, source: str) -> Gist:
    places: dict[str, list[int]] = {}
    for place, term in enumerate(terms(source)):
        places.setdefault(term, []).append(place)
    held = terms(holding)
    keys = tuple(term for term in held if term in places)
    links = {frozenset((a, b)) for a, b in pairwise(held) if a != b and a in places and b in places}
    own_runs = [*runs(held, _COPIED_RUN), *runs(held, _COPIED_RUN + 1)]
    return Gist(keys, frozenset(links), len(held) * 3 // 2, frozenset(own_runs), places)
