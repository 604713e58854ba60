"""What a maker gets, and what it gives."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from random import Random

from deskwork.families.case_law.corpus.index import Entry, Index, Subject
from deskwork.families.case_law.tasks.question import Question
from deskwork.families.case_law.text.citations import Reference


@dataclass(frozen=True)
class Bench:
    """One case, and all that its questions can be made with."""

    subject: Subject
    index: Index
    rng: Random
    max_chars: int

    @cached_property
    def resolved(self) -> list[tuple[Reference, Entry]]:
        """The opinion's references to other cases of the corpus."""
        references, citing = self.subject.opinion.references, self.subject.entry
        found = ((reference, self.index.resolve(reference, citing)) for reference in references)
        return [(reference, entry) for reference, entry in found if entry]


@dataclass(frozen=True, slots=True)
class Draft:
    question: Question
    about: Entry
    """The case whose split the question joins."""
    stratum: str = ""
    """A task's strata are evened out, so that always guessing one of them does not pay."""
    part: int = 0
    """A task keeps one question for each case and part."""


Maker = Callable[[Bench], Iterable[Draft]]
