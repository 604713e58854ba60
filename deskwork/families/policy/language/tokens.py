"""Cutting text into tokens. Field names may hold spaces and keywords, so they are known here."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from typing import Any

from deskwork.core import Cell
from deskwork.core.names import quote
from deskwork.families.policy.incidents.table import Field
from deskwork.families.policy.language.vocabulary import (
    NUMBER_IN_WORDS,
    NUMBERS,
    field_names,
    normal,
    value_names,
)

_RISES = "rises above|goes above|climbs above|increases above|increases beyond"
_FALLS = "falls below|drops below|goes below|dips below|decreases below|falls under|drops under"
_PHRASES = {
    ("COMPARE", ">="): ">=|=>|≥|at least|greater than or equal to|no less than|no fewer than"
    "|at or above|reaches|minimum of|more than or equal to|equal to or greater than",
    ("COMPARE", "<="): "<=|=<|≤|at most|less than or equal to|no more than|at or below|up to"
    "|maximum of|no greater than|no higher than|no older than|equal to or less than",
    ("COMPARE", ">"): f">|above|over|more than|greater than|higher than|exceeds|exceed|{_RISES}"
    "|exceeding|exceeded|in excess of|longer than|older than",
    ("COMPARE", "<"): f"<|below|under|less than|fewer than|lower than|{_FALLS}"
    "|shorter than|younger than|newer than",
    ("BOUND", ">="): "or more|or higher|or greater|or above|or over|or longer|or older|+",
    ("BOUND", "<="): "or less|or fewer|or lower|or below|or under|or younger",
    ("IS", ""): "is|are|was|=|==|equals|equal to|is equal to|is exactly|does|were|exactly",
    ("IS_NOT", ""): "!=|<>|≠|is not|isn't|are not|was not|is not equal to|does not|does not equal"
    "|aren't|wasn't|weren't|were not|doesn't|don't|do not|didn't|did not|hasn't|has not"
    "|haven't|have not",
    ("NOT", ""): "not|!|never|neither|without|lacks|lack|lacking|other than|outside",
    ("NOR", ""): "nor",
    # Dropping the "both" would deny only the first test.
    ("UNCLEAR", ""): "not both|not all",
    ("AND", ""): "and|but|&&|&",
    ("LIST", "AND"): "all of the following|both of the following|all of these",
    ("LIST", "OR"): "any of the following|either of the following|any of these"
    "|at least one of the following|one or more of the following",
    ("OR", ""): "or|or if|or when",
    (
        "UNLESS",
        "",
    ): "unless|except when|except if|except where|but not if|but not when|except|except for"
    "|excluding",
    ("IN", ""): "in|one of|any of|either|among",
    ("BETWEEN", ""): "between",
    ("EMPTY", ""): "empty|missing|blank|null",
    ("TRUTH", "true"): "true|yes",
    ("TRUTH", "false"): "false|no",
    ("IF", ""): "if|when|whenever|where|with|whose|provided that|as long as",
    ("MEANS", ""): "means|is defined as|are defined as|refers to|shall mean",
    ("THEN", ""): "then",
    ("OPEN", ""): "(|[|{",
    ("CLOSE", ""): ")|]|}",
    ("COMMA", ""): ",",
}
_KEYWORDS = {phrase: kind for kind, spelt in _PHRASES.items() for phrase in spelt.split("|")}
_KEYWORDS["||"] = ("OR", "")
_KEYWORDS |= {
    f"{phrase}{noun}{verb}": kind
    for phrase, kind in _KEYWORDS.items()
    for noun in ("", " conditions", " criteria")
    for verb in ("", " hold", " holds", " apply", " applies", " are true", " is true", " are met")
    if kind[0] == "LIST"
}
_KEYWORDS |= {phrase.replace("'", "\u2019"): kind for phrase, kind in _KEYWORDS.items()}
_BEFORE_A_VALUE = {"IS", "IS_NOT", "NOT", "IN", "COMMA", "OPEN", "OR"}
_OTHER = re.compile(
    r"""(?P<NUMBER>(?:[-+]?\$?(?:(?:\d{1,3}(?:,\d{3}){1,9}(?!\d)|\d++)(?:\.\d+)?+|\.\d++)
        (?:e[-+]?\d++|k)?|"""
    + NUMBER_IN_WORDS
    + r""")(?:\s?%|\ percent)?(?!\w))
    |(?P<NAME>`[^`\n]+`)
    |(?P<TEXT>"(?:[^"\n]|"")*"|[\u201c][^\u201c\u201d\n]*+[\u201d]
        |['\u2018][^'\u2018\u2019\n]*+['\u2019](?!\w))
    |(?P<END>[.!?](?=\s|$)|[;\n])
    |(?P<WORD>\w+(?:['\u2019-]\w+)*|\S)""",
    re.I | re.X,
)
_PREFIX = re.compile("un|non-?", re.I)
_SPACE = re.compile(r"(?:[^\S\n]|\*|```\w*)*")


@dataclass(frozen=True, slots=True)
class Token:
    kind: str
    value: Any
    text: str
    start: int
    linked: bool = False
    """Whether a word such as "with" or "from" stood before it."""
    adjacent: bool = True
    """False if any word before it was dropped."""
    unit: str = ""


_NOTHING = Token("WORD", "", "", 0)


class RuleError(ValueError):
    """Text that is no rule. The message is feedback for its author."""


def at(token: Token, problem: str) -> RuleError:
    return RuleError(f"At {quote(token.text)} (character {token.start + 1}): {problem}")


@lru_cache(maxsize=1024)
def spell(name: str) -> str:
    """A field's name as a rule must write it."""
    plain = re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII) and normal(name) not in _KEYWORDS
    return name if plain and name.lower() not in NUMBERS else f"`{name}`"


def spell_value(value: Cell) -> str:
    if isinstance(value, str):
        return '"' + value.replace('"', '""') + '"'
    return str(value).lower()


def tokenize(text: str, fields: tuple[Field, ...]) -> Iterator[Token]:
    """At each place the longest reading wins, and the first of equally long ones."""
    names = _names(fields)
    subject, previous, at = None, "", 0
    while (at := _skip_space(text, at)) < len(text):
        other, name = _other(text, at, names), names.read(text, at)
        readings = [_keyword(text, at), name]
        if subject and subject.values and previous in _BEFORE_A_VALUE:
            is_field = name.kind == "FIELD" and other.kind == "WORD"
            readings.insert(1 + is_field, _value(text, at, subject))
        readings.insert(len(readings) if other.kind == "WORD" else 0, other)
        token = max(readings, key=lambda reading: len(reading.text))
        if token.kind == "WORD" and (prefix := _PREFIX.match(token.text)):
            # "Unverified" is "not verified".
            rest = names.read(text, at + prefix.end())
            if rest.text and rest.kind == "FIELD" and rest.value.type == "boolean":
                token = Token("NOT", "prefix", prefix[0], at)
        yield token
        subject = token.value if token.kind == "FIELD" else subject
        previous, at = token.kind, at + len(token.text)


class _Names:
    def __init__(self, fields: tuple[Field, ...]) -> None:
        # `is_verified` also answers to "verified", so that "not verified" reads as it should.
        short = {re.sub("^(is|has) ", "", normal(f.name)): f for f in fields if f.type == "boolean"}
        self.fields = short | {normal(field.name): field for field in fields}
        values = {normal(value) for field in fields for value in field.values}
        others = {name: f for name, f in field_names(fields).items() if name not in values}
        self._meanings: dict[str, tuple[str, Any]] = {
            name: ("VALUE", value) for name, value in value_names(fields).items()
        } | {name: ("FIELD", field) for name, field in (others | self.fields).items()}
        self._by_initial: dict[str, tuple[str, ...]] = {
            initial: tuple(names)
            for initial, names in groupby(sorted(self._meanings), key=lambda name: name[:1])
        }

    def read(self, text: str, at: int) -> Token:
        found = _phrase_pattern(self._by_initial.get(text[at : at + 1].lower(), ())).match(text, at)
        meaning = found and self._meanings.get(normal(found[0]))
        return Token(*meaning, found[0], at) if found and meaning else _NOTHING


_names = lru_cache(maxsize=32)(_Names)


def _any_phrase(phrases: Iterable[str]) -> str:
    def pattern(phrase: str) -> str:
        words = r"[ \t_]+".join(map(re.escape, phrase.split()))
        return words + (r"(?!\w)" if phrase[-1:].isalnum() else "")

    return "|".join(map(pattern, sorted(filter(None, phrases), key=len, reverse=True))) or "(?!)"


@lru_cache(maxsize=256)
def _phrase_pattern(phrases: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile(_any_phrase(map(normal, phrases)), re.I)


@lru_cache(maxsize=256)
def _keyword_pattern(initial: str) -> re.Pattern[str]:
    return _phrase_pattern(tuple(phrase for phrase in _KEYWORDS if phrase[0] == initial))


def _skip_space(text: str, at: int) -> int:
    found = _SPACE.match(text, at)
    return found.end() if found else at


def _keyword(text: str, at: int) -> Token:
    found = _keyword_pattern(text[at].lower()).match(text, at)
    if found is None or normal(found[0]) not in _KEYWORDS:
        return _NOTHING
    return Token(*_KEYWORDS[normal(found[0])], found[0], at)


def _value(text: str, at: int, field: Field) -> Token:
    found = _phrase_pattern(field.values).match(text, at)
    return Token("VALUE", (field, found[0]), found[0], at) if found else _NOTHING


def _number(written: str) -> float:
    if digits := re.match(r"[-+\d.]+(e[-+]?\d+)?", re.sub("[$,]", "", written)):
        number = float(digits[0])
    else:
        number = float(sum(NUMBERS.get(word, 0) for word in re.split("[ -]", written)))
    for mark, factor in (("hundred", 100), ("k|thousand", 1000), ("%|percent", 0.01)):
        if re.search(mark, written):
            # Scaling leaves float noise, and 7% must be exactly 0.07.
            number = float(f"{number * factor:.15g}")
    return number


def _other(text: str, at: int, names: _Names) -> Token:
    found = _OTHER.match(text, at)
    kind, written = (found.lastgroup or "WORD", found[0]) if found else ("WORD", text[at])
    if kind == "NUMBER":
        return Token(kind, _number(written.lower()), written, at)
    if kind == "NAME":
        field = names.fields.get(normal(written[1:-1]))
        return Token("FIELD" if field else "WORD", field or written[1:-1], written, at)
    value = written[1:-1].replace('""', '"') if kind == "TEXT" else written
    return Token(kind, value, written, at)
