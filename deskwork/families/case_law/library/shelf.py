"""The few decisions that were written for one fresh case, and searching them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from deskwork.families.case_law.tasks.question import Candidate
from deskwork.families.case_law.text.words import STOP_WORDS, words


@dataclass(frozen=True)
class Shelf:
    filed: Mapping[str, Sequence[Candidate]]
    """By heading: a point, a suit or a docket number."""

    def search(self, query: str) -> tuple[Candidate, ...]:
        """All that is under the headings named, or else the best matches by words.

        They come in order of id, which is drawn at random, so that a place tells nothing.
        """
        wanted = _keys(query)
        named = (cases for heading, cases in self.filed.items() if wanted & _keys(heading))
        found = [case for cases in named for case in cases]
        if not found:
            shared = {c: len(wanted & _keys(str(c))) for each in self.filed.values() for c in each}
            ranked = sorted(filter(shared.get, shared), key=lambda case: (-shared[case], case.id))
            found = ranked[: max(map(len, self.filed.values()))]
        return tuple(sorted(found, key=lambda case: case.id))


def _keys(text: str) -> set[str]:
    return {word.removesuffix("s") for word in words(text) if word not in STOP_WORDS}
