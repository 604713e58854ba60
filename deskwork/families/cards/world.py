"""One consultation: the task, its hidden truth, and the answer once it is given."""

from dataclasses import dataclass

from deskwork.core.levels import DEFAULT_LEVEL
from deskwork.families.cards.actions import SubmitRecommendation
from deskwork.families.cards.solver.market import Market, Portfolio
from deskwork.families.cards.solver.solution import Solution
from deskwork.families.cards.terms.customer import FACTS, Topic

MAX_STEPS = 10
MARGINS = {4: 0.10, 5: 0.02}
"""By level, the shortfall from the best value, or the error in a claim, that earns nothing."""


@dataclass(frozen=True)
class Consultation:
    market: Market
    solution: Solution | None
    """None where only the answer's structure is checked."""
    level: int = DEFAULT_LEVEL
    learnt: frozenset[str] = frozenset()
    """The topics that were asked, and the issuers that were looked up."""
    answer: SubmitRecommendation | None = None
    portfolio: Portfolio | None = None
    """The answer with its names resolved, on a task that has a solution."""
    refusal: str | None = None
    """Why the last step was no answer. A one-reply caller learns it from the layers."""

    @property
    def wants_a_name(self) -> bool:
        """Whether the whole answer is one card's name, given in one reply."""
        return self.level < DEFAULT_LEVEL

    @property
    def is_interview(self) -> bool:
        """Whether the facts and the terms are shown only on request."""
        return self.level > DEFAULT_LEVEL

    @property
    def unasked(self) -> list[Topic]:
        return [topic for topic in FACTS if self.is_interview and topic not in self.learnt]

    @property
    def unread(self) -> list[str]:
        return [
            name for name in self.market.issuers if self.is_interview and name not in self.learnt
        ]
