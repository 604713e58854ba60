"""One question on the desk, and what the agent has done about it."""

from dataclasses import dataclass, field

from deskwork.families.case_law.library.questions import Library
from deskwork.families.case_law.tasks.question import Candidate, Question

MAX_STEPS = 10


@dataclass(frozen=True)
class Brief:
    question: Question
    library: Library = field(compare=False)
    fictional: bool
    results: tuple[Candidate, ...] = ()
    answer: str | None = None
