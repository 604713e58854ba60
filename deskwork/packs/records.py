"""Corpora as streams of records: finding their files, and unpacking them."""

import bz2
import gzip
import io
import json
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path, PurePath
from typing import Any

from deskwork.core import Record
from deskwork.core.errors import InvalidRequestError
from deskwork.packs import record_formats as formats
from deskwork.packs.folders import files_under

_SUFFIX = re.compile(r"\.(\w+)(?:\.(?:gz|xz|bz2))?$")
_RECORD_FILES = {"json", "jsonl", "ndjson", "parquet", "zip", "tar", "tgz"}
# static.case.law keeps these tables of contents beside its cases.
_CATALOG = re.compile(r"(Case|Volume|Reporter|Jurisdiction)s?Metadata\.json")
_INDENTED = re.compile(rb'\s*(\[\s|\{\r?\n\s*")')
_DECOMPRESSORS: dict[str, Callable[..., Any]] = {"gz": gzip.open, "xz": lzma.open, "bz2": bz2.open}
_TEXT_FORMATS = {
    **dict.fromkeys(("jsonl", "ndjson"), formats.json_lines),
    **dict.fromkeys(("csv", "tsv"), formats.csv_rows),
}
# RuntimeError: a password, or a rare compression.
_DAMAGE = (OSError, EOFError, UnicodeError, RuntimeError, zlib.error, lzma.LZMAError)
_MOST_WRAPPERS = 5


def record_files(sources: Iterable[Path]) -> list[Path]:
    """A file that is named is always taken; a folder gives those that look like records."""
    found: dict[Path, Path] = {}
    for source in sources:
        if not source.exists():
            raise InvalidRequestError(f"There is no file or folder at {source}.")
        files = [source]
        if source.is_dir():
            files = [f for f in files_under(source) if _holds_records(f.relative_to(source))]
        if not files:
            raise InvalidRequestError(
                f"{source} holds no JSON, JSON Lines, Parquet, zip or tar file. To import a CSV "
                "file, name it."
            )
        for file in files:
            found.setdefault(file.resolve(), file)
    return list(found.values())


def records(file: Path, skip: int, encoding: str | None) -> Iterator[Record]:
    return islice(_read(str(file), partial(file.open, "rb"), encoding), skip, None)


def _suffix(name: str) -> str:
    return found[1] if (found := _SUFFIX.search(name.lower())) else ""


def _holds_records(name: PurePath) -> bool:
    hidden = any(part.startswith((".", "__MACOSX")) for part in name.parts)
    # Any other CSV file beside a corpus is likely to be its index.
    known = _suffix(name.name) in _RECORD_FILES or formats.COURTLISTENER.match(name.name)
    return bool(known) and not hidden and not _CATALOG.fullmatch(name.name)


def _read(
    name: str, opener: Callable[[], Any], encoding: str | None, depth: int = 0
) -> Iterator[Record]:
    where = name
    try:
        with opener() as stream:
            for record in _unpack(name, stream, encoding, depth):
                where = f"{name}, after {record.where.removeprefix(name).lstrip(',/ ')}"
                yield record
    except (*_DAMAGE, zipfile.BadZipFile, tarfile.TarError) as error:
        yield Record(where, None, f"The file is damaged or unreadable ({error}).")


def _unpack(name: str, stream: Any, encoding: str | None, depth: int) -> Iterator[Record]:
    """The content says how a file is packed, since browsers unpack without renaming."""
    from filetype import archive_match

    # Peeking, because rewinding a compressed stream would decompress it again.
    head = stream.peek(512)
    packing = kind.extension if (kind := archive_match(head)) else ""
    if not head:
        yield Record(name, None, "The file is empty.")
    elif depth > _MOST_WRAPPERS:
        yield Record(name, None, "The file is packed too many times over.")
    elif packing in _DECOMPRESSORS:
        yield from _unpack(name, _DECOMPRESSORS[packing](stream), encoding, depth + 1)
    elif packing in ("zip", "tar"):
        for member, opener in _members(stream, packing):
            if _holds_records(PurePath(member)):
                yield from _read(f"{name}/{member}", opener, encoding, depth + 1)
    elif _suffix(name) == "parquet" or head.startswith(b"PAR1"):
        yield from formats.parquet_rows(name, stream)
    else:
        # Bad bytes are kept for now, so that they spoil only their own record.
        text = io.TextIOWrapper(stream, encoding or json.detect_encoding(head), "surrogateescape")
        # What a tool has indented is no longer a record a line, whatever its name.
        suffix = "json" if _INDENTED.match(head) else _suffix(name)
        yield from _TEXT_FORMATS.get(suffix, formats.json_document)(name, text)


def _members(stream: Any, packing: str) -> Iterator[tuple[str, Callable[[], Any]]]:
    if packing == "zip":
        with zipfile.ZipFile(stream) as zipped:
            names = sorted(name for name in zipped.namelist() if not name.endswith("/"))
            yield from ((name, partial(zipped.open, name)) for name in names)
        return
    with tarfile.open(fileobj=stream, mode="r:") as archive:
        while member := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]  # Else it remembers them all.
            if member.isfile():
                yield member.name, partial(archive.extractfile, member)
