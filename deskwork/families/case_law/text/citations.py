"""Finding citations to cases.

eyecite decides what is a citation, and to which reporter. Run over a whole opinion, it spends
nearly all its time on prose. So it sees only stretches shaped like `<number> <words> <number>`,
and each shape once.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from deskwork.families.case_law.text.sentences import is_abbreviation
from deskwork.families.case_law.text.tables import EARLY_VOLUMES

_PART = (
    r"(?:\(\d+(?:d\.?| [A-Z][a-z]+\.?)\)|[A-Z(&][A-Za-z.'\u2019&()]*+"
    r"|\d{1,2}(?:d|st|nd|rd|th)(?![A-Za-z])\.?)"
)
# `410U.S.113` is a citation, and `10B.5` is none.
_UNSPACED = r"(?=[A-Z](?:[a-z]++\.|\. ?[A-Z]|\.\d[dt]))"
_CANDIDATE = re.compile(
    r"(\d(?<![\w.]\d)\d{0,3})"
    rf"((?:[ -]|{_UNSPACED})(?=[A-Z])(?:{_PART} ?){{1,7}},?[ -]?)(\d{{1,8}}\b|_{{2,20}}+)"
)
# As in `99 U.S. (9 Otto) 674`. eyecite knows only some of these editors.
_EDITOR = re.compile(r" ?\(\d+ [A-Z][a-z]+\.?\)")
_PAGES = r"\d+(?:[-\u2013—]\d+)?\b"
_PIN = rf"(?:,? (?:at |and |& )?(?:nn?\. ?)?{_PAGES}(?! [A-Z]))*"
_BETWEEN_PARALLELS = re.compile(rf"{_PIN}(?:, | \[ ?)")
_TAIL = re.compile(rf"{_PIN}\]?(?: \([^()]{{0,40}}\d{{4}}\))?")
_HOLDING = re.compile(r" \(holding that ((?:[^()]|\([^()]*\)){20,500})\)")
_YEAR_FIRST = re.compile(r" \([^()]{0,30}\d{4}\)$")
_JOINERS = re.compile(r"vs?\.?|of|&|ex|rel\.|re|parte|de|for|et|al\.")
_SIGNALS = re.compile(
    r"(?:See|Cf\.|In|But|And|Compare|Accord|Under|Thus|As|Since|Unlike|Like|Neither|Both|Nor|While"
    r"|Although|Because|If|When|After|Before|Following|Citing|Contra|Moreover|However|Hence|Finally"
    r"|Similarly|Likewise|Indeed|Accordingly|Also|Then|Later|Again),?"
)
_A_COURT = re.compile(r"\b(?:Circuit|Courts? of Appeals?|(?:District|Supreme) Court),? $")
_LONGEST_NAME = 160
_PLAIN = re.compile(r"\d+ (.+) \d{1,4}")
COMMON_REPORTERS = (
    *("U.S.", "S. Ct.", "F.2d", "F.3d", "A.2d", "A.3d", "P.2d", "P.3d"),
    *("N.E.2d", "N.W.2d", "S.E.2d", "S.W.2d", "S.W.3d", "So. 2d", "Nev."),
)
"""In their standard spelling these need no parser, which takes half a second to load."""


class Cite(NamedTuple):
    """A place in a reporter, with the reporter's standard abbreviation."""

    volume: str
    reporter: str
    page: str

    def __str__(self) -> str:
        return " ".join(self)

    @property
    def key(self) -> str:
        """The same for every way to cite that page: `16 Pet. 1` is `41 U.S. 1`."""
        if self.reporter in EARLY_VOLUMES:
            return f"{int(self.volume) + EARLY_VOLUMES[self.reporter]} U.S. {self.page}"
        return str(self)


class Reference(NamedTuple):
    """One case cited in full: from its name, over any parallel citations, to its year."""

    start: int
    end: int
    name: str
    cites: tuple[Cite, ...]
    holding: str
    """What a `(holding that ...)` after it says."""


class Found(NamedTuple):
    start: int
    end: int
    cite: Cite


def find_cites(text: str) -> Iterator[Found]:
    position = 0
    while match := _CANDIDATE.search(text, position):
        volume, middle, page = match.groups()
        # Some reporters take only a year for a volume, so the stand-ins keep the numbers' lengths.
        first, last = "2001"[: len(volume)], re.sub(r"\d", "1", page)
        spaced = f"{first} {_EDITOR.sub('', middle).strip()} {last}"
        if reporter := _reporter_in(first + middle + last) or _reporter_in(spaced):
            yield Found(*match.span(), Cite(volume, reporter, page))
        position = match.end() if reporter else match.end(1)


@lru_cache(maxsize=50_000)
def _reporter_in(shape: str) -> str | None:
    plain = _PLAIN.fullmatch(shape)
    return plain[1] if plain and plain[1] in COMMON_REPORTERS else parsed_reporter(shape)


def parsed_reporter(shape: str) -> str | None:
    from deskwork.families.case_law.text.eyecite import FullCaseCitation, get_citations

    for citation in get_citations(shape):
        if isinstance(citation, FullCaseCitation) and str(citation.token) == shape:
            edition = citation.edition_guess
            return edition.short_name if edition else str(citation.groups["reporter"]).strip()
    return None


def find_references(text: str) -> list[Reference]:
    groups: list[list[Found]] = []
    for found in find_cites(text):
        if groups and _BETWEEN_PARALLELS.fullmatch(text, groups[-1][-1].end, found.start):
            groups[-1].append(found)
        else:
            groups.append([found])

    references: list[Reference] = []
    for group in groups:
        earliest = references[-1].end if references else 0
        first = group[0].start
        start = _name_start(text, max(earliest, first - _LONGEST_NAME), first)
        name = _YEAR_FIRST.sub("", text[start:first].rstrip(", ")).removesuffix(", supra")
        tail = _TAIL.match(text, group[-1].end)
        end = tail.end() if tail else group[-1].end
        holding = _HOLDING.match(text, end)
        cites = tuple(found.cite for found in group)
        references.append(Reference(start, end, name, cites, holding[1] if holding else ""))
    return references


def _name_start(text: str, earliest: int, end: int) -> int:
    """Walk back from a citation over the words that can be part of a case's name."""
    before = text[min(earliest, end) : end].rpartition("\n")[2]
    named = _YEAR_FIRST.sub("", before.rstrip(", ")).removesuffix(", supra")
    position = end - len(before) + len(named) + 1
    start, following, past_versus = end, "", False
    for word in reversed(named.split(" ")):
        position -= len(word) + 1
        bare = word.lstrip("(")
        if not _JOINERS.fullmatch(bare):
            ends_sentence = bare.endswith(".") and not is_abbreviation(bare)
            # A name may end on an abbreviation that we do not know, but then a comma follows.
            ends_sentence = ends_sentence and bool(following or not before.rstrip().endswith(","))
            is_signal = _SIGNALS.fullmatch(bare) and following != "re"
            ends_clause = bare.endswith(",") and past_versus and not _goes_on(bare, following)
            if not bare[:1].isupper() or bare[-1] in ';:)”"' or ends_sentence or is_signal:
                break
            if ends_clause:
                break
            start = position + len(word) - len(bare)
        if bare != word:
            break
        following, past_versus = bare, past_versus or bare in ("v.", "vs.")
    return start if past_versus or not _A_COURT.search(text, start, end) else end


def _goes_on(word: str, following: str) -> bool:
    """Whether a comma is inside a name, as in `Acme, Inc.` or `Chicago, B. & Q. R. Co.`."""
    return following.rstrip(",").endswith((".", "LLC", "LLP")) or word.endswith(".,")
