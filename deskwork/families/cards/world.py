"""One consultation: the task, its hidden truth, and the answer once it is given."""

from dataclasses import dataclass

from deskwork.core.levels import DEFAULT_LEVEL
from deskwork.families.cards.actions import SubmitRecommendation
from deskwork.families.cards.solver.market import Market, Portfolio
from deskwork.families.cards.solver.solution import Solution

MAX_STEPS = 10


@dataclass(frozen=True)
class Consultation:
    market: Market
    solution: Solution | None
    """None where only the answer's structure is checked."""
    level: int = DEFAULT_LEVEL
    answer: SubmitRecommendation | None = None
    portfolio: Portfolio | None = None
    """The answer with its names resolved, on a task that has a solution."""
    refusal: str | None = None
    """Why the last step was no answer. A one-reply caller learns it from the layers."""

    @property
    def wants_a_name(self) -> bool:
        """Whether the whole answer is one card's name, given in one reply."""
        return self.level < DEFAULT_LEVEL
