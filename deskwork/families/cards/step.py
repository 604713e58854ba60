"""What each action does."""

from dataclasses import replace

from deskwork.core import Invalid, Transition
from deskwork.core.errors import InvalidRequestError
from deskwork.core.names import find_name, fold, quote, unknown_name
from deskwork.families.cards.actions import (
    AskCustomer,
    CardsAction,
    ChooseCard,
    GetCard,
    LookUpIssuer,
    SearchCards,
    SubmitRecommendation,
    tools_at,
)
from deskwork.families.cards.prompts.interview import describe_issuer
from deskwork.families.cards.solver.market import Market, Portfolio
from deskwork.families.cards.solver.search import search
from deskwork.families.cards.text.render import render_background
from deskwork.families.cards.text.situation import describe_topic
from deskwork.families.cards.text.wording import listed
from deskwork.families.cards.world import Consultation

_MOST_UNKNOWN = 5


def step(world: Consultation, action: CardsAction | Invalid) -> Transition[Consultation]:
    if world.wants_a_name:
        return replace(_choose(world, action), done=True)
    if isinstance(action, Invalid):
        return Transition(replace(world, refusal=action.reason), action.reason)
    world, market = replace(world, refusal=None), world.market
    if isinstance(action, ChooseCard):
        return _refuse(world, "The reply holds no JSON answer. A name is not enough here.")
    if action.action_type not in (tools := tools_at(world.level)):
        return _refuse(world, f"This level has no {action.action_type}. It has {listed(tools)}.")
    if isinstance(action, AskCustomer):
        told = describe_topic(market.knowledge, market.customer, action.topic)
        return Transition(replace(world, learnt=world.learnt | {action.topic}), told)
    if isinstance(action, LookUpIssuer):
        return _look_up(world, action.issuer)
    if isinstance(action, SearchCards):
        texts = [listing.text for listing in market.listings.values()]
        return Transition(world, search(texts, action.query))
    if isinstance(action, GetCard):
        if card := market.find_card(action.card):
            background = render_background(market.knowledge, card)
            return Transition(world, f"{market.listings[card.id].text}\n\n{background}")
        return _refuse(world, _unknown_cards(market, [action.card]))
    return _submit(world, action)


def _look_up(world: Consultation, name: str) -> Transition[Consultation]:
    """An issuer goes by its name, by the first word of that, or by one of its cards."""
    market = world.market
    spellings = {word: each for each in market.issuers for word in (each, each.split()[0])}
    card, spelling = market.find_card(name), find_name(name, spellings)
    if not (issuer := card.issuer if card else spelling and spellings[spelling]):
        return _refuse(world, unknown_name("issuer", name, market.issuers))
    terms = (listing.text for listing in market.listings.values() if listing.issuer == issuer)
    found = "\n\n".join([describe_issuer(market, issuer), *terms])
    return Transition(replace(world, learnt=world.learnt | {issuer}), found)


def _choose(world: Consultation, action: CardsAction | Invalid) -> Transition[Consultation]:
    if isinstance(action, ChooseCard):
        action = SubmitRecommendation(cards=[action.card], expected_value=0)
    if isinstance(action, SubmitRecommendation):
        return _submit(world, action)
    names = listed((card.name for card in world.market.cards), "or")
    return _refuse(world, f"The reply chooses no card. It should be one name: {names}.")


def _submit(world: Consultation, action: SubmitRecommendation) -> Transition[Consultation]:
    if world.solution is None:
        return Transition(replace(world, answer=action), "", done=True)
    try:
        portfolio = resolve(world.market, action.cards, action.housing_option)
    except InvalidRequestError as error:
        return _refuse(world, str(error))
    return Transition(replace(world, answer=action, portfolio=portfolio), "", done=True)


def resolve(market: Market, cards: list[str], housing_option: str | None) -> Portfolio:
    """The portfolio that these names spell, in any order and however often a card is named."""
    found = {name: market.find_card(name) for name in cards}
    if unknown := [name for name, card in found.items() if card is None]:
        raise InvalidRequestError(_unknown_cards(market, unknown))
    option = None if housing_option is None else market.find_housing(housing_option)
    if housing_option is not None and option is None:
        names = [each.name for each in market.housing_options]
        message = unknown_name("housing option", housing_option, names)
        raise InvalidRequestError(f"{message} For a bank transfer, send null.")
    return Portfolio(market.wallet(filter(None, found.values())), option)


def _refuse(world: Consultation, reason: str) -> Transition[Consultation]:
    return Transition(replace(world, refusal=reason), reason, error=reason)


def _unknown_cards(market: Market, names: list[str]) -> str:
    first, *others = names[:_MOST_UNKNOWN]
    elsewhere = {fold(name) for card in market.knowledge.cards for name in (card.id, card.name)}
    if fold(first) in elsewhere:
        message = f"The card {quote(first)} is not on offer to this customer."
    else:
        message = unknown_name("card", first, [card.name for card in market.cards])
    return f"{message} Also not on offer: {listed(map(quote, others))}." if others else message
