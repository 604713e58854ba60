"""Card advice: recommend credit cards, and have the recommendation priced exactly."""

from typing import TYPE_CHECKING

from deskwork.lazy import lazy_exports

if TYPE_CHECKING:
    from deskwork.families.cards.actions import CardsAction
    from deskwork.families.cards.family import Cards
    from deskwork.families.cards.view import CardsView
else:
    __getattr__ = lazy_exports(
        __name__, {"CardsAction": "actions", "Cards": "family", "CardsView": "view"}
    )

__all__ = ["Cards", "CardsAction", "CardsView"]
