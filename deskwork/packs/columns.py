"""Settling what one column holds: booleans, numbers or text."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cached_property

from deskwork.core import Cell
from deskwork.core.errors import InvalidRequestError
from deskwork.core.names import quote
from deskwork.packs.numbers import Readings, read_number, settle

_TRUTHS = dict.fromkeys(("true", "yes", "y", "1"), True)
_TRUTHS |= dict.fromkeys(("false", "no", "n", "0"), False)
_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "\\n", "<na>", "-", "--", "\u2013", "\u2014"}
# Words that mean "missing" among numbers or booleans, but may be a category among words.
_MISSING_VALUE = {"none", "nil", "?", ".", "n.a."}
_CODE = re.compile(r"0[0-9]+")
_MOSTLY = 0.9


def plain(text: str) -> str:
    """Without the differences that nobody can see."""
    return unicodedata.normalize("NFC", text).replace("\r\n", "\n").replace("\xa0", " ").strip()


def _tidy(cell: Cell) -> Cell:
    if isinstance(cell, str):
        text = plain(cell)
        return None if text.lower() in _MISSING else text
    if isinstance(cell, float):
        return settle(cell) if math.isfinite(cell) else _tidy(str(cell))
    return cell


class Column:
    def __init__(self, file: str, name: str, cells: Iterable[Cell], lines: Sequence[int]) -> None:
        self._file, self._name, self._lines = file, name, lines
        self._cells = [_tidy(cell) for cell in cells]
        texts = dict.fromkeys(cell for cell in self._cells if isinstance(cell, str))
        self._numbers = {text: found for text in texts if (found := read_number(text))}
        self._values = [
            None if isinstance(cell, str) and cell.lower() in _MISSING_VALUE else cell
            for cell in self._cells
        ]
        self._filled = [value for value in self._values if value is not None]

    @cached_property
    def marks(self) -> dict[str, str]:
        """The decimal marks that its numbers prove, each with the first cell that does."""
        proofs: dict[str, str] = {}
        for text, (point, comma) in self._numbers.items() if self._is_numeric else ():
            if point is None or comma is None:
                proofs.setdefault("," if point is None else ".", text)
        return proofs

    def cleaned(self, file_marks: set[str], delimiter: str | None) -> Sequence[Cell]:
        if self._is_numeric:
            return self._as_numbers(file_marks, delimiter)
        if self._is_boolean:
            return [_TRUTHS.get(str(value).lower()) for value in self._values]
        return [_as_text(cell) for cell in self._cells]

    @cached_property
    def _is_boolean(self) -> bool:
        """Beside yes and no, 1 and 0 are truths too. Alone, they are numbers."""
        words = {str(value).lower() for value in self._filled}
        return words <= _TRUTHS.keys() and not words <= {"0", "1"}

    @cached_property
    def _is_numeric(self) -> bool:
        # Leading zeros mark a code, such as a postcode, which a number would mangle.
        if not self._filled or self._is_boolean or any(map(_CODE.fullmatch, self._numbers)):
            return False
        return sum(map(self._is_number, self._filled)) / len(self._filled) >= _MOSTLY

    def _is_number(self, value: Cell) -> bool:
        return value in self._numbers if isinstance(value, str) else not isinstance(value, bool)

    def _as_numbers(self, file_marks: set[str], delimiter: str | None) -> list[Cell]:
        for value in self._filled:
            if not self._is_number(value):
                raise self._refuse(
                    value, "is not a number, as the rest are. Write a number, or leave it empty."
                )
        if len(self.marks) > 1:
            raise self._refuse(
                self.marks[","],
                f"has a decimal comma, but {quote(self.marks['.'])} has a decimal point. Use one "
                "of them throughout.",
            )
        marks = set(self.marks) or file_marks
        numbers = {
            text: self._choose(text, readings, marks, delimiter)
            for text, readings in self._numbers.items()
        }
        return [numbers[value] if isinstance(value, str) else value for value in self._values]

    def _choose(self, text: str, found: Readings, marks: set[str], delimiter: str | None) -> Cell:
        if marks == {","}:
            return found.comma
        # Programs write 1.234 with a point, but semicolons come from decimal-comma countries.
        if marks == {"."} or found.point == found.comma or ("." in text and delimiter != ";"):
            return found.point
        raise self._refuse(
            text,
            f"could be {found.point} or {found.comma}. Save the column without thousands "
            "separators, or with another number of decimals.",
        )

    def _refuse(self, value: Cell, cause: str) -> InvalidRequestError:
        line = next(n for n, cell in zip(self._lines, self._values, strict=True) if cell is value)
        return InvalidRequestError(
            f"{self._file}, row {line}, column {quote(self._name)}: {quote(value)} {cause}"
        )


def _as_text(cell: Cell) -> str | None:
    if cell is None:
        return None
    return str(cell).lower() if isinstance(cell, bool) else str(cell)
