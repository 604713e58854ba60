"""`summarise`: brief an opinion as Issue, Rule, Application, Conclusion."""

import re
from collections.abc import Mapping
from typing import ClassVar, Self

from deskwork.families.case_law.corpus.opinion import GAP
from deskwork.families.case_law.corpus.ruling import Disposition, dispositions_in
from deskwork.families.case_law.tasks.question import Marks, Question, Sheet, task_named
from deskwork.families.case_law.text.overlap import gist_of
from deskwork.families.case_law.text.words import terms

HEADINGS = ("Issue", "Rule", "Application", "Conclusion")
FEWEST_WORDS, MOST_WORDS = 60, 300

_HEADING = re.compile(
    r"(?im)(?:^[#*_>\d.) -]{0,10}|(?<=[.!?] )\**(?=\w+\**:))"
    r"(issue|rule|application|analysis|conclusion)s?[*_ ]{0,4}(?:[:.\u2013—-][*_]*|$)"
)
_LEGAL = """
    statute statutory constitution constitutional jurisdiction judgment appeal appellate plaintiff
    defendant appellant appellee liable liability evidence precedent doctrine claim law legal
    lawful unlawful right duty trial remand affirm reverse vacate dismiss decree damages contract
    conviction error standard requires authority valid invalid violate provision clause amendment
    suit action remedy relief burden review ruling decision entitled enforce federal decided
"""
_LEGAL_TERMS = frozenset(terms(_LEGAL))
_ENOUGH_LEGAL_TERMS = 4
_SECTION_TERMS = 2
# Shares of the holding: what a heap of the opinion's words reaches, and what is enough.
_TERMS, _IN_ORDER, _LINKS = (0.25, 0.6), (0.3, 0.6), (0.35, 0.7)
# What the right terms are worth when no stretch puts them together.
_ON_TOPIC = 0.15


class Summarise(Question):
    task = task_named(
        "summarise", "hard", "Brief an opinion as Issue, Rule, Application and Conclusion."
    )
    weights: ClassVar[Mapping[str, float]] = {
        "structure": 0.40,
        "content": 0.30,
        "length": 0.15,
        "legal_language": 0.15,
    }

    holding: str
    disposition: Disposition
    issue: str
    application: str

    def sheet(self) -> Sheet:
        return Sheet(
            f"Summarise the opinion in {FEWEST_WORDS} to {MOST_WORDS} words, under four headings: "
            "Issue, Rule, Application, Conclusion. State what the court holds, and what it does "
            f"with the judgment below. {GAP} marks text left out, such as the court's own "
            "statement of its holding. Use your own words: copied text earns nothing.",
            self.passage,
        )

    def mark(self, answer: str) -> Marks:
        sections = read_sections(answer)
        length = len(answer.split())
        read = " ".join(answer.split()[:MOST_WORDS])
        coverage, covered = self._coverage(read)
        outcome, told = self._outcome(sections.get("Conclusion", read))
        content = coverage * outcome

        bodies = {name: tuple(terms(body)) for name, body in sections.items()}
        filled = {body for body in bodies.values() if len(set(body)) >= _SECTION_TERMS}
        legal = len(_LEGAL_TERMS.intersection(terms(read)))
        fit = min(1.0, length / FEWEST_WORDS, max(0.0, 2 - length / MOST_WORDS))
        scaled = "" if content == 1 else f" Scaled by content, {content:.2f}."
        return {
            "structure": (
                content * len(filled) / len(HEADINGS),
                f"{len(filled)} of the four sections have text of their own.{scaled}",
            ),
            "content": (content, f"{covered} {told} The court held: {self.holding}"),
            "length": (content * fit, f"{length} words.{scaled}"),
            "legal_language": (
                content * min(1.0, legal / _ENOUGH_LEGAL_TERMS),
                f"Legal terms: {legal}, where {_ENOUGH_LEGAL_TERMS} are enough.{scaled}",
            ),
        }

    def _coverage(self, summary: str) -> tuple[float, str]:
        has = gist_of(self.holding, self.passage).found_in(summary)
        stated = max(_between(has.in_order, *_IN_ORDER), _between(has.links, *_LINKS))
        return _between(has.terms, *_TERMS) * max(_ON_TOPIC, stated), (
            f"Outside copied text it has {has.terms:.0%} of the holding's terms. Its best stretch "
            f"has {has.in_order:.0%} of them in order, and {has.links:.0%} of the links."
        )

    def _outcome(self, conclusion: str) -> tuple[float, str]:
        said = dispositions_in(conclusion)
        undone: set[Disposition] = {"reversed", "vacated"}
        same = undone if self.disposition in undone else {self.disposition}
        # "Affirmed the dismissal" names one outcome.
        opposed = said - same - {"dismissed"}
        if said & same and not opposed:
            return 1.0, f"The outcome is right: {self.disposition}."
        if not said:
            return 0.5, f"It does not give the outcome: {self.disposition}."
        return 0.25, f"The conclusion should give one outcome: {self.disposition}."

    def _sections(self) -> list[tuple[str, str]]:
        what = "The case is" if self.disposition == "dismissed" else "The judgment below is"
        ending = f"On review, the law requires this decision. {what} {self.disposition}."
        return list(
            zip(HEADINGS, (self.issue, self.holding, self.application, ending), strict=True)
        )

    def solution(self) -> str:
        return "\n".join(f"{heading}: {body}" for heading, body in self._sections())

    def twin(self) -> Self:
        return self.model_copy(update={"holding": self.application})


def read_sections(answer: str) -> dict[str, str]:
    sections: dict[str, str] = {}
    _, *parts = _HEADING.split(answer)
    for heading, body in zip(parts[::2], parts[1::2], strict=True):
        name = heading.capitalize().replace("Analysis", "Application")
        sections[name] = sections.get(name, "") + body
    return sections


def _between(share: float, nothing: float, enough: float) -> float:
    return min(1.0, max(0.0, (share - nothing) / (enough - nothing)))
