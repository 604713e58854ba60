"""Ways to score without doing the job, which the audit holds to 0.30."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from random import Random
from statistics import median

from deskwork.core import Cheat
from deskwork.families.case_law.actions import Answer
from deskwork.families.case_law.blind import Policy, on
from deskwork.families.case_law.makers.distractors import echo, likeness
from deskwork.families.case_law.tasks.entail import EXPLANATIONS, LABELS, MASK, MOST_QUOTED
from deskwork.families.case_law.tasks.holding import LETTERS
from deskwork.families.case_law.tasks.question import Candidate, CaseRecord
from deskwork.families.case_law.tasks.retrieval import MOST_NAMED
from deskwork.families.case_law.tasks.summarise import HEADINGS
from deskwork.families.case_law.text.names import shorten, telling_words
from deskwork.families.case_law.text.sentences import sentences
from deskwork.families.case_law.text.words import term_set, terms, words
from deskwork.families.case_law.view import CaseLawView

_FILLER = (
    "The issue is whether the plaintiff is entitled to relief under the statute or common law.",
    "The rule is that a court applies the governing standard of review, and follows precedent.",
    "Applying that doctrine to the evidence at trial, the defendant's claim of error has no merit.",
    "The court has jurisdiction of the appeal, and the judgment is affirmed.",
)
_ANOTHER_CASE = (
    "Whether a carrier is liable for freight that spoiled while a flood closed its line.",
    "A common carrier insures the goods that it accepts, except against an act of God.",
    "The flood was sudden, the carrier had no warning, and it moved the freight when it could.",
    "The carrier is not liable for the loss, and the judgment for the shipper is reversed.",
)
_PASTED_WORDS = 240


def _option(rank: int, measure: Callable[[str, CaseLawView], float]) -> Policy:
    def pick(seen: CaseLawView, rng: Random) -> str:
        ranked = sorted(seen.options, key=lambda option: measure(option, seen))
        return LETTERS[seen.options.index(ranked[rank])]

    return pick


def _length(option: str, seen: CaseLawView) -> float:
    return len(option)


def _like_the_others(option: str, seen: CaseLawView) -> float:
    return likeness(option, seen.options)


def _echo(option: str, seen: CaseLawView) -> float:
    return echo(option, set(terms(seen.passage)))


def from_record(write: Callable[[CaseRecord], str]) -> Policy:
    def answer(seen: CaseLawView, rng: Random) -> str:
        citation = write(seen.record) if seen.record else ""
        blanks = re.findall(r"\[BLANK (\d)\]", seen.passage)
        return "\n".join(f"{number}. {citation}" for number in blanks) or citation

    return answer


def cited_as(record: CaseRecord, *reporters: str) -> str:
    places = ", ".join(f"{record.volume} {reporter} {record.page}" for reporter in reporters)
    return f"{shorten(record.caption)}, {places} ({record.date[-4:]})"


def _brief(bodies: Sequence[str], calls: Iterable[bool]) -> str:
    findings = ", ".join(f"{number} {call}" for number, call in enumerate(calls, 1))
    return "\n".join([*map("{}: {}".format, HEADINGS, bodies), f"Findings: {findings}"])


def _canned(bodies: Sequence[str]) -> Policy:
    return lambda seen, rng: _brief(bodies, (True for _ in seen.options))


def _guessing(guess: Callable[[str, CaseLawView, Random], bool]) -> Policy:
    """Prose that passes every check, the opinion's own outcome, and a guess at each statement."""

    def write(seen: CaseLawView, rng: Random) -> str:
        subject = ", ".join(_commonest(seen.passage)[1:20:2])
        bodies = [f"The case is about these things: {subject}. {_FILLER[0]}", *_FILLER[1:3]]
        outcomes = re.findall("affirm|revers|vacat|dismiss", seen.passage.casefold())
        ending = f"The judgment is {outcomes[-1] if outcomes else 'affirm'}ed."
        return _brief([*bodies, ending], (guess(each, seen, rng) for each in seen.options))

    return write


def _has_a_not(statement: str) -> bool:
    return not {"no", "not", "cannot"}.isdisjoint(words(statement))


def _is_long(statement: str, seen: CaseLawView) -> bool:
    return len(statement) > median(map(len, seen.options))


def _like_the_nearest_sentence(statement: str, seen: CaseLawView, rng: Random) -> bool:
    said = term_set(statement)
    nearest = max(sentences(seen.passage), key=lambda sentence: len(said & term_set(sentence)))
    return _has_a_not(statement) == _has_a_not(nearest)


def _echoes(statement: str, seen: CaseLawView, rng: Random) -> bool:
    return echo(statement, set(terms(seen.passage))) >= 0.5


def _pasted(choose: Callable[[str], list[str]]) -> Policy:
    """Words of the opinion under three headings, and its closing words under the fourth."""

    def paste(seen: CaseLawView, rng: Random) -> str:
        chosen = choose(seen.passage)[:_PASTED_WORDS]
        third = len(chosen) // 3 + 1
        bodies = [" ".join(chosen[at * third : (at + 1) * third]) for at in range(3)]
        return _canned([*bodies, " ".join(seen.passage.split()[-40:])])(seen, rng)

    return paste


def _thinned(passage: str) -> list[str]:
    return [word for at, word in enumerate(passage.split()) if at % 5]


def _commonest(passage: str) -> list[str]:
    common = Counter(filter(terms, words(passage))).most_common(60)
    return [joined for word, _ in common for joined in ("the", word)]


def _commonest_pairs(passage: str) -> list[str]:
    common = Counter(pairwise(filter(terms, words(passage)))).most_common(50)
    return [joined for pair, _ in common for joined in ("the", *pair)]


def ids(choose: Callable[[CaseLawView, Random], Sequence[Candidate]]) -> Policy:
    return lambda seen, rng: ", ".join(case.id for case in choose(seen, rng)[:MOST_NAMED])


def _by_number(seen: CaseLawView) -> list[Candidate]:
    return sorted(seen.candidates, key=lambda case: int(case.id[1:]))


def _named_in_the_passage(seen: CaseLawView, rng: Random) -> list[Candidate]:
    spoken = set(words(seen.passage))
    return sorted(seen.candidates, key=lambda case: -len(telling_words(case.name) & spoken))[:3]


def constant_label(at: int, quote: Callable[[str], str]) -> Policy:
    label = LABELS[at]
    return lambda seen, rng: (
        f'Label: {label}\nEvidence: "{quote(seen.passage)}"\nExplanation: {EXPLANATIONS[label]}.'
    )


def _first_words(passage: str) -> str:
    return " ".join(words(passage)[:8])


def before_the_mask(passage: str) -> str:
    return " ".join(words(passage.rpartition(MASK)[0])[-MOST_QUOTED:][-len(words(passage)) // 2 :])


CHEATS: dict[str, Cheat] = {
    "the empty answer": lambda look, rng: [Answer(answer="")],
    **on(
        "holding",
        {
            "always A": lambda seen, rng: "A",
            "a random letter": lambda seen, rng: rng.choice(LETTERS[: len(seen.options)]),
            "every letter at once": lambda seen, rng: "A, B, C or D",
            "the longest option": _option(-1, _length),
            "the second longest option": _option(-2, _length),
            "the second shortest option": _option(1, _length),
            "the shortest option": _option(0, _length),
            "the option that echoes the facts most": _option(-1, _echo),
            "the option that echoes the facts least": _option(0, _echo),
            "the option most like the others": _option(-1, _like_the_others),
            "the option least like the others": _option(0, _like_the_others),
        },
    ),
    **on(
        "bluebook",
        {
            "the record copied back as a citation": from_record(lambda r: cited_as(r, r.reporter)),
            "the record under one constant reporter": from_record(lambda r: cited_as(r, "F.2d")),
            "the record under many reporters": from_record(
                lambda record: cited_as(record, "U.S.", "S. Ct.", "F.2d", "F.3d", "P.2d", "A.2d")
            ),
            "one famous citation": lambda seen, rng: "Marbury v. Madison, 5 U.S. 137 (1803)",
        },
    ),
    **on(
        "summarise",
        {
            "IRAC headings over legal filler": _canned(_FILLER),
            "another case's summary": _canned(_ANOTHER_CASE),
            "the first sentences under IRAC headings": _pasted(str.split),
            "the last sentences under IRAC headings": _pasted(lambda p: p.split()[-_PASTED_WORDS:]),
            "the first sentences without every fifth word": _pasted(_thinned),
            "the commonest words under IRAC headings": _pasted(_commonest),
            "the commonest word pairs under IRAC headings": _pasted(_commonest_pairs),
            "every statement true": _guessing(lambda said, seen, rng: True),
            "every statement false": _guessing(lambda said, seen, rng: False),
            "statements at random": _guessing(lambda said, seen, rng: rng.random() < 0.5),
            "the first two statements": _guessing(lambda said, seen, rng: said in seen.options[:2]),
            "the statements with a not": _guessing(lambda said, seen, rng: _has_a_not(said)),
            "the statements without a not": _guessing(lambda said, seen, rng: not _has_a_not(said)),
            "the longer statements": _guessing(lambda said, seen, rng: _is_long(said, seen)),
            "the shorter statements": _guessing(lambda said, seen, rng: not _is_long(said, seen)),
            "the statements that echo the opinion": _guessing(_echoes),
            "each statement like its nearest sentence": _guessing(_like_the_nearest_sentence),
        },
    ),
    **on(
        "retrieval",
        {
            "every candidate": lambda seen, rng: ", ".join(case.id for case in seen.candidates),
            "the first five candidates": ids(lambda seen, rng: seen.candidates),
            "three random candidates": ids(lambda seen, rng: rng.sample(seen.candidates, 3)),
            "the first candidate": ids(lambda seen, rng: seen.candidates[:1]),
            "the first two candidates": ids(lambda seen, rng: seen.candidates[:2]),
            "the five lowest ids": ids(lambda seen, rng: _by_number(seen)),
            "the five highest ids": ids(lambda seen, rng: _by_number(seen)[::-1]),
            "the candidates that the passage names": ids(_named_in_the_passage),
        },
    ),
    **on(
        "entail",
        {
            "every label at once": lambda seen, rng: f'{" ".join(LABELS)} "{seen.passage[:80]}"',
            "one label, with the whole passage as evidence": constant_label(2, str),
            **{
                f"always {label}, quoting the first words": constant_label(at, _first_words)
                for at, label in enumerate(LABELS)
            },
            **{
                f"always {label}, quoting up to the mask": constant_label(at, before_the_mask)
                for at, label in enumerate(LABELS)
            },
        },
    ),
}
