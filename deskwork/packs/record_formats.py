"""The records of one unpacked stream, one at a time: JSON Lines, JSON, CSV or Parquet."""

import csv
import re
from collections.abc import Iterator
from decimal import Decimal
from functools import partial
from itertools import chain, islice
from typing import IO, Any, TextIO

from pydantic_core import from_json, to_jsonable_python

from deskwork.core import Record
from deskwork.core.names import quote
from deskwork.packs.text import LONGEST, csv_reader

COURTLISTENER = re.compile(r"\b(?:opinions|opinion-clusters|citations)-(\d{4})-\d\d-\d\d\.csv")

_CHUNK = 1 << 18
_DEEPEST = 200
_PAGE_KEYS = {"count", "next", "previous", "results"}
# Python writes NaN for an empty cell, and ijson refuses it. The quote can only end a key.
_NO_NUMBER = re.compile(r'"(?<=[^\s\\:,\[{]") *+: *+(?:NaN|-?Infinity)')
_TOO_LONG = f"The record is over {LONGEST:,} characters long."
_NOT_TEXT = "The record is not UTF-8 text. Mend it, or name the file's --encoding."


def items_of(value: Any) -> list[Any]:
    """What an array or an API page lists, or else the value itself."""
    if isinstance(value, dict) and isinstance(value.get("results"), list) and "id" not in value:
        value = value["results"]
    return value if isinstance(value, list) else [value]


def json_lines(name: str, text: TextIO) -> Iterator[Record]:
    for number, line in enumerate(iter(partial(text.readline, LONGEST), ""), 1):
        where = f"{name}, line {number}"
        if len(line) == LONGEST and not line.endswith("\n"):
            while (rest := text.readline(_CHUNK)) and not rest.endswith("\n"):
                pass
            yield Record(where, None, _TOO_LONG)
        elif not line.isspace():
            try:
                value = from_json(line.lstrip("\ufeff").encode(), cache_strings="keys")
            except ValueError as error:
                yield Record(where, None, _problem(error))
            else:
                yield from _records_in(where, value)


def json_document(name: str, text: TextIO) -> Iterator[Record]:
    """An array at the top, or under an API page's `results`, is never held whole."""
    from ijson import JSONError, ObjectBuilder

    events = _Events(text)
    builder, depth, listing, page, start = ObjectBuilder(), 0, False, False, 1
    try:
        for event, value in events:
            if depth == 0 and listing and event == "end_array":
                # Keys after a page's results go to a builder that is then dropped.
                builder, depth, listing = ObjectBuilder(), int(page), False
                builder.event("start_map", None)
                continue
            if event == "start_array" and not listing and (depth == 0 or _is_page(builder, depth)):
                page, depth, listing = depth == 1, 0, True
                continue
            if depth == 0:
                builder, start, page = ObjectBuilder(), events.line, page and listing
            builder.event(event, float(value) if isinstance(value, Decimal) else value)
            depth += event.startswith("start") - event.startswith("end")
            if depth > _DEEPEST:
                raise ValueError("it is nested too deeply")
            if depth == 0 and (listing or not page):
                events.held = 0
                yield from _records_in(f"{name}, line {start}", builder.value)
    except (JSONError, ValueError, ArithmeticError) as error:
        advice = "The rest is skipped; in a file named .jsonl, only the line would be."
        yield Record(f"{name}, line {events.line}", None, f"{_problem(error)} {advice}")


def _is_page(builder: Any, depth: int) -> bool:
    top = builder.value
    return depth == 1 and type(top) is dict and builder.key == "results" and set(top) <= _PAGE_KEYS


class _Events:
    """ijson's events. It counts no lines, so it is fed one at a time."""

    def __init__(self, text: TextIO) -> None:
        self._text = text
        self.line = 1
        self.held = 0

    def __iter__(self) -> Iterator[tuple[str, Any]]:
        from ijson import basic_parse_coro, sendable_list

        parser = basic_parse_coro(events := sendable_list(), multiple_values=True)
        ended = False
        for piece in self._pieces():
            self.line, self.held = self.line + ended, self.held + len(piece)
            if self.held > LONGEST:
                raise ValueError(f"a record is over {LONGEST:,} characters long")
            strict = _NO_NUMBER.sub('": null', piece.lstrip("\ufeff"))
            try:
                parser.send(strict.encode(errors="surrogateescape"))
            finally:
                yield from events
            events.clear()
            ended = piece.endswith("\n")
        parser.close()
        yield from events

    def _pieces(self) -> Iterator[str]:
        """Lines, or parts of a long one that end at a comma, so that a key stays with its NaN."""
        rest = ""
        while text := rest + self._text.readline(_CHUNK):
            end = len(text) if text.endswith("\n") else text.rfind(",") + 1 or len(text)
            rest = text[end:]
            yield text[:end]


def csv_rows(name: str, text: TextIO) -> Iterator[Record]:
    start = list(islice(text, 50))
    # CourtListener has escaped quotes since 2025, which the first rows may not show.
    bulk = COURTLISTENER.search(name)
    known = {"escapechar": "\\" if bulk[1] >= "2025" else None, "delimiter": ","} if bulk else {}
    # A leading space belongs to a text, unless the header has them too.
    padded = any(", " in line for line in start[:1])
    reader = csv_reader(chain(start, text), "".join(start), skipinitialspace=padded, **known)
    header: list[str] = []
    while True:
        where = f"{name}, line {reader.line_num + 1}"
        try:
            cells = next(reader)
            "".join(cells).encode()
        except StopIteration:
            return
        except UnicodeError:
            yield Record(where, None, _NOT_TEXT)
        except csv.Error as error:
            yield Record(where, None, f"This is not CSV ({error}).")
        else:
            if not any(map(str.strip, cells)) or (not header and cells[0].startswith("sep=")):
                continue
            if not header:
                header = [cell.strip() for cell in cells]
            elif len(cells) == len(header):
                yield Record(where, dict(zip(header, cells, strict=True)))
            else:
                problem = f"The header has {len(header)} cells, and this row has {len(cells)}."
                yield Record(where, None, problem)


def parquet_rows(name: str, stream: IO[bytes]) -> Iterator[Record]:
    from pyarrow import ArrowException, parquet

    try:
        # Without these settings, Arrow loads a whole row group at once.
        file = parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        batches = file.iter_batches(batch_size=32, use_threads=False)
        for number, row in enumerate((r for batch in batches for r in batch.to_pylist()), start=1):
            where = f"{name}, row {number}"
            try:
                yield Record(where, to_jsonable_python(row))
            except ValueError:
                yield Record(where, None, "The row holds bytes that are not UTF-8 text.")
    except ArrowException as error:
        raise OSError(str(error)) from None


def _records_in(where: str, value: Any) -> Iterator[Record]:
    for item in items_of(value):
        if isinstance(item, dict):
            yield Record(where, item)
        else:
            yield Record(where, None, f"Expected a JSON object, not {quote(item)}.")


def _problem(error: Exception) -> str:
    if isinstance(error, UnicodeError) or "UTF8" in str(error):
        return _NOT_TEXT
    cause = str(error).partition(" at line")[0].partition("\n")[0].rstrip(".")
    return f"This is not JSON ({cause})."
