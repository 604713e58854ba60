"""`summarise`: brief an opinion, and say which of a few statements are the court's."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from random import Random
from typing import ClassVar, Self

from pydantic import Field

from deskwork.core.choice import readable, retraction
from deskwork.families.case_law.corpus.findings import find_findings
from deskwork.families.case_law.corpus.opinion import GAP
from deskwork.families.case_law.corpus.ruling import Disposition
from deskwork.families.case_law.fiction.findings import stock_findings
from deskwork.families.case_law.tasks.question import Marks, Question, Sheet, Stored, task_named
from deskwork.families.case_law.text import briefs
from deskwork.families.case_law.text.opposites import agrees
from deskwork.families.case_law.text.prose import is_prose
from deskwork.families.case_law.text.sentences import sentences
from deskwork.families.case_law.text.words import lifted, terms, words

HEADINGS = ("Issue", "Rule", "Application", "Conclusion")
FEWEST_WORDS, MOST_WORDS = 60, 300

_FEWEST_STATEMENTS = 3
_LEGAL = """
    action affirm amendment appeal appellant appellate appellee authority burden claim clause
    constitution constitutional contract conviction damages decided decision decree defendant
    dismiss doctrine duty enforce entitled error evidence federal invalid judge judgment
    jurisdiction law lawful legal liability liable plaintiff precedent provision relief remand
    remedy requires reverse review right ruling standard statute statutory suit trial unlawful
    vacate valid violate
"""
_LEGAL_TERMS = frozenset(terms(_LEGAL))
_ENOUGH_LEGAL_TERMS = 3
_SUBJECT_TERMS, _COMMONEST = 3, 40
# About a line of the opinion, word for word.
_COPIED_RUN = 10
_MOST_COPIED = 0.5
# What is left of the score after each kind of fault.
_ONE_WRONG, _WRONG_OUTCOME, _NO_OUTCOME, _NO_PROSE, _WRONG_PROSE = 0.2, 0.2, 0.25, 0.5, 0.2

Share = tuple[float, str]


class Statement(Stored):
    text: str
    opposite: str
    is_true: bool

    @classmethod
    def either(cls, true: str, false: str, rng: Random) -> Self:
        """The true sentence or its opposite, by the toss of a coin."""
        is_true = rng.random() < 0.5
        text, opposite = (true, false) if is_true else (false, true)
        return cls(text=text, opposite=opposite, is_true=is_true)

    @property
    def truth(self) -> str:
        return self.text if self.is_true else self.opposite


class Ruling(Stored):
    """What a judge made of the prose."""

    agrees: bool
    reason: str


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

    # A pack stores none of these: the statements are drawn for each episode.
    statements: tuple[Statement, ...] = Field((), exclude=True)
    is_judged: bool = Field(False, exclude=True)
    ruling: Ruling | None = Field(None, exclude=True)

    def shuffled(self, rng: Random) -> Self:
        known = self.passage, self.holding, rng
        found = stock_findings(*known) or find_findings(*known)
        found.sort(key=lambda each: self.passage.find(each.source) if each.source else -1)
        passage, statements = self.passage, []
        for number, (true, false, source) in enumerate(found, 1):
            passage = passage.replace(source, f"[statement {number}]") if source else passage
            statements.append(Statement.either(true, false, rng))
        return self.model_copy(update={"passage": passage, "statements": tuple(statements)})

    def is_playable(self) -> bool:
        """Whether there are so many statements that guessing them does not pay."""
        return len(self.statements) >= _FEWEST_STATEMENTS

    def sheet(self) -> Sheet:
        meaning = (
            "A model also checks that the prose says what the court said."
            if self.is_judged
            else "Beyond that, its meaning is not graded."
        )
        return Sheet(
            f"Brief the opinion in {FEWEST_WORDS} to {MOST_WORDS} words, under four headings: "
            "Issue, Rule, Application, Conclusion. In the Conclusion, say what the court does with "
            "the judgment below: affirmed, reversed, vacated or dismissed. End with a line "
            '"Findings:" that gives each statement\'s number and then true or false.\n'
            "The score rests on the findings and the outcome: one mistake loses most of it. The "
            "prose must be sentences about this case, mostly your own, with a few legal terms. "
            f"{meaning}",
            self.passage,
            "\n".join(
                [
                    "Statements. Each is true if the opinion says it, and false if the opinion "
                    f"says otherwise. The sentences that would settle them are left out: {GAP} or "
                    "a statement's number marks the place.",
                    *self._numbered(),
                ]
            ),
            options=tuple(statement.text for statement in self.statements),
        )

    def _numbered(self) -> list[str]:
        return [f"{at}. {statement.text}" for at, statement in enumerate(self.statements, 1)]

    def mark(self, answer: str) -> Marks:
        sections = briefs.read_sections(readable(answer))
        found, on_findings = self._mark_findings(sections.get(briefs.FINDINGS_HEADING))
        told, on_outcome = self._mark_outcome(sections.get("Conclusion", ""))
        prose = prose_of(sections)
        fault = self.fault_in(prose)
        meant, on_meaning = self._mark_meaning(sections)
        right = found * told * meant
        why = f"{on_findings} {on_outcome} {on_meaning}".strip()
        why += "" if right == 1 else f" The court held: {self.holding}"
        if fault:
            halved = f"{why} {fault} That halves this layer."
            return {**self._nothing(fault), "content": (right * _NO_PROSE, halved)}

        filled = {sections[name] for name in HEADINGS if _is_filled(name, sections.get(name, ""))}
        length = sum(len(sentence.split()) for sentence in set(sentences(prose)))
        fit = min(1.0, length / FEWEST_WORDS, max(0.0, 2 - len(prose.split()) / MOST_WORDS))
        legal = len(_LEGAL_TERMS.intersection(terms(prose)))
        capped = "" if right == 1 else f" The mistakes under content cap this layer at {right:.0%}."
        return {
            "structure": (
                right * len(filled) / len(HEADINGS),
                f"{len(filled)} of the four headings have sentences of their own.{capped}",
            ),
            "content": (right, why),
            "length": (
                right * fit,
                f"The brief has {len(prose.split())} words, of {FEWEST_WORDS} to {MOST_WORDS}. "
                f"A repeated sentence counts once toward the least.{capped}",
            ),
            "legal_language": (
                right * min(1.0, legal / _ENOUGH_LEGAL_TERMS),
                f"It uses {legal} legal terms, and {_ENOUGH_LEGAL_TERMS} are enough.{capped}",
            ),
        }

    def _mark_findings(self, text: str | None) -> Share:
        key = f"The right findings are: {self._key()}."
        if text is None:
            return 0.0, f'The answer has no "Findings:" line. {key}'
        # A statement that is copied out may hold numbers, and words such as `no`.
        for statement in self.statements:
            text = text.replace(statement.text.rstrip("."), " ")
        said = briefs.read_verdicts(text, len(self.statements))
        # Without a verdict before them, the words `no, that is wrong` are the verdict.
        if retraction(text) and re.search(r"(?i)(?:true|false)\W+(?:no|wait|actually)", text[-40:]):
            said[-1] = None
        wrong = sum(call != s.is_true for call, s in zip(said, self.statements, strict=True))
        if not wrong:
            return 1.0, "Every finding is right."
        if wrong == 1:
            return _ONE_WRONG, f"One finding is wrong or missing, which leaves a fifth. {key}"
        return 0.0, f"{wrong} findings are wrong or missing, which leaves nothing. {key}"

    def _mark_outcome(self, conclusion: str) -> Share:
        said, undone = briefs.read_outcomes(conclusion), {"reversed", "vacated"}
        if not said:
            return _NO_OUTCOME, (
                f"The Conclusion does not give the outcome, {self.disposition}, which leaves a "
                "quarter."
            )
        if said <= (undone if self.disposition in undone else {self.disposition}):
            return 1.0, f"The outcome is right: {self.disposition}."
        return _WRONG_OUTCOME, (
            f"The outcome is {self.disposition}, and the Conclusion says "
            f"{' and '.join(sorted(said))}, which leaves a fifth."
        )

    def _mark_meaning(self, sections: Mapping[str, str]) -> Share:
        known = [(self.holding, True)]
        for each in self.statements:
            known += [(each.text, each.is_true), (each.opposite, not each.is_true)]
        for sentence in dict.fromkeys(sentences(prose_of(sections, HEADINGS[1:]))):
            if any(agrees(sentence, text) == (not is_true) for text, is_true in known):
                return _WRONG_PROSE, "A sentence denies what the court said, which leaves a fifth."
        if self.ruling is None:
            return 1.0, ""
        if self.ruling.agrees:
            return 1.0, self.ruling.reason
        return _WRONG_PROSE, f"{self.ruling.reason} That leaves a fifth."

    def fault_in(self, prose: str) -> str:
        """Why the prose is no brief of this case, or nothing."""
        if not is_prose(prose):
            return "The text under the headings is missing, or does not read as sentences."
        said = words(prose)
        if len(lifted(said, words(self.passage), _COPIED_RUN)) > _MOST_COPIED * len(said):
            return "Over half of the brief is copied from the opinion."
        if len(self._subject().intersection(terms(prose))) < _SUBJECT_TERMS:
            return "The brief is not about this case."
        return ""

    def _subject(self) -> set[str]:
        """The terms of the holding and the statements, and those that the opinion repeats most."""
        common = (term for term, _ in Counter(terms(self.passage)).most_common(_COMMONEST))
        stated = " ".join([self.holding, self.issue, *(s.truth for s in self.statements)])
        return {*common, *terms(stated)} - _LEGAL_TERMS

    def _key(self) -> str:
        calls = (str(statement.is_true).lower() for statement in self.statements)
        return ", ".join(f"{number} {call}" for number, call in enumerate(calls, 1))

    def solution(self) -> str:
        what = "The case is" if self.disposition == "dismissed" else "The judgment below is"
        applied = [s.truth for s in self.statements if s.truth != self.holding]
        ending = f"On review, the law requires this decision. {what} {self.disposition}."
        parts = [self._issue(), self.holding, "", ending]
        for sentence in applied:
            if len(" ".join([*parts, sentence]).split()) <= MOST_WORDS:
                parts[2] = f"{parts[2]} {sentence}".strip()
        lines = (f"{heading}: {body}" for heading, body in zip(HEADINGS, parts, strict=True))
        return "\n".join([*lines, f"{briefs.FINDINGS_HEADING}: {self._key()}"])

    def _issue(self) -> str:
        if "whether" in self.issue and is_prose(self.issue):
            return self.issue
        first, _, rest = self.holding.partition(" ")
        is_a_name = first.lower() not in self.passage.split()
        return f"The question is whether {first if is_a_name else first.lower()} {rest}"

    def twin(self) -> Self:
        turned = (s.model_copy(update={"is_true": not s.is_true}) for s in self.statements)
        return self.model_copy(update={"statements": tuple(turned)})


def prose_of(sections: Mapping[str, str], headings: Sequence[str] = HEADINGS) -> str:
    return "\n".join(sections[name] for name in headings if sections.get(name))


def _is_filled(heading: str, body: str) -> bool:
    """`Affirmed.` is a whole conclusion."""
    return bool(body) if heading == "Conclusion" else is_prose(body)
