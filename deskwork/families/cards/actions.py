"""The adviser's tools. Each docstring is the line that the model reads."""

import re
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from deskwork.core import Action, Name, Query
from deskwork.core.levels import DEFAULT_LEVEL
from deskwork.core.names import find_name
from deskwork.families.cards.terms.customer import FACTS, Topic
from deskwork.families.cards.terms.knowledge import NO_HOUSING_OPTION

_MOST_DOLLARS = 10**15
_MOST_CARDS_NAMED = 1000
_DOLLARS = re.compile(
    r"(?:US ?(?=\$)|USD ?)?([+-]?)\$? ?([+-]?)((?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?)"
    r"(?: ?(?:USD|dollars))?",
    re.IGNORECASE | re.ASCII,
)


def _dollars(value: object) -> object:
    """Take 1240 and "$1,240" alike. "1.240,50" and "12,40" are refused, not guessed at."""
    if isinstance(value, str) and (written := _DOLLARS.fullmatch(value.strip())):
        before, after, digits = written.groups()
        value = float(digits.replace(",", "")) * (-1 if "-" in before + after else 1)
    if (
        isinstance(value, int | float)
        and not isinstance(value, bool)
        and abs(value) < _MOST_DOLLARS
    ):
        return value
    raise ValueError('should be an amount in dollars, such as 1240 or "$1,240"')


def _one_or_many(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _none_in_words(value: object) -> object:
    is_none = isinstance(value, str) and find_name(value, ("", *NO_HOUSING_OPTION)) is not None
    return None if is_none else value


def _any_spelling(topic: object) -> object:
    return (isinstance(topic, str) and find_name(topic, FACTS)) or topic


Dollars = Annotated[float, BeforeValidator(_dollars, json_schema_input_type=float | str)]
CardNames = Annotated[
    list[Name], Field(max_length=_MOST_CARDS_NAMED), BeforeValidator(_one_or_many)
]
HousingName = Annotated[Name | None, BeforeValidator(_none_in_words)]


class SearchCards(Action):
    """The cards on offer whose terms best match some words."""

    action_type: Literal["search_cards"] = "search_cards"
    query: Query


class GetCard(Action):
    """One card's terms, by name or id, with its issuer's rules and its points."""

    action_type: Literal["get_card"] = "get_card"
    card: Name


class SubmitRecommendation(Action):
    """Give your answer, which ends the episode."""

    action_type: Literal["submit_recommendation"] = "submit_recommendation"
    cards: CardNames
    housing_option: HousingName = None
    expected_value: Dollars
    reasoning: str = ""


class ChooseCard(Action):
    """Name the best card."""

    action_type: Literal["choose_card"] = "choose_card"
    card: Name


class AskCustomer(Action):
    """Ask about spending, habits (housing, services, travel) or history (credit, cards held)."""

    action_type: Literal["ask_customer"] = "ask_customer"
    topic: Annotated[Topic, BeforeValidator(_any_spelling)]


class LookUpIssuer(Action):
    """An issuer's cards with all their terms, its rules, its points and its housing options."""

    action_type: Literal["look_up_issuer"] = "look_up_issuer"
    issuer: Name


CardsAction = SearchCards | GetCard | SubmitRecommendation | ChooseCard | AskCustomer | LookUpIssuer


def tools_at(level: int) -> tuple[str, ...]:
    if level < DEFAULT_LEVEL:
        return ("choose_card",)
    if level > DEFAULT_LEVEL:
        return ("ask_customer", "look_up_issuer", "submit_recommendation")
    return ("search_cards", "get_card", "submit_recommendation")
