"""What the five tasks have in common."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from random import Random
from typing import ClassVar, Self

from pydantic import BaseModel, ConfigDict

from deskwork.core import Layer, Score, Task
from deskwork.core.levels import LEVELS
from deskwork.core.score import CEILING
from deskwork.core.task import Difficulty

FAMILY = "case_law"

Marks = Mapping[str, tuple[float, str]]
"""For each layer, the share of it that was earned, and why."""


def task_named(name: str, difficulty: Difficulty, description: str) -> Task:
    return Task(FAMILY, name, name, difficulty, description, one_reply=True, levels=LEVELS)


class Stored(BaseModel):
    model_config = ConfigDict(frozen=True)


class Candidate(Stored):
    """A case of the corpus, as a list of candidates or of search results shows it."""

    id: str
    name: str
    excerpt: str

    @classmethod
    def of(cls, number: int, name: str, excerpt: str) -> Self:
        return cls(id=f"C{number}", name=name, excerpt=excerpt)

    def __str__(self) -> str:
        return f"{self.id} | {self.name} | {self.excerpt}"


class CaseRecord(Stored):
    """A case's record in plain words, from which a citation is written."""

    caption: str
    reporter: str
    volume: str
    page: str
    court: str
    date: str


@dataclass(frozen=True)
class Sheet:
    """All that an agent sees of a question."""

    instruction: str
    passage: str
    choices: str = ""
    """The options, candidates or record below, written out for the text."""
    options: tuple[str, ...] = ()
    candidates: tuple[Candidate, ...] = ()
    record: CaseRecord | None = None


class Question(Stored, ABC):
    """One instance of a task, hidden truth included. A pack stores it as JSON."""

    task: ClassVar[Task]
    weights: ClassVar[Mapping[str, float]]

    passage: str

    def shuffled(self, rng: Random) -> Self:
        """The question as one episode poses it."""
        return self

    def is_playable(self) -> bool:
        """Whether the posed question is worth an episode."""
        return True

    @abstractmethod
    def sheet(self) -> Sheet: ...

    @abstractmethod
    def mark(self, answer: str) -> Marks: ...

    @abstractmethod
    def solution(self) -> str: ...

    @abstractmethod
    def twin(self) -> Self:
        """The same sheet over another truth."""

    def layers(self, answer: str | None) -> tuple[Layer, ...]:
        marks = self._nothing("No answer yet.") if answer is None else self.mark(answer)
        return tuple(
            Layer(name=name, value=round(most * marks[name][0], 6), max=most, reason=marks[name][1])
            for name, most in self.weights.items()
        )

    def is_solvable(self) -> bool:
        return Score(self.layers(self.solution())).total == CEILING

    def _nothing(self, reason: str) -> Marks:
        return dict.fromkeys(self.weights, (0.0, reason))
