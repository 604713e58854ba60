"""Cutting JSON text of any length into its records, holding only one at a time."""

import io
import json
import re
from collections.abc import Iterator
from typing import TextIO

LONGEST = 20_000_000
"""Characters in one record. Parsing takes several times its size in memory."""
TOO_LONG = f"The record is over {LONGEST:,} characters long."

_CHUNK = 1 << 16
_DECODER = json.JSONDecoder(strict=False, parse_int=str)
_SPACE = re.compile(r"\s*")
_PAGE = re.compile(
    r'\{(?:\s*"(?:count|next|previous)"\s*:\s*(?:"[^"]*"|\w+)\s*,)*\s*"results"\s*:\s*(?=\[)'
)


class BrokenJsonError(Exception):
    """JSON in which the next record cannot be found."""

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(cause)
        self.line = line


def split_lines(text: TextIO, first: int = 1) -> Iterator[tuple[int, str | None]]:
    """The lines that are not blank, with their numbers. None stands for one that is too long."""
    for number, line in enumerate(iter(lambda: text.readline(LONGEST), ""), first):
        if len(line) == LONGEST and not line.endswith("\n"):
            while (rest := text.readline(_CHUNK)) and not rest.endswith("\n"):
                pass
            yield number, None
        elif not line.isspace():
            yield number, line


def split_document(text: TextIO) -> Iterator[tuple[int, str | None]]:
    """Each value at the top, in an array or in an API page's `results`, with its first line."""
    cursor = _Cursor(text)
    while first := cursor.peek():
        if first == "[":
            yield from cursor.items()
        elif page := _PAGE.match(cursor.buffer, cursor.at):
            cursor.advance(page.end())
            yield from cursor.items()
            cursor.close_object()
        else:
            line, value = cursor.value()
            yield line, value
            if "\n" not in value and cursor.starts_a_line():
                # JSON Lines under another name, where one bad line need not end the file.
                yield from cursor.lines()


class _Cursor:
    def __init__(self, text: TextIO) -> None:
        self._text = text
        self.buffer = ""
        self.at = 0
        self._line = 1

    def peek(self) -> str:
        """The next character that is not a space, or "" at the end."""
        while True:
            if space := _SPACE.match(self.buffer, self.at):
                self.advance(space.end())
            if self.at < len(self.buffer) or not self._read_more():
                return self.buffer[self.at : self.at + 1]

    def advance(self, to: int) -> None:
        self._line += self.buffer.count("\n", self.at, to)
        self.at = to

    def value(self) -> tuple[int, str]:
        self.peek()
        while (end := self._value_end()) is None:
            if len(self.buffer) - self.at >= LONGEST:
                raise BrokenJsonError(self._line, TOO_LONG)
            if not self._read_more():
                raise BrokenJsonError(self._line, "The JSON is cut short.")
        found = self._line, self.buffer[self.at : end]
        self.advance(end)
        return found

    def items(self) -> Iterator[tuple[int, str]]:
        self.advance(self.at + 1)
        while self.peek() != "]":
            yield self.value()
            if self.peek() == ",":
                self.advance(self.at + 1)
        self.advance(self.at + 1)

    def starts_a_line(self) -> bool:
        line = self._line
        return self.peek() == "{" and self._line > line

    def lines(self) -> Iterator[tuple[int, str | None]]:
        """All that is left, a line at a time."""
        held = self.buffer[self.at :] + self._text.readline(LONGEST)
        self.buffer, self.at = "", 0
        yield from split_lines(io.StringIO(held), self._line)
        yield from split_lines(self._text, self._line + held.count("\n"))

    def close_object(self) -> None:
        """Pass the keys after the one just read, by giving them an object to stand in."""
        self.buffer, self.at = '{"": 0' + self.buffer[self.at :], 0
        self.value()

    def _value_end(self) -> int | None:
        """None if the value may go on past the buffer."""
        try:
            return _DECODER.raw_decode(self.buffer, self.at)[1]
        except RecursionError:
            raise BrokenJsonError(self._line, "The JSON is nested too deeply.") from None
        except json.JSONDecodeError as error:
            # A cut inside a word or an escape is reported at its start.
            near_end = len(self.buffer) - error.pos < len("-Infinity")
            if near_end or error.msg.startswith("Unterminated"):
                return None
            line = self._line + self.buffer.count("\n", self.at, error.pos)
            raise BrokenJsonError(line, f"This is not JSON ({error.msg.lower()}).") from None

    def _read_more(self) -> bool:
        # Doubling keeps the repeated parsing of a long record linear.
        held = len(self.buffer) - self.at
        more = self._text.read(max(_CHUNK, min(held, LONGEST - held)))
        self.buffer, self.at = self.buffer[self.at :] + more, 0
        return bool(more)
