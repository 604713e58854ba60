"""A forgiving reader for the JSON and Python-like literals that models write.

It takes single quotes, bare words and trailing commas. It never completes a value that was cut
short, since a guess would be executed. Reading never backtracks, so time is linear in the text.
"""

import re
from collections.abc import Iterator
from typing import Any

from deskwork.core.limits import MAX_DEPTH, MAX_VALUES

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
        self._count()
        if depth >= MAX_DEPTH:
            raise LiteralError(f"it is nested more than {MAX_DEPTH} levels deep")
        if self._skip("{"):
            return dict(self._pair(depth + 1) for _ in self._items("}"))
        if self._skip("["):
            return [self.value(depth + 1) for _ in self._items("]")]
        return self._scalar()

    def arguments(self) -> tuple[list[Any], dict[str, Any]]:
        """A call's positional and keyword arguments, from just after its opening bracket."""
        self._count()
        positional, keywords = [], {}
        for _ in self._items(")"):
            if keyword := self._match(_KEYWORD):
                keywords[keyword[1]] = self.value()
            else:
                positional.append(self.value())
        return positional, keywords

    def _count(self) -> None:
        self._values += 1
        if self.exhausted:
            raise LiteralError(f"it holds more than {MAX_VALUES:,} values")

    def _items(self, close: str) -> Iterator[None]:
        while not self._skip(close):
            yield
            if self._skip(close):
                return
            if not self._skip(","):
                raise self._expected(f"a comma or {close}")

    def _pair(self, depth: int) -> tuple[str, Any]:
        key = str(self._scalar())
        if not self._skip(":"):
            raise self._expected("a colon")
        return key, self.value(depth)

    def _scalar(self) -> Any:
        if string := self._match(_STRING):
            return _unescape(string[0][1:-1])
        if not (word := self._match(_WORD)):
            raise self._expected("a value")
        if number := _NUMBER.fullmatch(word[0]):
            return float(word[0]) if any(number.groups()) else int(word[0])
        return _CONSTANTS.get(word[0].lower(), word[0])

    def _match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self.text, self._next()):
            self.position = found.end()
        return found

    def _skip(self, mark: str) -> bool:
        start = self._next()
        found = self.text.startswith(mark, start)
        self.position = start + found
        return found

    def _next(self) -> int:
        space = _SPACE.match(self.text, self.position)
        return space.end() if space else self.position

    def _expected(self, what: str) -> LiteralError:
        start = self._next()
        rest = self.text[start : start + 20]
        if not rest or (rest[0] in "\"'" and not _STRING.match(self.text, start)):
            return LiteralError("it is cut short")
        return LiteralError(f"{what} should come before {rest!r}")


def _unescape(body: str) -> str:
    def replace(escape: re.Match[str]) -> str:
        code = escape[1]
        return chr(int(code[1:], 16)) if len(code) > 1 else _ESCAPED.get(code, escape[0])

    # The round trip joins surrogate pairs and replaces lone ones, which UTF-8 cannot carry.
    return _ESCAPE.sub(replace, body).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
