"""`retrieval`: name the cases behind an opinion's masked citations."""

import re
from collections.abc import Mapping, Sequence
from random import Random
from typing import ClassVar, Self

from deskwork.core.choice import Mention, readable, stances, undecorated
from deskwork.families.case_law.corpus.opinion import CITATION
from deskwork.families.case_law.tasks.question import (
    Candidate,
    Marks,
    Question,
    Sheet,
    task_named,
)
from deskwork.families.case_law.text.names import abbreviate
from deskwork.families.case_law.text.words import words

MOST_NAMED = 5

_ID = re.compile(r"(?i)\bC-?(\d{1,12})\b")
_ONLY_NUMBERS = re.compile(r"(?:[\d\s,;.]|and)++")


class Retrieval(Question):
    task = task_named("retrieval", "hard", "Find the cases behind an opinion's masked citations.")
    weights: ClassVar[Mapping[str, float]] = {"cited": 0.8, "quantity": 0.2, "neighbours": 0.1}

    subject: int
    """The citing case, which a search never gives."""
    candidates: tuple[Candidate, ...]
    wanted: int
    """How many of the candidates are cited."""
    cited: dict[str, str]
    """The name of every case of the corpus that the decision cites, by id."""
    neighbours: tuple[str, ...]

    def shuffled(self, rng: Random) -> Self:
        order = tuple(rng.sample(self.candidates, len(self.candidates)))
        return self.model_copy(update={"candidates": order})

    def sheet(self) -> Sheet:
        return Sheet(
            f"In this opinion, {CITATION} stands for a cited case. It cites {self.wanted} of the "
            f"candidates. Answer with their ids, separated by commas: {MOST_NAMED} at most, and a "
            "wrong one lowers the score. Any other case that it cites counts too. Before you "
            "answer, you may search the corpus by replying search_cases(query), with a few words "
            "in quotes as the query.",
            self.passage,
            "\n".join(["Candidates", *map(str, self.candidates)]),
            candidates=self.candidates,
        )

    def mark(self, answer: str) -> Marks:
        named, count = self._read(answer)
        truth = f"Of the candidates, the opinion cites {self.solution()}."
        if not count:
            return self._nothing(f"The answer names no case. {truth}")
        if count > MOST_NAMED:
            return self._nothing(
                f"The answer names {count} cases, and over {MOST_NAMED} earn nothing. {truth}"
            )
        right = len(named & self.cited.keys())
        near = len(named.intersection(self.neighbours) - self.cited.keys())
        out_of = max(count, self.wanted)
        return {
            "cited": (right / out_of, f"Cases named: {count}. Right: {right}. {truth}"),
            "quantity": (
                min(1.0, right / self.wanted),
                f"The task asks for {self.wanted} cited case{'s' * (self.wanted > 1)}, and the "
                f"answer finds {right}.",
            ),
            "neighbours": (
                near / out_of,
                f"Near misses: {near}. A wrong case earns a little here if a right one cites it. "
                "Full marks do not need this.",
            ),
        }

    def _read(self, answer: str) -> tuple[set[str], int]:
        """The ids that an answer gives, and how many cases it names, unknown ones included."""
        known = {**self.cited, **{case.id: case.name for case in self.candidates}}
        named, unknown = read_cases(answer, known, self.cited)
        return named, len(named) + unknown

    def solution(self) -> str:
        return ", ".join(case.id for case in self.candidates if case.id in self.cited)

    def twin(self) -> Self:
        others = [case for case in self.candidates if case.id not in self.cited][: self.wanted]
        return self.model_copy(update={"cited": {case.id: case.name for case in others}})


def read_cases(
    answer: str, names: Mapping[str, str], preferred: Sequence[str] | Mapping[str, str] = ()
) -> tuple[set[str], int]:
    """The ids that an answer gives and does not deny, or else those of its case names.

    With them comes the number of names that match no case.
    """
    answer = undecorated(readable(answer))
    if _ONLY_NUMBERS.fullmatch(answer):
        return {f"C{int(number)}" for number in re.findall(r"\d{1,12}", answer)}, 0
    ids: set[str] = set()
    if mentions := [Mention(f"C{int(id[1])}", *id.span()) for id in _ID.finditer(answer)]:
        for stance in stances(answer, mentions):
            ids = ids - stance.options if stance.denied else ids | stance.options
        return ids, 0
    said = _spelled(answer)
    # A longer name may hold a shorter one, and two cases may share a name.
    for case in sorted(names, key=lambda case: (-len(names[case]), case not in preferred)):
        for spelling in dict.fromkeys(map(_spelled, (names[case], abbreviate(names[case])))):
            if spelling in said:
                ids.add(case)
                said = said.replace(spelling, "  ").replace(spelling, "  ")
    return ids, said.count(" v ")


def _spelled(text: str) -> str:
    return f" {' '.join(words(text))} ".replace(" vs ", " v ")
