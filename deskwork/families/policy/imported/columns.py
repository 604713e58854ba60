"""What each column of a user's table is for: the label, a field, the content, or nothing."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import cast

import numpy as np

from deskwork.core import Cell, Table
from deskwork.core.errors import InvalidRequestError
from deskwork.core.names import find_name, quote, unknown_name
from deskwork.families.policy.incidents.table import Field, Incidents, Numbers
from deskwork.families.policy.language.vocabulary import normal

_MOST_VALUES = 50
_FEW_WORDS = 5
_SAMPLE = 500
_LONGEST_VALUE = 60
_LONGEST_CONTENT = 400
_LARGEST_NUMBER = 1e300
_FREE_TEXT = "free text, shown as content"
_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid))$|[a-z]I[dD]$")
# As often a measure, such as `risk_index`.
_NUMBERING_NAME = re.compile(r"(?i)(^|[\W_])(key|index|row|no\.?|#)$")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DATE = re.compile(
    rf"(?:[a-z]{{3,9}},? )?(?:\d{{4}}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2\d{{4}}"
    rf"|\d\d?/\d\d?/\d\d|\d\d([-.])\d\d\3\d\d|\d\d?[- ]{_MONTH}[- ]\d{{2,4}}"
    rf"|{_MONTH} \d\d?,? \d{{4}})(?:,?[T ]\d\d?:.{{2,30}})?",
    re.I,
)
_NUMERAL = re.compile(r"[-+(]?[$€£]?\d[\d.,]{0,30}[%)]?")
_WORDS = re.compile(r"[^\W\d_] [^\W\d_]")
_TRUTHS = dict.fromkeys(("true", "yes", "y", "t", "1"), True)
_TRUTHS |= dict.fromkeys(("false", "no", "n", "f", "0"), False)


@dataclass(frozen=True)
class Reading:
    incidents: Incidents
    subject: str
    """What a violation is called."""
    left_out: dict[str, str]
    """The columns that no rule can test, each with the reason."""


def read_incidents(file: str, table: Table, label: str, positive: str) -> Reading:
    columns = dict(zip(table.columns, zip(*table.rows, strict=True), strict=True))
    name = label if label in columns else find_name(label, columns)
    if name is None:
        raise InvalidRequestError(f"{file}: --label: {unknown_name('column', label, columns)}")
    violation = _violations(file, name, columns.pop(name), table, positive)

    left_out = {n: why for n, cells in columns.items() if (why := _unusable(n, cells))}
    usable = {n: cells for n, cells in columns.items() if n not in left_out}
    if not usable:
        reasons = "; ".join(f"{quote(n)} is {why}" for n, why in left_out.items())
        raise InvalidRequestError(
            f"{file} has no column that a rule can test: {reasons or 'it holds only the label'}. "
            "Add numbers, yes/no answers or categories."
        )
    _check_names(file, list(usable))
    fields, values = zip(*(_column(file, n, c, table) for n, c in usable.items()), strict=True)
    incidents = Incidents(fields, np.array(values, dtype=float), np.array(violation))
    if texts := [columns[n] for n, why in left_out.items() if why == _FREE_TEXT]:
        stories = [" ".join(filter(None, map(_tidy, row))) for row in zip(*texts, strict=True)]
        content = np.array([story[:_LONGEST_CONTENT] for story in stories], dtype=object)
        incidents = replace(incidents, labels={"content": content})
    is_word = isinstance(_meaning(positive), str)
    return Reading(incidents, normal(positive if is_word else name)[:_LONGEST_VALUE], left_out)


def _meaning(value: Cell) -> Cell:
    """`YES`, `true`, `1` and `1.0` are one label, and so are `Fraud` and `fraud`."""
    text = _folded(value)
    if re.fullmatch(r"[-+]?[0-9]{1,15}([.,][0-9]+)?", text):
        return float(text.replace(",", "."))
    return _TRUTHS.get(text, text)


def _violations(
    file: str, name: str, cells: Sequence[Cell], table: Table, positive: str
) -> list[bool]:
    meanings = {cell: _meaning(cell) for cell in set(cells)}
    wanted = _meaning(positive)
    truths = sum(meanings[cell] in (True, False) for cell in cells)
    yes_or_no = wanted in (True, False) and truths > 0.9 * len(cells)
    for line, cell in zip(table.lines, cells, strict=True):
        # NA may be a region, but is never a verdict.
        empty = cell in (None, "NA")
        if empty or (yes_or_no and isinstance(meanings[cell], str)):
            problem = "the label is empty" if empty else f"{quote(cell)} is not yes or no"
            place = f"{file}, row {line}, column {quote(name)}"
            raise InvalidRequestError(f"{place}: {problem}. Label the row, or delete it.")
    if wanted not in meanings.values():
        held = [str(value).lower() for value, _ in Counter(cells).most_common()]
        place = f"{file}, column {quote(name)}"
        raise InvalidRequestError(f"{place}: --positive: {unknown_name('label', positive, held)}")
    return [meanings[cell] == wanted for cell in cells]


def _unusable(name: str, cells: Sequence[Cell]) -> str | None:
    filled = [cell for cell in cells if cell is not None]
    if not filled:
        return "empty"
    distinct = list(dict.fromkeys(filled))
    if not isinstance(filled[0], str):
        if len(distinct) == 1 and len(filled) == len(cells):
            return "constant"
        return _numbering(name, cast(list[float], distinct), len(filled))
    texts = cast(list[str], distinct)
    if sum(1 for _ in filter(_DATE.fullmatch, texts[:_SAMPLE])) > 0.8 * len(texts[:_SAMPLE]):
        return "dates"
    values: set[str] = set()
    for text in texts:
        values.add(value := _folded(text))
        if len(values) > _MOST_VALUES or len(value) > _LONGEST_VALUE:
            return _why_no_category(cast(list[str], filled))
    return "constant" if len(values) == 1 and len(filled) == len(cells) else None


def _numbering(name: str, distinct: Sequence[float], filled: int) -> str | None:
    if len(distinct) <= _MOST_VALUES or any(number % 1 for number in distinct):
        return None
    if len(distinct) > 0.9 * filled and all(b == a + 1 for a, b in pairwise(distinct)):
        return "an id"
    one_width = min(distinct) >= 1000 and len(str(min(distinct))) == len(str(max(distinct)))
    like_ids = one_width or len(distinct) == filled
    if _ID_NAME.search(name) or (_NUMBERING_NAME.search(name) and like_ids):
        return "an id, by its name"
    return None


def _why_no_category(texts: Sequence[str]) -> str:
    # Spaces and letters both: a timestamp has a space too.
    if sum(1 for _ in filter(_WORDS.search, texts)) > len(texts) / 2:
        return _FREE_TEXT
    others = [text for text in texts if not _NUMERAL.fullmatch(text)]
    if not others:
        return "codes, since some have leading zeros"
    if len(others) < len(texts) / 2 or len(set(others)) <= _FEW_WORDS:
        return f"numbers mixed with text such as {quote(others[0])}; empty those cells to keep it"
    return "an id, or has too many values"


def _check_names(file: str, names: Sequence[str]) -> None:
    seen: dict[str, str] = {}
    for name in names:
        if "`" in name or not normal(name):
            raise InvalidRequestError(f"{file}: no rule can name column {quote(name)}. Rename it.")
        if (twin := seen.setdefault(normal(name), name)) != name:
            raise InvalidRequestError(
                f"{file}: a rule cannot tell column {quote(twin)} from {quote(name)}. Rename one."
            )


def _column(file: str, name: str, cells: Sequence[Cell], table: Table) -> tuple[Field, Numbers]:
    first = next(cell for cell in cells if cell is not None)
    if isinstance(first, str):
        # "DM", "dm" and "dm." are one value, which keeps its commonest spelling.
        spellings: dict[str, str] = {}
        for spelling, _ in Counter(sorted(filter(None, map(_tidy, cells)))).most_common():
            spellings.setdefault(_folded(spelling), spelling)
        places = {value: place for place, value in enumerate(sorted(spellings))}
        field = Field(name, "category", values=tuple(spellings[value] for value in places))
        codes = {c: np.nan if c is None else places[_folded(c)] for c in set(cells)}
        return field, np.array([codes[cell] for cell in cells], dtype=np.float64)
    for line, cell in zip(table.lines, cast(Sequence[float], cells), strict=True):
        if cell and not abs(cell) < _LARGEST_NUMBER:
            raise InvalidRequestError(
                f"{file}, row {line}, column {quote(name)}: {quote(cell)} is no usable number. "
                "Mend it, or leave it empty."
            )
    field = Field(name, "boolean" if isinstance(first, bool) else "number")
    # Adding zero makes -0.0 the 0.0 that it equals.
    return field, np.array(cells, dtype=float) + 0.0


def _folded(cell: Cell) -> str:
    return normal(unicodedata.normalize("NFKC", str(cell))).removesuffix(".")


def _tidy(cell: Cell) -> str:
    return "" if cell is None else " ".join(str(cell).split())
