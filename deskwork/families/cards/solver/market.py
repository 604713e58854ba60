"""One customer, and the part of the knowledge base that is open to them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from pydantic import BaseModel

from deskwork.core.names import fold
from deskwork.families.cards.terms.customer import Customer
from deskwork.families.cards.terms.knowledge import Card, HousingOption, Knowledge
from deskwork.families.cards.terms.pairing import Pairing
from deskwork.families.cards.text.render import render_card, render_knowledge
from deskwork.families.cards.text.situation import describe_customer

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


class CardView(BaseModel, frozen=True):
    """A card as it is shown."""

    id: str
    name: str
    issuer: str
    annual_fee: float
    text: str


@dataclass(frozen=True)
class Market:
    """Its texts are rendered once, however many episodes and steps show them."""

    knowledge: Knowledge
    customer: Customer
    cards: Wallet
    """Those on offer, and those that the customer holds."""
    pairings: tuple[Pairing, ...] = ()

    @classmethod
    def of(cls, knowledge: Knowledge, customer: Customer, offer: Iterable[str]) -> Self:
        """The cards keep the order of the knowledge base, which says nothing of the answer."""
        wanted = {*offer, *customer.held}
        return cls(knowledge, customer, tuple(c for c in knowledge.cards if c.id in wanted))

    @cached_property
    def housing_options(self) -> tuple[HousingOption, ...]:
        if self.customer.priceable and self.customer.housing is None:
            return ()
        options = self.knowledge.housing_options
        return tuple(option for option in options if any(map(option.takes, self.cards)))

    @cached_property
    def issuers(self) -> list[str]:
        return list(dict.fromkeys(card.issuer for card in self.cards))

    @cached_property
    def _lost_bonuses(self) -> list[tuple[str, str]]:
        return [(each.card.id, each.other.id) for each in self.pairings if not each.category]

    def with_bonuses(self, wallet: Wallet) -> Wallet:
        """Without the cards whose bonus another takes away. It is quicker than `in_force`."""
        ids = {card.id for card in wallet}
        lost = {card for card, other in self._lost_bonuses if other in ids}
        return tuple(card for card in wallet if card.id not in lost)

    def in_force(self, wallet: Wallet) -> Wallet:
        """The cards with the terms that they have beside one another."""
        cards = {card.id: card for card in wallet}
        for pairing in self.pairings:
            if (changed := pairing.card.id) in cards and pairing.other.id in cards:
                cards[changed] = pairing.applied_to(cards[changed])
        return tuple(cards.values())

    @cached_property
    def text(self) -> str:
        return render_knowledge(self.knowledge, self.cards, self.housing_options)

    @cached_property
    def situation(self) -> str:
        return describe_customer(self.knowledge, self.customer)

    @cached_property
    def listings(self) -> dict[str, CardView]:
        return {
            card.id: CardView(
                **card.model_dump(include=set(CardView.model_fields)),
                text=render_card(self.knowledge, card, self.housing_options, self.pairings),
            )
            for card in self.cards
        }

    @cached_property
    def _spellings(self) -> dict[str, Card]:
        # The first form is the heading under which the text lists a card.
        return {
            fold(name): card
            for card in self.cards
            for name in (f"{card.name} (id: {card.id})", card.id, card.name)
        }

    def find_card(self, spelling: str) -> Card | None:
        return self._spellings.get(fold(spelling))

    def wallet(self, cards: Iterable[Card]) -> Wallet:
        """These cards, once each, in the order of the knowledge base."""
        ids = {card.id for card in cards}
        return tuple(card for card in self.cards if card.id in ids)

    def find_housing(self, spelling: str) -> HousingOption | None:
        wanted = fold(spelling)
        return next((o for o in self.housing_options if fold(o.name) == wanted), None)
