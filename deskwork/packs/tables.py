"""A spreadsheet as people save it, read as the table that they meant."""

from collections import Counter
from itertools import islice, zip_longest

from deskwork.core import Cell, Table
from deskwork.core.errors import InvalidRequestError
from deskwork.core.names import fold, quote
from deskwork.packs.columns import Column, plain
from deskwork.packs.numbers import read_number
from deskwork.packs.sheets import Row, Sheet, is_blank

_SAMPLE_ROWS = 200
_SAMPLE_VALUES = 3
_KINDS = {bool: "boolean", int: "number", float: "number", str: "text"}


def read_table(file: str, sheet: Sheet) -> Table:
    start = _header_position(sheet)
    end = -1 if sheet.rows[1:] and _is_totals(sheet.rows[-1], sheet.rows[:-1]) else None
    if len(sheet.rows[start:end]) < 2:
        raise InvalidRequestError(f"{file} has no rows of data. It needs a header, then rows.")
    header, *rows = sheet.rows[start:end]
    if sheet.delimiter:
        _check_widths(file, header, rows, sheet.delimiter)
    names = _column_names(file, header, rows)
    lines = [row.line for row in rows]
    cells = list(zip_longest(header.cells, *(row.cells for row in rows)))
    columns = [Column(file, name, cells[at][1:], lines) for name, at in names.items()]
    marks = {mark for column in columns for mark in column.marks}
    cleaned = [column.cleaned(marks, sheet.delimiter) for column in columns]
    return Table(tuple(names), list(zip(*cleaned, strict=True)), lines)


def describe(table: Table) -> dict[str, str]:
    """Each column's type, missing count and first values."""
    described = {}
    for name, cells in zip(table.columns, zip(*table.rows, strict=True), strict=True):
        values = list(islice((c for c in dict.fromkeys(cells) if c is not None), _SAMPLE_VALUES))
        kind = _KINDS[type(values[0])] if values else "empty"
        samples = ", ".join(map(quote, values))
        described[name] = f"{kind}, {cells.count(None)} missing: {samples or 'no values'}"
    return described


def _at(row: Row, position: int) -> Cell:
    return row.cells[position] if position < len(row.cells) else None


def _filled(row: Row) -> list[int]:
    return [position for position, cell in enumerate(row.cells) if not is_blank(cell)]


def _header_position(sheet: Sheet) -> int:
    """Titles are passed over: they are narrower than the table below them."""
    if sheet.named or not sheet.rows:
        return 0
    counts = [len(_filled(row)) for row in sheet.rows[:_SAMPLE_ROWS]]
    usual = Counter(counts).most_common(1)[0][0]
    # One short of usual is a header with a name missing, unless a full header follows it.
    start = next(n for n, count in enumerate(counts) if count >= min(usual, max(2, usual - 1)))
    for position, row in enumerate(sheet.rows[start:_SAMPLE_ROWS], start):
        if counts[position] == max(counts):
            return position if _has_only_names(row) and _is_above_values(sheet, position) else start
        if position > start + 2:
            break
    return start


def _has_only_names(row: Row) -> bool:
    cells = (row.cells[position] for position in _filled(row))
    return all(isinstance(cell, str) and not read_number(cell.strip()) for cell in cells)


def _is_above_values(sheet: Sheet, position: int) -> bool:
    return not any(map(_has_only_names, sheet.rows[position + 1 : position + 4]))


def _is_totals(last: Row, above: list[Row]) -> bool:
    first, *others = _filled(last)
    label = str(last.cells[first])
    return (
        fold(label) in ("total", "totals", "grandtotal", "sum")
        and all(read_number(str(last.cells[position]).strip()) for position in others)
        and all(_at(row, first) != label for row in above)
    )


def _check_widths(file: str, header: Row, rows: list[Row], delimiter: str) -> None:
    width = _filled(header)[-1] + 1
    usual = Counter(len(row.cells) for row in rows).most_common(1)[0][0]
    for row in rows:
        if not width <= len(row.cells) <= max(usual, len(header.cells)):
            fix = (
                "Add the missing cells, or delete the row."
                if len(row.cells) < width
                else f"Put double quotes round any cell that holds {quote(delimiter)}."
            )
            raise InvalidRequestError(
                f"{file}, row {row.line}: the header in row {header.line} has {width} cells, and "
                f"this row has {len(row.cells)}. {fix}"
            )


def _column_names(file: str, header: Row, rows: list[Row]) -> dict[str, int]:
    """Each name with its position. A column with neither name nor values is dropped."""
    where = f"{file}, row {header.line}"
    names: dict[str, int] = {}
    seen: dict[str, int] = {}
    for position in range(max(len(row.cells) for row in (header, *rows))):
        cell = _at(header, position)
        if is_blank(cell):
            used = next((row for row in rows if not is_blank(_at(row, position))), None)
            if used and not _counts_rows(rows, position):
                raise InvalidRequestError(
                    f"{where}: column {position + 1} has no name, but row {used.line} has a value "
                    "there. Name the column, or delete it."
                )
            continue
        name = " ".join(plain(str(cell)).split())
        if (first := seen.setdefault(name.casefold(), position)) != position:
            if read_number(name):
                raise _no_header(where)
            raise InvalidRequestError(
                f"{where}: columns {first + 1} and {position + 1} are both named {quote(name)}. "
                "Rename one."
            )
        names[name] = position
    if sum(bool(read_number(name)) for name in names) * 2 > len(names):
        raise _no_header(where)
    return names


def _counts_rows(rows: list[Row], position: int) -> bool:
    """pandas and R write their row index first, with no name."""
    index = [str(_at(row, position)).strip() for row in rows]
    return position == 0 and all(map(str.isdigit, index)) and len(set(index)) == len(index)


def _no_header(where: str) -> InvalidRequestError:
    return InvalidRequestError(f"{where} holds numbers, not column names. Add a header above it.")
