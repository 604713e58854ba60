"""The statements that `summarise` lists: each is the court's, or the opposite of the court's.

The sentence behind a statement is taken out of the opinion, so that matching words settles none.
"""

import re
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

from deskwork.families.case_law.text.opposites import opposite
from deskwork.families.case_law.text.prose import is_prose
from deskwork.families.case_law.text.sentences import sentences
from deskwork.families.case_law.text.words import term_set

_FINDINGS = 4
_WORDS = range(5, 61)
_CONCLUDES = re.compile(
    r"(?i)\b(?:therefore|thus|accordingly|hence|consequently|it follows|in short|in sum"
    r"|we (?:\w+ )?(?:hold|conclude|think))\b"
)
# Citations, gaps, questions and headings are no findings, and the disposition must stay in view.
_UNFIT = re.compile(
    r"[\[\]?]|\. \.|\b(?:Id|App|Ibid)\.|\d U\. ?S\.,? (?:at )?\d|\bsupra\b"
    r"|^(?:See|Cf|Nor)\b|^(?:[IVX]+|[A-E1-9]) [A-Z]"
    r"|(?i:affirm|revers|vacat|dismiss|remand|certiorari|so ordered)"
)
_A_SIDE = 3


class Finding(NamedTuple):
    true: str
    false: str
    source: str = ""
    """The sentence to take out of the opinion. The holding has none: it is out already."""


def find_findings(passage: str, holding: str, rng: Random) -> list[Finding]:
    """The holding, and the sentences closest to it. A short opinion may give too few."""
    held = opposite(holding)
    found = [Finding(holding, held.text)] if held else []
    said = sentences(passage)
    ranked = sorted(_candidates(said, passage, holding), reverse=True)
    # Neighbours explain each other, so only one of two may be taken out. Denials are the scarcer.
    sides: dict[bool, list[_Candidate]] = {False: [], True: []}
    for each in sorted(ranked, key=lambda each: each.denies):
        apart = all(abs(each.place - other.place) > 1 for side in sides.values() for other in side)
        if apart and len(sides[each.denies]) < _A_SIDE:
            sides[each.denies].append(each)
    # Courts assert more than they deny. Dealing from as many of each makes a `not` tell nothing.
    dealt = {denies: int(held is not None and held.denies == denies) for denies in sides}
    size = min(_A_SIDE, *(len(side) + dealt[denies] for denies, side in sides.items()))
    deck = [each for denies, side in sides.items() for each in side[: max(0, size - dealt[denies])]]
    for each in rng.sample(deck, min(len(deck), _FINDINGS - len(found))):
        found.append(Finding(said[each.place], each.opposite, said[each.place]))
    return found


class _Candidate(NamedTuple):
    weight: float
    place: int
    opposite: str
    denies: bool


def _candidates(said: Sequence[str], passage: str, holding: str) -> Iterator[_Candidate]:
    held = term_set(holding)
    for place, sentence in enumerate(said):
        if len(sentence.split()) not in _WORDS or _UNFIT.search(sentence):
            continue
        changed = opposite(sentence)
        if changed and _is_whole(sentence) and passage.count(sentence) == 1:
            # The reasoning around a conclusion tells which way it goes. Nothing tells a bare fact.
            weight = len(held & term_set(sentence)) + 2 * bool(_CONCLUDES.search(sentence))
            yield _Candidate(weight + 2 * place / len(said), place, *changed)


def _is_whole(sentence: str) -> bool:
    is_closed = all(sentence.count(left) == sentence.count(right) for left, right in ("“”", "()"))
    is_closed = is_closed and sentence.count('"') % 2 == 0
    return is_closed and sentence[0].isupper() and sentence.endswith(".") and is_prose(sentence)
