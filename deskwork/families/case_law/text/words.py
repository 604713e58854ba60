"""The words that carry a text's meaning."""

import re
from collections.abc import Iterator, Sequence, Set
from functools import lru_cache

_WORD = re.compile(r"[^\W_]+")
_ASCII_WORDS = {code: chr(code).lower() if chr(code).isalnum() else " " for code in range(128)}
_MARKER = re.compile(r"\[[A-Z]+\]")
_ENDING = re.compile(r"(?<=\w{3})(?:ations?|ments?|ions?|ies|ied|ing|ed|es|ly|(?<!s)s|e|y)$")
# Enough to tell most words apart, and to join `administer` with `administration`.
_STEM = 7
_FILLERS = """
    about above accordingly after again against all also although among and another any are
    because been before being below between both but can cannot case cases could court courts did
    does during each either even ever for from further had has have having held her here herein him
    his hold how however ibid into its itself may more most much must neither nor not now off once
    one only opinion other our out over own petitioner petitioners question respondent respondents
    said same see shall she should since some such supra than that the their them then there
    thereby therefore therein thereof these they this those though through thus too two under until
    upon very was were what when where whether which while who whom whose why will with within
    without would yet you
"""
STOP_WORDS = frozenset(_FILLERS.split())


def words(text: str) -> list[str]:
    """Lower-case words, without punctuation."""
    if text.isascii():
        return text.translate(_ASCII_WORDS).split()
    return _WORD.findall(text.casefold())


def terms(text: str) -> list[str]:
    """The stems of a text's content words, in order. Markers such as [CITATION] are none."""
    return list(filter(None, map(_term, words(_MARKER.sub(" ", text)))))


@lru_cache(maxsize=4096)
def term_set(sentence: str) -> frozenset[str]:
    """Remembered, since a holding is weighed as an option for many cases."""
    return frozenset(terms(sentence))


@lru_cache(maxsize=100_000)
def _term(word: str) -> str:
    if len(word) < 3 or len(word) > 30 or word in STOP_WORDS or not word.isalpha():
        return ""
    return _ENDING.sub("", word)[:_STEM]


def runs(items: Sequence[str], length: int) -> Iterator[tuple[str, ...]]:
    """Every stretch of `length` neighbours."""
    return zip(*(items[offset:] for offset in range(length)), strict=False)


def lifted(text: Sequence[str], source: Sequence[str], length: int) -> set[int]:
    """The places of `text` that stand in a run of `length` words which `source` has too."""
    known = set(runs(source, length))
    starts = (at for at, run in enumerate(runs(text, length)) if run in known)
    return {start + offset for start in starts for offset in range(length)}


def share_in(part: Set[str], whole: Set[str]) -> float:
    return len(part & whole) / len(part) if part else 0.0


def clip(text: str, limit: int) -> str:
    """At most `limit` characters, ending on a whole word."""
    return text if len(text) <= limit else text[: limit - 1].rsplit(" ", 1)[0] + "…"
