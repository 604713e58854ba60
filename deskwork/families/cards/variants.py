"""Variations that must make no difference, for the audit's leak and fairness checks."""

from dataclasses import replace
from random import Random

from deskwork.core import RawAction
from deskwork.families.cards.actions import CardsAction, ChooseCard, SubmitRecommendation
from deskwork.families.cards.solver.limits import Limits
from deskwork.families.cards.solver.market import Portfolio
from deskwork.families.cards.solver.solution import Solution
from deskwork.families.cards.text.wording import money
from deskwork.families.cards.world import Consultation


def with_another_solution(world: Consultation, rng: Random) -> Consultation:
    """All the facts are shown. Hidden are the best answers, their value and which wishes bind."""
    market, value = world.market, rng.uniform(1000, 9000)
    best = Portfolio((rng.choice(market.cards),), rng.choice((None, *market.housing_options)))
    return replace(world, solution=Solution(Limits(market), (best,), value, value / 2))


def reworded(answer: CardsAction, rng: Random) -> RawAction:
    """A bare answer among prose, in single quotes, shuffled, in capitals, with a dollar sign."""
    if isinstance(answer, ChooseCard):
        return f"**{answer.card.upper()}**."
    if not isinstance(answer, SubmitRecommendation):
        return answer
    written = {
        "expected_value": money(answer.expected_value),
        "cards": [name.swapcase() for name in rng.sample(answer.cards, len(answer.cards))],
        "housing_option": (answer.housing_option or "none").swapcase(),
        "reasoning": "Other words.",
    }
    return f"Here is my advice: {written!r} I hope that it helps."
