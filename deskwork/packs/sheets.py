"""CSV, TSV, xlsx and JSON Lines files as numbered rows of cells, not yet cleaned."""

import csv
import io
import json
import re
import warnings
from dataclasses import dataclass
from datetime import datetime, time
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from pydantic_core import from_json

from deskwork.core import Cell
from deskwork.core.errors import InvalidRequestError
from deskwork.core.names import quote
from deskwork.packs.record_formats import items_of
from deskwork.packs.text import csv_reader, decode, read_bytes

_EXCEL_HINT = re.compile(r'\A"?sep=(?P<delimiter>[\t;,|])"?(?=[\r\n])', re.I)
_PADDED_QUOTES = re.compile(r'("[^"]*+")(?: ++(?![^\t;,|\r\n]))?')
_NOT_SPACE = re.compile(r"\S")
# Every row gets a cell for every key, so keys that are ids would cost quadratic memory.
_MOST_KEYS = 5000


class Row(NamedTuple):
    line: int
    cells: list[Cell]


@dataclass(frozen=True)
class Sheet:
    rows: list[Row]
    """Those that are not blank."""
    encoding: str
    delimiter: str | None = None
    named: bool = False
    """Whether the first row is known to be the header."""


def is_blank(cell: Cell) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def read_sheet(path: Path, encoding: str | None) -> Sheet:
    from filetype import archive_match

    content = read_bytes(path)
    if (kind := archive_match(content)) and kind.extension == "zip":
        return _read_workbook(path.name, content)
    text, encoding = decode(path.name, content, encoding)
    if path.suffix.lower() in (".jsonl", ".ndjson", ".json"):
        return Sheet(_json_rows(path.name, text), encoding, named=True)
    stated = hint.groupdict() if (hint := _EXCEL_HINT.match(text)) else {}
    text = _PADDED_QUOTES.sub(itemgetter(1), _EXCEL_HINT.sub("", text))
    reader = csv_reader(io.StringIO(text, newline=""), text, skipinitialspace=True, **stated)
    rows, line = [], 1
    try:
        for cells in reader:
            rows.append(Row(line, cells))
            line = reader.line_num + 1
    except csv.Error:
        other = "" if path.suffix.lower() in (".csv", ".tsv") else " If it is JSON, name it .json."
        raise InvalidRequestError(
            f"{path.name}, row {line}: a quoted cell is not closed properly. End it with a quote "
            f'just before the separator, and write a quote inside it as "".{other}'
        ) from None
    return Sheet(_not_blank(rows), encoding, reader.dialect.delimiter)


def _json_rows(name: str, text: str) -> list[Row]:
    """Not streamed, since ijson refuses the NaN that Python writes for an empty cell."""
    objects, decoder, line, start, end = [], json.JSONDecoder(), 1, 0, 0
    while following := _NOT_SPACE.search(text, end):
        line, start = line + text.count("\n", start, following.start()), following.start()
        try:
            end = decoder.raw_decode(text, start)[1]
            # This parser also refuses half an emoji, which no pack could store.
            items = items_of(from_json(text[start:end]))
        except (ValueError, RecursionError) as error:
            raise InvalidRequestError(
                f"{name}, row {line}: this is not JSON ({error}). Mend it."
            ) from None
        for row, item in enumerate(items, line):
            if not isinstance(item, dict):
                raise InvalidRequestError(
                    f"{name}, row {row}: write one JSON object a row, not {quote(item)}."
                )
            objects.append((row, _flattened(item)))
    keys = list(dict.fromkeys(key for _, found in objects for key in found))
    if len(keys) > _MOST_KEYS:
        raise InvalidRequestError(
            f"{name} has {len(keys):,} different keys, such as {quote(keys[-1])}. Write one "
            "object a row, with the column names as its keys."
        )
    rows = [Row(line, [_cell(found.get(key)) for key in keys]) for line, found in objects]
    return [Row(1, list(keys)), *_not_blank(rows)]


def _flattened(found: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in found.items():
        name = prefix + key
        flat |= _flattened(value, f"{name}.") if isinstance(value, dict) else {name: value}
    return flat


def _read_workbook(name: str, content: bytes) -> Sheet:
    sheets = _worksheets(name, content)
    # A cover or a sheet of notes has no two rows of several cells.
    tables = [title for title, rows in sheets.items() if sum(map(_has_several, rows)) > 1]
    if len(tables) > 1:
        raise InvalidRequestError(
            f"{name} has data on several sheets ({', '.join(map(quote, tables))}). Hide or "
            "delete all but one, or save that one as CSV."
        )
    return Sheet(sheets[tables[0]] if tables else max(sheets.values(), key=len, default=[]), "xlsx")


def _worksheets(name: str, content: bytes) -> dict[str, list[Row]]:
    from openpyxl import load_workbook

    sheets = {}
    try:
        # openpyxl warns of styles and extensions, which hold no data.
        with warnings.catch_warnings(action="ignore"):
            book = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            for sheet in book.worksheets:
                if sheet.sheet_state == "visible":
                    sheet.reset_dimensions()  # Some writers state a wrong size.
                    rows = enumerate(sheet.iter_rows(values_only=True), start=1)
                    sheets[sheet.title] = _not_blank(
                        [Row(line, list(map(_cell, cells))) for line, cells in rows]
                    )
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise.
        raise InvalidRequestError(
            f"{name} cannot be read as an xlsx workbook ({error}). Save it again, as xlsx or CSV."
        ) from None
    return sheets


def _cell(value: object) -> Cell:
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, list):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return str(value)


def _not_blank(rows: list[Row]) -> list[Row]:
    return [row for row in rows if not all(map(is_blank, row.cells))]


def _has_several(row: Row) -> bool:
    return sum(not is_blank(cell) for cell in row.cells) > 1
