"""Splitting prose that is full of abbreviations."""

import re
from functools import cache, lru_cache

from deskwork.families.case_law.text.tables import state_abbreviations, word_abbreviations

_END = re.compile(r"""[.?!]["”\u2019')\]]* +(?=["“\u2018(\[]*[A-Z])|\n+""")
_OTHERS = """
    v vs mr mrs ms messrs dr jr sr nos art sec secs ch cl pp p n stat rev supp app cir ct ed cf
    ex rel seq viz amend const ann reg rep sess pet cert tr doc crim civ proc subd par jan feb apr
    aug sept oct nov dec wall how wheat dall ins mt ft hon approx vol sup cl comp cas
"""


@cache
def _abbreviations() -> frozenset[str]:
    tables = [*word_abbreviations().values(), *state_abbreviations().values()]
    return frozenset([short[:-1].casefold() for short in tables if short[-1] == "."]) | frozenset(
        _OTHERS.split()
    )


@lru_cache(maxsize=20_000)
def is_abbreviation(word: str) -> bool:
    """Whether the full stop that ends `word` belongs to it."""
    stem = word.lstrip("([\"“'").removesuffix(".")
    if "." in stem or len(stem) == 1:
        return stem[-1].isalpha()
    if stem.islower():
        return stem in ("vs", "rel", "cf", "pp", "viz")
    return stem.casefold() in _abbreviations()


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Spans that cover the text. Each holds the space or line break that follows its sentence."""
    spans, start = [], 0
    for end in _END.finditer(text):
        if end[0].startswith(". "):
            word = text[max(start, end.start() - 20) : end.start() + 1].rpartition(" ")[2]
            if is_abbreviation(word):
                continue
        spans.append((start, end.end()))
        start = end.end()
    return [*spans, (start, len(text))] if start < len(text) else spans


def sentences(text: str) -> list[str]:
    return [text[start:end].strip() for start, end in sentence_spans(text)]
