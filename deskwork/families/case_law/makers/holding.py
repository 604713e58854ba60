"""A case's facts, its holding, and three holdings of other cases."""

import re
from collections.abc import Iterator
from functools import lru_cache

from deskwork.families.case_law.corpus.index import Subject
from deskwork.families.case_law.corpus.opinion import fitting, mask_names
from deskwork.families.case_law.corpus.ruling import WE_HOLD, syllabus_parts
from deskwork.families.case_law.makers.distractors import choose_wrong
from deskwork.families.case_law.makers.draft import Bench, Draft
from deskwork.families.case_law.tasks.holding import Holding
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
_LENGTH_RATIO = 1.5
_POOL = 80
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
    alike = bench.index.with_like_holdings(case, list(told)[:_MOST_TERMS], _POOL)
    pool = [
        _option(other.holding, other.name)
        for other in bench.index.entries(alike)
        if 1 / _LENGTH_RATIO <= len(other.holding) / len(case.holding) <= _LENGTH_RATIO
    ]
    if chosen := choose_wrong(right, pool, set(told), bench.rng):
        wrong, rank = chosen
        question = Holding(passage=facts, options=(right, *wrong), right=0)
        yield Draft(question, case, stratum=f"{rank} echo the facts more")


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
