"""Card advice: recommend credit cards, and have the recommendation priced exactly."""

from deskwork.families.cards.actions import CardsAction
from deskwork.families.cards.family import Cards
from deskwork.families.cards.view import CardsView

__all__ = ["Cards", "CardsAction", "CardsView"]
