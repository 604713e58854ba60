"""One customer, and the part of the knowledge base that is open to them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from deskwork.core.names import fold
from deskwork.families.cards.customer import Customer
from deskwork.families.cards.knowledge import Card, HousingOption, Knowledge
from deskwork.families.cards.render import render_card, render_knowledge

Wallet = tuple[Card, ...]


@dataclass(frozen=True)
class Portfolio:
    """The cards to hold for the year, and how housing is paid: None is by bank transfer."""

    cards: Wallet
    housing: HousingOption | None = None

    @property
    def ids(self) -> frozenset[str]:
        return frozenset(card.id for card in self.cards)

    @property
    def housing_name(self) -> str | None:
        return self.housing.name if self.housing else None


@dataclass(frozen=True)
class Market:
    knowledge: Knowledge
    customer: Customer
    cards: Wallet
    """Those on offer, and those that the customer holds."""

    @classmethod
    def of(cls, knowledge: Knowledge, customer: Customer, offer: Iterable[str]) -> Self:
        """The cards keep the order of the knowledge base, which says nothing of the answer."""
        wanted = {*offer, *customer.held}
        return cls(knowledge, customer, tuple(c for c in knowledge.cards if c.id in wanted))

    @cached_property
    def housing_options(self) -> tuple[HousingOption, ...]:
        options = self.knowledge.housing_options
        return tuple(option for option in options if any(map(option.takes, self.cards)))

    @cached_property
    def text(self) -> str:
        return render_knowledge(self.knowledge, self.cards, self.housing_options)

    @cached_property
    def card_texts(self) -> dict[str, str]:
        return {card.id: render_card(self.knowledge, card) for card in self.cards}

    def find_card(self, spelling: str) -> Card | None:
        name = fold(spelling)
        for card in self.cards:
            # The second form is the heading under which the text lists a card.
            if name in (fold(card.id), fold(card.name), fold(f"{card.name} id {card.id}")):
                return card
        return None

    def wallet(self, cards: Iterable[Card]) -> Wallet:
        """These cards, once each, in the order of the knowledge base."""
        ids = {card.id for card in cards}
        return tuple(card for card in self.cards if card.id in ids)

    def find_housing(self, spelling: str) -> HousingOption | None:
        return next((o for o in self.housing_options if fold(o.name) == fold(spelling)), None)
