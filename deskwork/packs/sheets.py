"""CSV, TSV, xlsx and JSON Lines files as numbered rows of cells, not yet cleaned."""

import csv
import io
import json
import re
import warnings
from collections import Counter
from dataclasses import dataclass
from datetime import datetime, time
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from pydantic_core import from_json

from deskwork.core import Cell
from deskwork.core.errors import InvalidRequestError
from deskwork.core.names import quote
from deskwork.packs.json_stream import BrokenJsonError, split_document

_DELIMITERS = "\t;,|"
_SAMPLE_ROWS = 200


class Row(NamedTuple):
    line: int
    cells: list[Cell]


@dataclass(frozen=True)
class Sheet:
    rows: list[Row]
    """Those that are not blank."""
    delimiter: str | None = None
    named: bool = False
    """Whether the first row is known to be the header."""


def is_blank(cell: Cell) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def read_sheet(path: Path) -> Sheet:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise InvalidRequestError(f"{path} cannot be read ({error.strerror}).") from None
    if content.startswith(b"PK\3\4"):
        return _read_workbook(path.name, content)
    text = _decode(path.name, content)
    if path.suffix.lower() in (".jsonl", ".ndjson", ".json") or text.lstrip().startswith('{"'):
        return _read_json(path.name, text)
    return _read_delimited(path.name, text)


def _decode(name: str, content: bytes) -> str:
    encoding = json.detect_encoding(content)
    for candidate in (encoding, "cp1252") if encoding == "utf-8" else (encoding,):
        try:
            text = content.decode(candidate)
        except UnicodeError:
            continue
        if "\0" not in text:
            return text
    raise InvalidRequestError(
        f"{name} is not text in UTF-8, UTF-16 or Windows-1252, nor an xlsx workbook. "
        "Save it as CSV UTF-8 or as xlsx."
    )


def _read_delimited(name: str, text: str) -> Sheet:
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    delimiter = max(_DELIMITERS, key=lambda delimiter: _evenness(text, delimiter))
    try:
        return _split(name, text, delimiter)
    except InvalidRequestError:
        if delimiter == "\t":  # Many programs write TSV with no quoting at all.
            return _split(name, text, delimiter, csv.QUOTE_NONE)
        return _split(name, re.sub(rf'" +(?=[{delimiter}\r\n]|$)', '"', text), delimiter)


def _split(name: str, text: str, delimiter: str, quoting: Any = csv.QUOTE_MINIMAL) -> Sheet:
    reader = _reader(text, delimiter, quoting=quoting, strict=True)
    rows, line = [], 1
    try:
        for cells in reader:
            excel_hint = line == 1 and delimiter.join(cells).lower() == f"sep={delimiter}"
            if not excel_hint:
                rows.append(Row(line, cells))
            line = reader.line_num + 1
    except csv.Error:
        raise InvalidRequestError(
            f"{name}, row {line}: a quoted cell is not closed properly. End it with a quote just "
            'before the separator, and write a quote inside it as "".'
        ) from None
    return Sheet(_not_blank(rows), delimiter)


def _reader(text: str, delimiter: str, **options: Any) -> Any:
    lines = io.StringIO(text, newline="")
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, **options)


def _evenness(text: str, delimiter: str) -> int:
    """How many of the first rows this delimiter cuts to one width.

    `csv.Sniffer` is misled by titles and decimal commas.
    """
    reader = _reader(text, delimiter)
    widths = Counter(len(cells) for cells in islice(reader, _SAMPLE_ROWS) if len(cells) > 1)
    return max(widths.values(), default=0)


def _read_json(name: str, text: str) -> Sheet:
    objects = []
    try:
        for line, piece in split_document(io.StringIO(text, newline=None)):
            objects.append((line, _flattened(_json_object(f"{name}, row {line}", piece))))
    except BrokenJsonError as error:
        raise InvalidRequestError(f"{name}, row {error.line}: {error} Mend it.") from None
    keys = list(dict.fromkeys(key for _, found in objects for key in found))
    rows = [Row(line, [_cell(found.get(key)) for key in keys]) for line, found in objects]
    return Sheet([Row(1, list(keys)), *_not_blank(rows)], named=True)


def _json_object(where: str, piece: str | None) -> dict[str, Any]:
    try:
        found = from_json(piece or "")
    except ValueError as error:
        cause = str(error).partition(" at line")[0] if piece else "too long"
        raise InvalidRequestError(f"{where}: this is not JSON ({cause}). Mend it.") from None
    if not isinstance(found, dict):
        raise InvalidRequestError(f"{where}: write one JSON object a line, not {quote(found)}.")
    return found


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
    return Sheet(sheets[tables[0]] if tables else max(sheets.values(), key=len, default=[]))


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
