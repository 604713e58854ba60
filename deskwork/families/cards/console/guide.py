"""The names in play, for the forms."""

from typing import Any

from deskwork.core.guide import Guide, as_options


def guide(seen: Any) -> Guide:
    cards = as_options(card.name for card in seen.cards)
    return Guide(
        tool="submit_recommendation",
        options={"cards": cards, "card": cards, "housing_option": as_options(seen.housing_options)},
    )
