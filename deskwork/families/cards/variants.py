"""Variations that must make no difference, for the audit's leak and fairness checks."""

from dataclasses import replace
from random import Random

from deskwork.core import RawAction
from deskwork.core.task import Difficulty
from deskwork.families.cards.actions import (
    AskCustomer,
    CardsAction,
    ChooseCard,
    LookUpIssuer,
    SubmitRecommendation,
)
from deskwork.families.cards.generate import draw_market
from deskwork.families.cards.interview import SHAPES, draw_pairings
from deskwork.families.cards.solver.limits import Limits
from deskwork.families.cards.solver.market import Portfolio
from deskwork.families.cards.solver.solution import Solution
from deskwork.families.cards.terms.customer import FACTS
from deskwork.families.cards.text.wording import money
from deskwork.families.cards.world import Consultation


def with_another_solution(world: Consultation, rng: Random) -> Consultation:
    """Hidden are the best answers, their value, which wishes bind, and what must be asked for."""
    market, value = world.market, rng.uniform(1000, 9000)
    if world.is_interview:
        # Whether there is housing to pay goes with the task, and is no secret.
        difficulty: Difficulty = "hard" if market.customer.housing else "easy"
        other = draw_market(market.knowledge, list(market.cards), difficulty, rng)
        facts = {fact: getattr(other.customer, fact) for each in FACTS.values() for fact in each}
        pairings = tuple(draw_pairings(other, SHAPES[world.level], rng))
        market = replace(
            market, customer=market.customer.model_copy(update=facts), pairings=pairings
        )
    best = Portfolio((rng.choice(market.cards),), rng.choice((None, *market.housing_options)))
    return replace(
        world, market=market, solution=Solution(Limits(market), (best,), value, value / 2)
    )


def reworded(answer: CardsAction, rng: Random) -> RawAction:
    """A bare answer among prose, in single quotes, shuffled, in capitals, with a dollar sign."""
    if isinstance(answer, ChooseCard):
        return f"**{answer.card.upper()}**."
    if isinstance(answer, AskCustomer):
        return f"ask_customer(topic={answer.topic.title()!r})"
    if isinstance(answer, LookUpIssuer):
        return f"look_up_issuer({answer.issuer.split()[0].lower()!r})"
    if not isinstance(answer, SubmitRecommendation):
        return answer
    written = {
        "expected_value": money(answer.expected_value),
        "cards": [name.swapcase() for name in rng.sample(answer.cards, len(answer.cards))],
        "housing_option": (answer.housing_option or "none").swapcase(),
        "reasoning": "Other words.",
    }
    return f"Here is my advice: {written!r} I hope that it helps."
