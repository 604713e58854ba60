"""The everyday words for fields, values and numbers, and the words that say nothing."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TypeVar

from deskwork.families.policy.incidents.table import Field

T = TypeVar("T")

FILLER = re.compile(
    r"an?|any|all|each|every|the|it|its|they|them|their|there|both|also|been|be|being"
    r"|number|count|total|hr|(post|message|content|author|seller|shop|account|user|employee|staff"
    r"|manager|incident|case|anyone|someone)(s|'s)?"
)
LINK = re.compile(
    r"that|which|who|while|of|from|by|for|to|on|via|as|has|have|had|having|do|doing|sent|posted"
    r"|made|done|(contain|spend|ship|work)(s|ing)?|(includ|involv|us|tak|receiv|engag|expos)"
    r"(es?|ed|ing)|shipped"
)
"""Fillers that may stand for an "and", as in "two or more links from a verified account"."""

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBERS = {word: number for number, word in enumerate(_SMALL.split())} | {"once": 1, "twice": 2}
NUMBERS |= {word: 10 * number for number, word in enumerate(_TENS.split(), 2)}
_BELOW_100 = (
    rf"(?:(?:{_TENS.replace(' ', '|')})(?:[ -](?:{'|'.join(_SMALL.split()[1:10])}))?"
    rf"|{_SMALL.replace(' ', '|')})\b"
)
NUMBER_IN_WORDS = rf"(?:once|twice|{_BELOW_100}(?:[ ]hundred)?(?:[ ]thousand)?)"
DAYS_IN = {"hour": 1 / 24, "day": 1, "week": 7, "month": 30, "year": 365}

_SYNONYMS = {
    "profanity count": "swear word|swearing|curse word",
    "mention count": "tag|tagged|tagging|people tagged|tagged people|people|mentioning",
    "report count": "reported|user report",
    "posts last hour": "posts in the last hour|posts in the past hour|times in the last hour"
    "|posts in an hour|posts per hour|posts an hour",
    "prior warnings": "warning|previous warning|earlier warning|warned",
    "account age days": "age|old",
    "is targeted": "aimed at one person|directed at one person|targets one person"
    "|targeted at one person|targeted at a specific person|aimed at a specific person",
    "is repeat": "repeated|repost|posted before|posted it before",
    "hours per week": "hours|hours a week|weekly hours",
    "confidential files": "file",
    "clients affected": "client|affects|affected|affecting",
    "days running": "running|gone on|going on|lasted|lasts|duration",
    "tenure months": "employed",
    "manager approved": "approved|approve|approval|manager approval",
    "is disclosed": "disclose|disclosing|disclosure|declared",
    "company device": "company equipment|company laptop",
    "orders per day": "orders a day|daily orders",
    "listings per day": "listings a day|daily listings|new listings per day|new listings a day",
    "monthly sales usd": "sales",
    "rating": "rated|stars",
    "fake reports": "counterfeit report",
    "is verified": "verification",
    "has tracking": "tracked",
}
_VALUE_SYNONYMS = {"dm": "direct message", "ai tools": "ai"}
_AFFIXES = re.compile("^(?:is|has|num|number of) | (?:count|usd|days|months)$")


def normal(name: str) -> str:
    """Case, spaces and underscores make no difference to a name. Other marks do."""
    return " ".join(name.lower().replace("_", " ").split())


def says_nothing(word: str) -> bool:
    return bool(FILLER.fullmatch(word) or LINK.fullmatch(word))


def field_names(fields: Iterable[Field]) -> dict[str, Field]:
    """The other names of each field: "insult" and "insults" for `insult_count`."""
    return _unambiguous(
        (spelling, field)
        for field in fields
        for name in [normal(field.name)]
        for other in (name, _AFFIXES.sub("", name), *_SYNONYMS.get(name, "").split("|"))
        for spelling in _singular_and_plural(other)
    )


def value_names(fields: Iterable[Field]) -> dict[str, tuple[Field, str]]:
    """The values that tell their own field, as "a DM" does."""
    return _unambiguous(
        (spelling, (field, value))
        for field in fields
        for value in field.values
        for other in (normal(value), _VALUE_SYNONYMS.get(normal(value), ""))
        for spelling in _singular_and_plural(other)
    )


def is_count(field: Field) -> bool:
    """Whether to have some, as in "contains links", is to have more than none."""
    name = normal(field.name)
    counts = name.endswith((" count", "s", " affected")) or name.startswith("num")
    return field.type == "number" and counts and unit_of(field) is None


def unit_of(field: Field) -> str | None:
    """The unit of time that a field's name gives it."""
    return next((unit for unit in DAYS_IN if f"{unit}s" in normal(field.name).split()), None)


def _singular_and_plural(name: str) -> Iterator[str]:
    if len(name) > 1 and name[0].isalpha():
        yield name
        if name.endswith("s"):
            yield name[:-3] + "y" if name.endswith("ies") else name[:-1]
        else:
            yield name[:-1] + "ies" if re.search("[^aeiou]y$", name) else name + "s"


def _unambiguous(meanings: Iterable[tuple[str, T]]) -> dict[str, T]:
    pairs = dict.fromkeys(meanings)
    uses = Counter(name for name, _ in pairs)
    return {name: meant for name, meant in pairs if uses[name] == 1 and not says_nothing(name)}
