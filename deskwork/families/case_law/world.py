"""One question on the desk, and what the agent has done about it."""

from collections.abc import Callable
from dataclasses import dataclass, field

from deskwork.families.case_law.tasks.question import Candidate, Question

MAX_STEPS = 10


@dataclass(frozen=True)
class Brief:
    question: Question
    fictional: bool
    search: Callable[[str], tuple[Candidate, ...]] | None = field(default=None, compare=False)
    """None where a search could look the answer up, or has nothing to find."""
    guidance: str = ""
    """What stands before the question's instruction: how to search, and how the law works."""
    lookups: tuple[str, ...] = ()
    """The searches that the answer rests on, and that have not been made yet."""
    working: str = ""
    """How the answer comes about, which is shown once one is given."""
    results: tuple[Candidate, ...] = ()
    found: tuple[Candidate, ...] = ()
    """All that the searches have found, where the answer rests on them."""
    answer: str | None = None
