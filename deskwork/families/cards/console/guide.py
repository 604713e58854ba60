"""The names in play, for the forms."""

from functools import partial
from typing import Any

from deskwork.core.guide import Guide, as_options
from deskwork.families.cards.actions import tools_at
from deskwork.families.cards.solver.search import search
from deskwork.families.cards.terms.customer import FACTS


def guide(seen: Any) -> Guide:
    cards = as_options(card.name for card in seen.cards)
    unread = [card.issuer for card in seen.cards if not card.text]
    tool = "look_up_issuer" if unread else tools_at(seen.level)[-1]
    return Guide(
        tool="ask_customer" if seen.customer.unasked else tool,
        options={
            "cards": cards,
            "card": cards,
            "housing_option": as_options(seen.housing_options),
            "issuer": as_options([*unread, *seen.issuers]),
            "topic": as_options([*seen.customer.unasked, *FACTS]),
        },
        search=partial(search, [card.text for card in seen.cards if card.text]),
    )
