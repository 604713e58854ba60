"""Cutting text into tokens. Field names may hold spaces and keywords, so they are known here."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from deskwork.core import Cell
from deskwork.families.policy.incidents.table import Field

_RISES = "rises above|goes above|climbs above|increases above|increases beyond"
_FALLS = "falls below|drops below|goes below|dips below|decreases below|falls under|drops under"
_PHRASES = {
    ("COMPARE", ">="): ">=|=>|≥|at least|greater than or equal to|no less than|no fewer than"
    "|at or above|reaches",
    ("COMPARE", "<="): "<=|=<|≤|at most|less than or equal to|no more than|at or below|up to",
    ("COMPARE", ">"): f">|above|over|more than|greater than|higher than|exceeds|exceed|{_RISES}",
    ("COMPARE", "<"): f"<|below|under|less than|fewer than|lower than|{_FALLS}",
    ("BOUND", ">="): "or more|or higher|or greater|or above",
    ("BOUND", "<="): "or less|or fewer|or lower|or below",
    ("IS", ""): "is|are|was|=|==|equals|equal to|is equal to|is exactly|does",
    ("IS_NOT", ""): "!=|<>|≠|is not|isn't|are not|was not|is not equal to|does not|does not equal",
    ("NOT", ""): "not|!",
    ("AND", ""): "and|but|&&|&",
    ("COMMA_AND", ""): "and either",
    ("OR", ""): "or|or if|or when",
    ("UNLESS", ""): "unless|except when|except if|except where|but not if|but not when",
    ("IN", ""): "in|one of|any of|either|among",
    ("BETWEEN", ""): "between",
    ("EMPTY", ""): "empty|missing|blank|null",
    ("TRUTH", "true"): "true|yes",
    ("TRUTH", "false"): "false|no",
    ("IF", ""): "if|when|whenever|where|with|whose|if either|when either",
    ("MEANS", ""): "means|is defined as|are defined as|refers to|shall mean",
    ("THEN", ""): "then",
    ("OPEN", ""): "(|[|{",
    ("CLOSE", ""): ")|]|}",
    ("COMMA", ""): ",",
}
_KEYWORDS = {phrase: kind for kind, spelt in _PHRASES.items() for phrase in spelt.split("|")}
_KEYWORDS["||"] = ("OR", "")
_COUNTING = "zero one two three four five six seven eight nine ten"
_BEFORE_A_VALUE = {"IS", "IS_NOT", "NOT", "IN", "COMMA", "OPEN", "OR"}
_OTHER = re.compile(
    r"""(?P<NUMBER>[-+]?\$?(?:(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?+|\.\d+)(?:e[-+]?\d+)?
        (?:\s?%|\ percent)?(?!\w)(?:\ (?:days?|hours?|months?|dollars|usd|times|stars)\b)?)
    |(?P<NAME>`[^`\n]+`)
    |(?P<TEXT>"(?:[^"\n]|"")*"|[\u201c][^\u201d\n]*[\u201d]|['\u2018][^'\u2019\n]*['\u2019](?!\w))
    |(?P<END>[.!?](?=\s|$)|[;\n])
    |(?P<WORD>\w+(?:['\u2019-]\w+)*|\S)""",
    re.I | re.X,
)
_SPACE = re.compile(r"(?:[^\S\n]|\*|```\w*)*")


@dataclass(frozen=True, slots=True)
class Token:
    kind: str
    value: Any
    text: str
    start: int


def normal(name: str) -> str:
    """Case, spaces and underscores make no difference to a name. Other marks do."""
    return " ".join(name.lower().replace("_", " ").split())


@lru_cache(maxsize=1024)
def spell(name: str) -> str:
    """A field's name as a rule must write it."""
    plain = re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII) and normal(name) not in _KEYWORDS
    return name if plain and name.lower() not in _COUNTING.split() else f"`{name}`"


def spell_value(value: Cell) -> str:
    if isinstance(value, str):
        return '"' + value.replace('"', '""') + '"'
    return str(value).lower()


def tokenize(text: str, fields: tuple[Field, ...]) -> Iterator[Token]:
    """At each place the longest reading wins, and the first of equally long ones."""
    names = _names(fields)
    subject, previous, at = None, "", 0
    while (at := _skip_space(text, at)) < len(text):
        readings = [_other(text, at, names), _keyword(text, at), names.read(text, at)]
        if readings[0].kind == "WORD":
            readings.append(readings.pop(0))
        if subject and subject.values and previous in _BEFORE_A_VALUE:
            readings.insert(len(readings) - 1, _value(text, at, subject))
        token = max(readings, key=lambda reading: len(reading.text))
        yield token
        subject = token.value if token.kind == "FIELD" else subject
        previous, at = token.kind, at + len(token.text)


class _Names:
    def __init__(self, fields: tuple[Field, ...]) -> None:
        # `is_verified` also answers to "verified", so that "not verified" reads as it should.
        short = {re.sub("^(is|has) ", "", normal(f.name)): f for f in fields if f.type == "boolean"}
        self.fields = short | {normal(field.name): field for field in fields}
        self._pattern = re.compile(_any_phrase(self.fields), re.I)

    def read(self, text: str, at: int) -> Token:
        found = self._pattern.match(text, at)
        field = found and self.fields.get(normal(found[0]))
        return Token("FIELD", field, found[0] if found and field else "", at)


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
        return Token("WORD", "", "", at)
    return Token(*_KEYWORDS[normal(found[0])], found[0], at)


def _value(text: str, at: int, field: Field) -> Token:
    found = _phrase_pattern(field.values).match(text, at)
    written = found[0] if found else ""
    return Token("TEXT", written, written, at)


def _other(text: str, at: int, names: _Names) -> Token:
    found = _OTHER.match(text, at)
    kind, written = (found.lastgroup or "WORD", found[0]) if found else ("WORD", text[at])
    if kind == "NUMBER":
        digits = re.match(r"[-+\d.]+(e[-+]?\d+)?", re.sub("[$,]", "", written), re.I)
        number = float(digits[0]) if digits else 0.0
        if re.search("%|percent", written, re.I):
            # Dividing leaves float noise, and 7% must be exactly 0.07.
            number = float(f"{number / 100:.15g}")
        return Token(kind, number, written, at)
    if written.lower() in (counting := _COUNTING.split()):
        return Token("NUMBER", float(counting.index(written.lower())), written, at)
    if kind == "NAME":
        field = names.fields.get(normal(written[1:-1]))
        return Token("FIELD" if field else "WORD", field or written[1:-1], written, at)
    value = written[1:-1].replace('""', '"') if kind == "TEXT" else written
    return Token(kind, value, written, at)
