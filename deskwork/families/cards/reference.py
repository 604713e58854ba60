"""The answer that earns full marks."""

from deskwork.families.cards.actions import (
    AskCustomer,
    CardsAction,
    ChooseCard,
    LookUpIssuer,
    SubmitRecommendation,
)
from deskwork.families.cards.solver.pricing import price
from deskwork.families.cards.text.situation import describe_wish
from deskwork.families.cards.text.wording import money
from deskwork.families.cards.world import Consultation


def reference(world: Consultation) -> CardsAction:
    market, solution = world.market, world.solution
    if solution is None:
        return SubmitRecommendation(
            cards=[market.cards[0].name],
            expected_value=0,
            reasoning="Any answer of this form passes, since only its structure is checked.",
        )
    if world.unasked:
        return AskCustomer(topic=world.unasked[0])
    if world.unread:
        return LookUpIssuer(issuer=world.unread[0])
    best = solution.best[0]
    if world.wants_a_name:
        return ChooseCard(card=best.cards[0].name)
    if solution.baseline is None:
        sentences = ["This is the task's reference answer."]
    else:
        sentences = [f"{label}: {money(dollars)}." for label, dollars in price(market, best)]
        sentences.append(f"That makes {money(solution.value)} in the first year.")
    sentences += [
        f"You would like {describe_wish(market.knowledge, wish)}, but no choice of cards gives "
        "that within your limits and your higher wishes."
        for wish in market.customer.wishes
        if wish not in solution.limits.wishes
    ]
    return SubmitRecommendation(
        cards=[card.name for card in best.cards],
        housing_option=best.housing_name,
        expected_value=round(solution.value, 2),
        reasoning=" ".join(sentences),
    )
