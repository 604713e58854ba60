"""The knowledge base: the one source of both the prices and the text that a model reads."""

from functools import cached_property
from typing import Literal, Self

from pydantic import Field, model_validator

from deskwork.families.cards.terms.schema import (
    Amount,
    Count,
    Entry,
    Name,
    Text,
    require_distinct,
    require_known,
)

HousingKind = Literal["rent", "mortgage"]
NO_FOREIGN_FEE = "no foreign fee"
NO_HOUSING_OPTION = ("none", "null", "n/a", "bank transfer")


class Category(Entry):
    covers: Text = ""
    typical_monthly: Amount = Field(200, gt=0)
    foreign: bool = False


class Program(Entry):
    """A kind of points: their worth in cents as cash, and with each transfer partner."""

    cents: Amount
    partners: dict[Name, Amount] = Field(default_factory=dict)


class Issuer(Entry):
    about: Text = ""
    max_recent_cards: Count | None = None
    max_new_cards: Count | None = None
    max_cards: Count | None = None
    bonus_once: bool = False


class Rate(Entry):
    """Points a dollar, or percent on a cash-back card, on up to `cap` dollars a year."""

    rate: Amount
    cap: Amount | None = None

    @model_validator(mode="before")
    @classmethod
    def _bare_number(cls, value: object) -> object:
        return value if isinstance(value, dict) else {"rate": value}


class Bonus(Entry):
    points: Amount = 0
    dollars: Amount = 0
    spend: Amount
    months: Count = Field(3, ge=1, le=12)

    @model_validator(mode="after")
    def _one_reward(self) -> Self:
        if bool(self.points) == bool(self.dollars):
            raise ValueError("give either points or dollars.")
        return self


class Card(Entry):
    id: Name
    name: Name
    issuer: Name
    about: Text = ""
    annual_fee: Amount = 0
    first_year_free: bool = False
    program: Name | None = None
    """None for cash back."""
    unlocks_transfers: bool = False
    base_rate: Amount
    rates: dict[Name, Rate] = Field(default_factory=dict)
    foreign_fee_percent: Amount = 0
    bonus: Bonus | None = None
    credits: dict[Name, Amount] = Field(default_factory=dict)
    perks: tuple[Name, ...] = ()
    min_credit_score: Count = 0

    @property
    def features(self) -> tuple[str, ...]:
        """What a customer can wish for."""
        return self.perks if self.foreign_fee_percent else (*self.perks, NO_FOREIGN_FEE)

    @model_validator(mode="after")
    def _terms_agree(self) -> Self:
        if self.program is None and (self.unlocks_transfers or (self.bonus and self.bonus.points)):
            raise ValueError("a bonus in points, or unlocks_transfers, needs a program.")
        for category, earning in self.rates.items():
            if earning.rate < self.base_rate:
                raise ValueError(f"rates.{category} is below base_rate.")
        return self


class HousingOption(Entry):
    """A way to put rent or a mortgage on one of `cards`, or on any card if none is named."""

    name: Name
    about: Text = ""
    pays: tuple[HousingKind, ...] = Field(("rent", "mortgage"), min_length=1)
    cards: tuple[Name, ...] = ()
    rate: Amount | None = None
    """None for the card's base rate."""
    cap: Amount | None = None
    fee_percent: Amount = 0
    annual_fee: Amount = 0
    counts_toward_bonuses: bool = False

    def takes(self, card: Card) -> bool:
        return not self.cards or card.id in self.cards

    @model_validator(mode="after")
    def _bonuses_need_any_card(self) -> Self:
        if self.counts_toward_bonuses and self.cards:
            raise ValueError("counts_toward_bonuses is only for an option that takes any card.")
        return self


class Knowledge(Entry):
    about: Text = ""
    categories: dict[Name, Category] = Field(min_length=1)
    programs: dict[Name, Program] = Field(default_factory=dict)
    issuers: dict[Name, Issuer]
    cards: tuple[Card, ...] = Field(min_length=1)
    housing_options: tuple[HousingOption, ...] = ()

    @cached_property
    def by_id(self) -> dict[str, Card]:
        return {card.id: card for card in self.cards}

    @cached_property
    def services(self) -> list[str]:
        return sorted({service for card in self.cards for service in card.credits})

    @cached_property
    def partners(self) -> list[str]:
        return sorted({name for program in self.programs.values() for name in program.partners})

    @cached_property
    def features(self) -> list[str]:
        return sorted({feature for card in self.cards for feature in card.features})

    @model_validator(mode="after")
    def _names_resolve(self) -> Self:
        require_distinct("cards", ((card.id, card.name) for card in self.cards))
        options = [[option.name] for option in self.housing_options]
        require_distinct("housing_options", [*options, NO_HOUSING_OPTION])
        for card in self.cards:
            require_known(f"cards[{card.id}].issuer", "issuer", [card.issuer], self.issuers)
            require_known(f"cards[{card.id}].program", "program", [card.program], self.programs)
            require_known(f"cards[{card.id}].rates", "category", card.rates, self.categories)
        for option in self.housing_options:
            key = f"housing_options[{option.name}].cards"
            require_known(key, "card id", option.cards, self.by_id)
        return self
