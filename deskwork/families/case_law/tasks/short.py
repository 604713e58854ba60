"""The tasks as levels 1 and 2 pose them: in few words, and with no prose to write."""

from collections.abc import Mapping
from dataclasses import replace
from typing import ClassVar

from deskwork.core.choice import readable
from deskwork.families.case_law.corpus.opinion import CITATION
from deskwork.families.case_law.tasks.entail import FEWEST_QUOTED, Entail
from deskwork.families.case_law.tasks.holding import Holding
from deskwork.families.case_law.tasks.question import Marks, Sheet
from deskwork.families.case_law.tasks.retrieval import Retrieval
from deskwork.families.case_law.tasks.summarise import Summarise
from deskwork.families.case_law.text import briefs


class ShortHolding(Holding):
    def sheet(self) -> Sheet:
        asked = "Which holding is this court's? Answer with its words or its letter."
        return replace(super().sheet(), instruction=asked)

    def solution(self) -> str:
        # A very small model learns to copy words long before it learns to look a letter up.
        return self.options[self.right]


class ShortBrief(Summarise):
    weights: ClassVar[Mapping[str, float]] = {"content": 1.0}

    holding: str = ""
    issue: str = ""
    application: str = ""

    def sheet(self) -> Sheet:
        return replace(
            super().sheet(),
            instruction="Answer in two lines:\nConclusion: affirmed or reversed\n"
            "Findings: each statement's number, and then true or false",
            choices="\n".join(["Statements", *self._numbered()]),
        )

    def mark(self, answer: str) -> Marks:
        sections = briefs.read_sections(readable(answer))
        found, on_findings = self._mark_findings(sections.get(briefs.FINDINGS_HEADING))
        told, on_outcome = self._mark_outcome(sections.get("Conclusion", ""))
        return {"content": (found * told, f"{on_findings} {on_outcome}")}

    def solution(self) -> str:
        return f"Conclusion: {self.disposition}\n{briefs.FINDINGS_HEADING}: {self._key()}"


class ShortRetrieval(Retrieval):
    weights: ClassVar[Mapping[str, float]] = {"cited": 0.8, "quantity": 0.2}

    subject: int = 0
    neighbours: tuple[str, ...] = ()

    def sheet(self) -> Sheet:
        wanted = "its id" if self.wanted == 1 else "their ids"
        asked = f"Which candidate does each {CITATION} stand for? Answer with {wanted}."
        return replace(super().sheet(), instruction=asked)


class LabelOnly(Entail):
    weights: ClassVar[Mapping[str, float]] = {"label": 1.0}

    def sheet(self) -> Sheet:
        asked = f"How does the court treat {self.treated}? Answer with one label."
        return replace(super().sheet(), instruction=asked)

    def solution(self) -> str:
        return self.label


class LabelAndQuote(Entail):
    weights: ClassVar[Mapping[str, float]] = {"label": 0.7, "evidence": 0.3}
    most_quoted: ClassVar[int] = 15

    def sheet(self) -> Sheet:
        asked = (
            f"How does the court treat {self.treated}? Answer in two lines:\nLabel: one label\n"
            f"Evidence: the {FEWEST_QUOTED} to {self.most_quoted} words that decide it, in double "
            "quotes"
        )
        return replace(super().sheet(), instruction=asked)

    def solution(self) -> str:
        return f'Label: {self.label}\nEvidence: "{self.evidence}"'
