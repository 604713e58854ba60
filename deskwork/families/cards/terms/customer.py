"""The customer: what they spend, what they hold, and what they will and will not do."""

from typing import Literal, Self

from pydantic import Field, model_validator

from deskwork.families.cards.terms.knowledge import Card, HousingKind
from deskwork.families.cards.terms.schema import Amount, Count, Entry, Name, Text

MOST_CARDS = 6

Topic = Literal["spending", "habits", "history"]
FACTS: dict[Topic, tuple[str, ...]] = {
    "spending": ("monthly_spending",),
    "habits": ("housing", "services", "partners"),
    "history": ("credit_score", "recent_cards", "held", "held_before"),
}
"""What a customer at level 4 or 5 tells only when asked."""


class Housing(Entry):
    kind: HousingKind
    monthly: Amount


class Wish(Entry):
    """One of four things. `perk` and `keep` ask for a card; the others rule cards out."""

    perk: Name | None = None
    keep: Name | None = None
    max_fees: Amount | None = None
    avoid_issuer: Name | None = None

    @property
    def asks_for_a_card(self) -> bool:
        return self.perk is not None or self.keep is not None

    def granted_by(self, card: Card) -> bool:
        return card.id == self.keep or self.perk in card.features

    @model_validator(mode="after")
    def _one_thing(self) -> Self:
        if sum(value is not None for value in vars(self).values()) != 1:
            raise ValueError("a wish has exactly one of perk, keep, max_fees and avoid_issuer.")
        return self


class Customer(Entry):
    story: Text = ""
    monthly_spending: dict[Name, Amount] = Field(default_factory=dict)
    housing: Housing | None = None
    services: dict[Name, Amount] = Field(default_factory=dict)
    """Dollars a year that they pay anyway, which credits can refund."""
    partners: tuple[Name, ...] = ()
    credit_score: Count | None = Field(None, ge=300, le=850)
    recent_cards: Count = 0
    held: tuple[Name, ...] = ()
    held_before: tuple[Name, ...] = ()
    max_cards: Count = Field(3, ge=1, le=MOST_CARDS)
    max_new_cards: Count | None = None
    max_fees: Amount | None = None
    wishes: tuple[Wish, ...] = Field((), max_length=10)
    """The most important first."""

    @property
    def priceable(self) -> bool:
        return any(self.monthly_spending.values())

    def fee_for(self, card: Card) -> float:
        """The annual fee charged this year."""
        return 0 if card.first_year_free and card.id not in self.held else card.annual_fee
