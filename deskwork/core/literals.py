"""A forgiving reader for the JSON and Python-like literals that models write.

It takes single quotes, bare words and trailing commas. It never completes a value that was cut
short, since a guess would be executed. Reading never backtracks, so time is linear in the text.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from pydantic_core import from_json

from deskwork.core.limits import MAX_DEPTH, MAX_VALUES

_SHORT = 5_000
_SPACE = re.compile(r"\s*+")
_STRING = re.compile(r""""(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+'""", re.DOTALL)
_WORD = re.compile(r"[\w.+-]++")
_NUMBER = re.compile(r"[+-]?\d{1,30}(\.\d*)?([eE][+-]?\d+)?", re.ASCII)
_KEYWORD = re.compile(r"(\w++)\s*+[=:]")
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)", re.DOTALL)
_ESCAPED = dict(zip("bfnrt\"'\\/", "\b\f\n\r\t\"'\\/", strict=True))
_CONSTANTS = {"true": True, "false": False, "null": None, "none": None}


class LiteralError(ValueError):
    """The text at the reader's position is not a literal."""


class CutShortError(LiteralError):
    """The text ends inside a value."""

    def __str__(self) -> str:
        return "it is cut short"


class LiteralReader:
    """Reads from `position` onwards, and leaves it where reading stopped."""

    def __init__(self, text: str, position: int = 0) -> None:
        self.text = text
        self.position = position
        self._values = 0

    @property
    def exhausted(self) -> bool:
        return self._values > MAX_VALUES

    def value(self, depth: int = 0) -> Any:
        if not self._values and (strict := self._strict_object()) is not None:
            return strict
        self.count(depth)
        if self.skip("{"):
            return dict(self._pair(depth + 1) for _ in self.items("}"))
        if self.skip("["):
            return [self.value(depth + 1) for _ in self.items("]")]
        return self.scalar()

    def arguments(self) -> tuple[list[Any], dict[str, Any]]:
        """A call's positional and keyword arguments, from just after its opening bracket."""
        self.count()
        positional, keywords = [], {}
        for _ in self.items(")"):
            if keyword := self.match(_KEYWORD):
                keywords[keyword[1]] = self.value()
            else:
                positional.append(self.value())
        return positional, keywords

    def decode(self, text: str) -> Any:
        """The value that another text spells, or that text. Its values count as this reader's."""
        inner = LiteralReader(text)
        inner._values = self._values
        value: Any = text
        with suppress(LiteralError):
            first = inner.value()
            value = first if inner._next() == len(text) else text
        self._values = inner._values - 1
        self.count()
        return value

    def until(self, end: re.Pattern[str]) -> str:
        """The text from here to `end`, which is passed over."""
        if not (found := end.search(self.text, self.position)):
            raise CutShortError
        start, self.position = self.position, found.end()
        return self.text[start : found.start()]

    def sees(self, mark: str) -> bool:
        return self.text.startswith(mark, self._next())

    def count(self, depth: int = 0) -> None:
        """Charge one value against the limits."""
        self._values += 1
        if depth >= MAX_DEPTH:
            raise LiteralError(f"it is nested more than {MAX_DEPTH} levels deep")
        if self.exhausted:
            raise LiteralError(f"it holds more than {MAX_VALUES:,} values")

    def items(self, close: str) -> Iterator[None]:
        while not self.skip(close):
            yield
            if self.skip(close):
                return
            if not self.skip(","):
                raise self.expected(f"a comma or {close}")

    def _pair(self, depth: int) -> tuple[str, Any]:
        key = str(self.scalar())
        if not self.skip(":"):
            raise self.expected("a colon")
        return key, self.value(depth)

    def scalar(self) -> Any:
        if string := self.match(_STRING):
            return _unescape(string[0][1:-1])
        if not (word := self.match(_WORD)):
            raise self.expected("a value")
        if number := _NUMBER.fullmatch(word[0]):
            return float(word[0]) if any(number.groups()) else int(word[0])
        return _CONSTANTS.get(word[0].lower(), word[0])

    def match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self.text, self._next()):
            self.position = found.end()
        return found

    def skip(self, mark: str) -> bool:
        start = self._next()
        found = self.text.startswith(mark, start)
        self.position = start + len(mark) if found else start
        return found

    def _strict_object(self) -> dict[str, Any] | None:
        """The usual reply is one short object of real JSON, which compiled code reads faster."""
        end = self.text.rfind("}") + 1
        if end - self.position > _SHORT or not self.sees("{"):
            return None
        text = self.text[self.position : end]
        if text.count("{") + text.count("[") >= MAX_DEPTH:
            return None
        try:
            value: dict[str, Any] = from_json(text, allow_inf_nan=False, cache_strings=False)
        except (ValueError, TypeError):
            return None
        self.position, self._values = end, 1 + text.count(",") + text.count(":")
        return value

    def _next(self) -> int:
        at = self.position
        space = self.text[at : at + 1].isspace() and _SPACE.match(self.text, at)
        return space.end() if space else at

    def expected(self, what: str) -> LiteralError:
        start = self._next()
        rest = self.text[start : start + 20]
        if not rest or (rest[0] in "\"'" and not _STRING.match(self.text, start)):
            return CutShortError()
        return LiteralError(f"{what} should come before {rest!r}")


def encodable(text: str) -> str:
    """Join surrogate pairs and replace lone ones, which UTF-8 cannot carry."""
    if text.isascii():
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _unescape(body: str) -> str:
    if "\\" not in body:
        return body
    with suppress(ValueError, TypeError):
        return str(from_json(f'"{body}"', cache_strings=False))
    parts = _ESCAPE.split(body)
    parts[1::2] = [_ESCAPED.get(code) or _rarely_escaped(code) for code in parts[1::2]]
    return encodable("".join(parts))


def _rarely_escaped(code: str) -> str:
    return chr(int(code[1:], 16)) if len(code) > 1 else f"\\{code}"
