"""Settling what one column holds: booleans, numbers or text."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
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
# And these only among many different numbers: beside a few, they are one more answer.
_MISSING_NUMBER = {"unknown", "unk", "missing", "not known", "not available", "tbd", "n/k", "n.d."}
_MANY = 50
_ABBREVIATION = re.compile(r"[A-Z]{2,5}")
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
    """Each different cell is judged once, however often it stands."""

    def __init__(self, file: str, name: str, cells: Sequence[Cell], lines: Sequence[int]) -> None:
        self._file, self._name, self._lines = file, name, lines
        # As a key, True is 1.
        self._cells = [str(cell).lower() if isinstance(cell, bool) else cell for cell in cells]
        self._counts = Counter(self._cells)
        self._tidied = {cell: _tidy(cell) for cell in self._counts}
        texts = dict.fromkeys(cell for cell in self._tidied.values() if isinstance(cell, str))
        self._numbers = {text: found for text in texts if (found := read_number(text))}
        many = sum(map(self._is_number, self._tidied.values())) > _MANY
        missing = _MISSING_VALUE | _MISSING_NUMBER if many else _MISSING_VALUE
        self._filled = {
            cell: value
            for cell, value in self._tidied.items()
            if value is not None and not (isinstance(value, str) and value.lower() in missing)
        }

    @cached_property
    def marks(self) -> dict[str, str]:
        """The decimal marks that its numbers prove, each with the first cell that does."""
        proofs: dict[str, str] = {}
        for text, (point, comma) in self._numbers.items() if self._is_numeric else ():
            if point is None or comma is None:
                proofs.setdefault("," if point is None else ".", text)
        return proofs

    def cleaned(self, file_marks: set[str], delimiter: str | None) -> Sequence[Cell]:
        meanings: Mapping[Cell, Cell]
        if self._is_numeric:
            meanings = self._as_numbers(file_marks, delimiter)
        elif self._is_boolean:
            meanings = {cell: _TRUTHS[str(value).lower()] for cell, value in self._filled.items()}
        else:
            meanings = self._as_texts()
        return list(map(meanings.get, self._cells))

    @cached_property
    def _is_boolean(self) -> bool:
        """Beside yes and no, 1 and 0 are truths too. Alone, they are numbers."""
        values = self._filled.values()
        truths = all(str(value).lower() in _TRUTHS for value in values)
        return truths and not all(str(value) in ("0", "1") for value in values)

    @cached_property
    def _is_numeric(self) -> bool:
        if not self._filled or self._is_boolean or self._is_codes():
            return False
        numbers = sum(
            self._counts[c] for c, value in self._filled.items() if self._is_number(value)
        )
        return numbers / sum(map(self._counts.__getitem__, self._filled)) >= _MOSTLY

    def _is_codes(self) -> bool:
        """Such as postcodes, which a number would mangle. A stray `07` among amounts is none."""
        zeros = sum(text[0] == "0" and text[1:].isdigit() for text in self._numbers)
        one_width = len(set(map(len, self._numbers))) == 1
        return zeros > 0 and (one_width or zeros * _MANY > len(self._numbers))

    def _is_number(self, value: Cell) -> bool:
        return value in self._numbers if isinstance(value, str) else value is not None

    def _as_texts(self) -> dict[Cell, Cell]:
        texts = {cell: str(value) for cell, value in self._tidied.items() if value is not None}
        # Among EU and APAC, NA is North America.
        if sum(1 for _ in filter(_ABBREVIATION.fullmatch, texts.values())) * 2 > len(texts):
            texts |= {cell: "NA" for cell in self._tidied if str(cell).strip() == "NA"}
        return dict(texts)

    def _as_numbers(self, file_marks: set[str], delimiter: str | None) -> dict[Cell, Cell]:
        for value in self._filled.values():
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
        return {c: numbers[v] if isinstance(v, str) else v for c, v in self._filled.items()}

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
        cell = next(cell for cell, tidied in self._tidied.items() if tidied == value)
        line = self._lines[self._cells.index(cell)]
        return InvalidRequestError(
            f"{self._file}, row {line}, column {quote(self._name)}: {quote(value)} {cause}"
        )
