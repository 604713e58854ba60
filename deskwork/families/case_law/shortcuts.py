"""Policies that do the easy part of a task. A trained model shows nothing until it beats them."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from random import Random
from typing import Any

from deskwork.core import Cheat, Rng
from deskwork.families.case_law.blind import Policy, on
from deskwork.families.case_law.cheats import (
    before_the_mask,
    cited_as,
    constant_label,
    from_record,
    ids,
)
from deskwork.families.case_law.corpus.layout import MONTHS
from deskwork.families.case_law.corpus.opinion import CITATION
from deskwork.families.case_law.generate import generate
from deskwork.families.case_law.makers.distractors import echo
from deskwork.families.case_law.tasks import QUESTIONS
from deskwork.families.case_law.tasks.entail import LABELS
from deskwork.families.case_law.tasks.holding import LETTERS
from deskwork.families.case_law.tasks.question import Candidate
from deskwork.families.case_law.text.sentences import sentences
from deskwork.families.case_law.text.words import runs, term_set, words
from deskwork.families.case_law.view import CaseLawView

_FITTED_ON = range(10_000, 10_300)
_PASSES = 5
_RUN = 6


@dataclass(frozen=True)
class _Counts:
    """A perceptron on the pairs of an option's word and a passage's term."""

    weights: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))

    def support(self, option: str, text: str) -> int:
        said = term_set(text)
        rows = (self.weights[word] for word in set(words(option)) if word in self.weights)
        return sum(row.get(term, 0) for row in rows for term in said)

    def best(self, options: Sequence[str], passage: str) -> str:
        return max(options, key=lambda option: self.support(option, passage))


@cache
def _word_counts(task: str, level: int) -> _Counts:
    """Fitted on the built-in `train` split."""
    posed, counts = replace(QUESTIONS[task].task, level=level), _Counts()
    drawn: list[Any] = [
        generate(posed, Rng(posed.label, seed), "train", None).question for seed in _FITTED_ON
    ]
    for question in drawn * _PASSES:
        options = question.sheet().options
        right = options[question.right] if task == "holding" else question.label
        ours, theirs = set(words(right)), set(words(counts.best(options, question.passage)))
        for word in ours - theirs:
            counts.weights[word].update(term_set(question.passage))
        for word in theirs - ours:
            counts.weights[word].subtract(term_set(question.passage))
    return counts


def _holding_by_counts(seen: Any, rng: Random) -> str:
    best = _word_counts("holding", seen.level).best(seen.options, seen.passage)
    return LETTERS[seen.options.index(best)]


def _label_by_counts(seen: Any, rng: Random) -> str:
    counts = _word_counts("entail", seen.level)
    label = counts.best(LABELS, seen.passage)
    quote = max(sentences(seen.passage), key=lambda sentence: counts.support(label, sentence))
    return constant_label(seen.options.index(label), lambda passage: quote)(seen, rng)


def _appeal_or_precedent(seen: CaseLawView, rng: Random) -> str:
    label = "REVERSES" if "the decision below" in seen.instruction else "OVERRULES"
    return constant_label(LABELS.index(label), before_the_mask)(seen, rng)


def _label_without_figures(seen: CaseLawView, rng: Random) -> str:
    """The court and the kind of suit settle one label, and leave two pairs to a guess."""
    said = " ".join(case.excerpt for case in seen.candidates)
    kind = re.search(r"suits over ([^.]+)", said)
    if kind and kind[1] not in seen.passage:
        return "DISTINGUISHES"
    return "AFFIRMS" if said.startswith("Court of Appeals") else "FOLLOWS"


def _best(rank: Callable[[Candidate, CaseLawView], Any]) -> Policy:
    """The best of each point's decisions, or as many of the listed candidates as are asked for."""

    def choose(seen: CaseLawView, rng: Random) -> Sequence[Candidate]:
        ranked = sorted(seen.candidates, key=lambda case: rank(case, seen), reverse=True)
        if topics := re.findall(r"(?m)^As to ([\w ]+):", seen.passage):
            return [next(case for case in ranked if t in case.excerpt) for t in topics]
        stated = re.search(r"It cites (\d)", seen.instruction)
        return ranked[: int(stated[1]) if stated else seen.passage.count(CITATION)]

    return ids(choose)


def _shared_words(case: Candidate, seen: CaseLawView) -> float:
    return echo(case.excerpt, term_set(seen.passage))


def _shared_runs(case: Candidate, seen: CaseLawView) -> float:
    """A run that many candidates have counts for little."""
    shared = sorted(_runs(case.excerpt) & _runs(seen.passage))
    return sum(1 / sum(run in _runs(c.excerpt) for c in seen.candidates) ** 2 for run in shared)


@lru_cache(maxsize=64)
def _runs(text: str) -> frozenset[tuple[str, ...]]:
    return frozenset(runs(words(text), _RUN))


def _latest_binding(case: Candidate, seen: CaseLawView) -> tuple[bool, tuple[int, ...]]:
    """It heeds the court, the date and the kind of suit, but no overruling or size of suit."""
    decided, kind = _first_date(case.excerpt), re.search(r"suits over ([^.]+)", case.excerpt)
    binds = case.excerpt.startswith("Supreme Court") and decided < _first_date(seen.passage)
    return binds and (not kind or kind[1] in seen.passage), decided


def _first_date(text: str) -> tuple[int, ...]:
    found = re.search(rf"({'|'.join(MONTHS)}) (\d\d?), (\d{{4}})", text)
    return (int(found[3]), MONTHS.index(found[1]), int(found[2])) if found else ()


SHORTCUTS: dict[str, Cheat] = {
    **on("holding", {"the holding by word counts fitted on train": _holding_by_counts}),
    **on(
        "bluebook",
        {"the record in a template for U.S.": from_record(lambda r: cited_as(r, "U.S."))},
    ),
    **on(
        "retrieval",
        {
            "the candidates that share the most words": _best(_shared_words),
            "the candidates that share the most runs of six words": _best(_shared_runs),
            "the latest binding decision, overruled or not": _best(_latest_binding),
        },
    ),
    **on(
        "entail",
        {
            "REVERSES for an appeal, and OVERRULES for a precedent": _appeal_or_precedent,
            "the label by word counts fitted on train": _label_by_counts,
            "the label by the court and the kind of suit": _label_without_figures,
        },
    ),
}
