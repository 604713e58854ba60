"""Written tasks: the fifteen built-in ones, and those in users' task files."""

import re
from dataclasses import replace
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from deskwork.core.errors import InvalidRequestError
from deskwork.core.task import Difficulty
from deskwork.families.cards.actions import CardNames, Dollars, HousingName
from deskwork.families.cards.score import closeness
from deskwork.families.cards.solver.limits import Limits
from deskwork.families.cards.solver.market import Market
from deskwork.families.cards.solver.pricing import TIE, price, total
from deskwork.families.cards.solver.solution import Solution, solve
from deskwork.families.cards.step import resolve
from deskwork.families.cards.terms.customer import Customer
from deskwork.families.cards.terms.knowledge import Knowledge
from deskwork.families.cards.terms.schema import Entry, Name, Text, require_known
from deskwork.families.cards.text.wording import money
from deskwork.families.cards.world import Consultation


class Reference(Entry):
    cards: CardNames
    housing_option: HousingName = None
    expected_value: Dollars | None = None
    reasoning: Text = ""


class Case(Entry):
    id: str
    difficulty: Difficulty = "medium"
    description: Text = "Advise a customer on credit cards."
    customer: Customer
    offer: tuple[Name, ...] | None = Field(None, min_length=1)
    """Card ids. None offers every card."""
    reference: Reference | None = None
    check: Literal["structure"] | None = None

    @field_validator("id")
    @classmethod
    def _fits_in_a_url(cls, value: str) -> str:
        if not re.fullmatch(r"\w[\w.-]{0,63}", value):
            raise ValueError("should be up to 64 letters, digits, underscores, dots and dashes")
        return value

    @model_validator(mode="after")
    def _something_to_check(self) -> Self:
        if not (self.customer.priceable or self.customer.story.strip()):
            raise ValueError("customer needs monthly_spending or a story.")
        if self.check and self.reference:
            raise ValueError("`check: structure` would ignore the reference. Remove one of them.")
        if self.check or self.customer.priceable:
            return self
        if self.reference is None:
            raise ValueError(
                "there is no reference and nothing to price. "
                "Add customer.monthly_spending, a reference, or `check: structure`."
            )
        if self.reference.expected_value is None:
            raise ValueError("reference.expected_value is needed, since there is nothing to price.")
        return self


def consult(knowledge: Knowledge, case: Case) -> Consultation:
    """The case's starting world. A `ValueError` names the key that does not fit `knowledge`."""
    _check_names(knowledge, case)
    market = Market.of(knowledge, case.customer, case.offer or knowledge.by_id)
    if case.check:
        return Consultation(market, None)
    if case.reference is None:
        return Consultation(market, solve(market))
    return Consultation(market, _by_reference(market, case.reference))


def _check_names(knowledge: Knowledge, case: Case) -> None:
    customer, wishes = case.customer, case.customer.wishes
    require_known("offer", "card id", case.offer or (), knowledge.by_id)
    for key, kind, given, known in (
        ("monthly_spending", "category", customer.monthly_spending, knowledge.categories),
        ("services", "service", customer.services, knowledge.services),
        ("partners", "partner", customer.partners, knowledge.partners),
        ("held", "card id", customer.held, knowledge.by_id),
        ("held_before", "card id", customer.held_before, knowledge.by_id),
        ("wishes", "perk", [wish.perk for wish in wishes], knowledge.features),
        ("wishes", "held card", [wish.keep for wish in wishes], customer.held),
        ("wishes", "issuer", [wish.avoid_issuer for wish in wishes], knowledge.issuers),
    ):
        require_known(f"customer.{key}", kind, given, known)


def _by_reference(market: Market, reference: Reference) -> Solution:
    """The author's answer earns full marks, and so does any that prices at least as high."""
    try:
        portfolio = resolve(market, reference.cards, reference.housing_option)
    except InvalidRequestError as error:
        raise ValueError(f"reference: {error}") from None
    limits, claim = Limits.of(market), reference.expected_value
    if broken := limits.broken(portfolio):
        raise ValueError(f"reference: it breaks a hard constraint. {' '.join(broken)}")
    if not market.customer.priceable:
        return Solution(limits, (portfolio,), claim or 0, None)
    value, solved = total(price(market, portfolio)), solve(market)
    if claim is not None and closeness(claim, value) < 1:
        raise ValueError(
            f"reference.expected_value: it is {money(claim)}, but the reference prices at "
            f"{money(value)}. Correct it, or leave it out."
        )
    if value >= solved.value - TIE:
        return solved
    return replace(solved, best=(portfolio, *solved.best), value=value)
