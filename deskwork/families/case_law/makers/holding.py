"""A case's facts, its holding, and three holdings of other cases."""

import re
from collections.abc import Iterator
from functools import lru_cache

from deskwork.families.case_law.corpus.index import Subject
from deskwork.families.case_law.corpus.opinion import fitting, mask_names
from deskwork.families.case_law.corpus.ruling import WE_HOLD, syllabus_parts
from deskwork.families.case_law.makers.draft import Bench, Draft
from deskwork.families.case_law.tasks.holding import LETTERS, Holding
from deskwork.families.case_law.text.names import telling_words
from deskwork.families.case_law.text.sentences import sentences
from deskwork.families.case_law.text.words import share_in, term_set, terms

PARTY = "[PARTY]"

_TELLS_THE_OUTCOME = re.compile(
    r"\b[Ww]e (?:\w+ )?(?:affirm|reverse|vacate|agree|disagree|hold|conclude|think)\b"
)
_LONGEST_FACTS = 1800
_SHORTEST_FACTS = 200
_RESTATES = 0.7
_SAYS_THE_SAME = 0.7
_LENGTH_RATIO = 1.5
_POOL = 60
_MOST_TERMS = 120


def make(bench: Bench) -> Iterator[Draft]:
    case = bench.subject.entry
    if not case.holding:
        return
    right = _option(case.holding, case.name)
    facts = _facts(bench.subject, min(_LONGEST_FACTS, bench.max_chars))
    if len(facts) < _SHORTEST_FACTS:
        return
    told = dict.fromkeys(terms(facts))
    known = set(told)
    alike = bench.index.with_like_holdings(case, list(told)[:_MOST_TERMS], _POOL)
    pool = [
        _option(other.holding, other.name)
        for other in bench.index.entries(alike)
        if 1 / _LENGTH_RATIO <= len(other.holding) / len(case.holding) <= _LENGTH_RATIO
    ]
    options = [right]
    # The wrong options are those that echo the facts most, so that echoing them is a poor guide.
    by_echo = sorted(dict.fromkeys(pool), key=lambda text: -share_in(term_set(text), known))
    for option in by_echo:
        if not any(_say_the_same(option, other) for other in options):
            options.append(option)
        if len(options) == len(LETTERS):
            longer = sum(len(option) > len(right) for option in options)
            question = Holding(passage=facts, options=tuple(options), right=0)
            yield Draft(question, case, stratum=f"{longer} longer")
            return


@lru_cache(maxsize=4096)
def _option(holding: str, name: str) -> str:
    return mask_names(holding, telling_words(name), PARTY)


def _facts(subject: Subject, limit: int) -> str:
    stated = [f"{sentence} " for sentence in sentences(syllabus_parts(subject.syllabus)[0])]
    opinion = subject.opinion.sentences
    held = term_set(subject.entry.holding)
    told = stated if sum(map(len, stated)) >= _SHORTEST_FACTS else opinion[: len(opinion) // 2]
    neutral = (
        sentence
        for sentence in told
        if not WE_HOLD.search(sentence)
        and not _TELLS_THE_OUTCOME.search(sentence)
        and share_in(held, term_set(sentence)) < _RESTATES
    )
    return "".join(fitting(neutral, limit)).strip()


def _say_the_same(one: str, other: str) -> bool:
    first, second = term_set(one), term_set(other)
    return len(first & second) >= _SAYS_THE_SAME * len(first | second)
