"""`retrieval` and `entail` as levels 4 and 5 pose them."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import ClassVar

from deskwork.core.choice import readable, retraction
from deskwork.families.case_law.corpus.opinion import CITATION
from deskwork.families.case_law.tasks.entail import Entail
from deskwork.families.case_law.tasks.question import Marks, Sheet
from deskwork.families.case_law.tasks.retrieval import Retrieval

_FIGURES = re.compile(r"(?i)\bfigures?[*_ ]{0,4}:[*_\s]*+((?:.*\n(?=[-*] |\$?\d))*+.*)")
_LIST_MARK = re.compile(r"(?m)^\d[.)] |\.00\b")
_DENIAL = re.compile(r"(?i)\b(?:not|never)\b(?! count)\W*\d|(?<!\w)-\d")
# `87,432` is one figure or two.
_READINGS = (re.compile(r"\d{1,3}(?:,\d{3})++(?!\d)|\d+"), re.compile(r"\d+"))


class SearchedRetrieval(Retrieval):
    """Its candidates are all that a search can find, and are not listed."""

    weights: ClassVar[Mapping[str, float]] = {"cited": 1.0}

    subject: int = 0
    neighbours: tuple[str, ...] = ()

    def sheet(self) -> Sheet:
        return Sheet(
            f"Each {CITATION} stands for the decision that governs its point. Answer with their "
            f"{self.wanted} ids, separated by commas. Each one that is wrong, missing or extra "
            "divides the score by four.",
            self.passage,
        )

    def mark(self, answer: str) -> Marks:
        named, count = self._read(answer)
        right = len(named & self.cited.keys())
        share = share_left(max(count, self.wanted) - right) if right else 0.0
        truth = f"The decisions that govern are {self.solution()}."
        return {"cited": (share, f"Cases named: {count}. Right: {right}. {truth}")}


class LabelAndFigures(Entail):
    """Its label can be guessed once the decision is read, so most of the score is for figures."""

    weights: ClassVar[Mapping[str, float]] = {"label": 0.3, "evidence": 0.7}

    evidence: str = ""
    figures: tuple[int, ...]

    def sheet(self) -> Sheet:
        asked = (
            f"How does the court treat {self.treated}? Answer in two lines:\nLabel: one label\n"
            "Figures: for each point, the days or dollars that count here under that decision's "
            "rule, whatever suits it covers; the numbers alone, separated by semicolons"
        )
        return replace(super().sheet(), instruction=asked)

    def _mark_evidence(self, answer: str) -> tuple[float, str]:
        *_, line = "", *_FIGURES.findall(readable(answer))
        line, wanted = _LIST_MARK.sub("", line), sorted(map(str, self.figures))
        is_denied = _DENIAL.search(line) or retraction(line)
        for reading in () if is_denied else _READINGS:
            if sorted(figure.replace(",", "") for figure in reading.findall(line)) == wanted:
                return 1.0, "Every figure is right."
        return 0.0, f"The figures must all be right, and they are {self._listed()}."

    def _listed(self) -> str:
        return "; ".join(map(str, self.figures))

    def solution(self) -> str:
        return f"Label: {self.label}\nFigures: {self._listed()}"


def share_left(mistakes: int) -> float:
    """So steep that a part of the work, and guesses for the rest, earns little."""
    return 0.25**mistakes
