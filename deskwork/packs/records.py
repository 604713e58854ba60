"""Corpora as streams of records: JSON, JSON Lines and Parquet, however they are packed."""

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
from typing import IO, Any

from pydantic_core import from_json, to_jsonable_python

from deskwork.core import Record
from deskwork.core.errors import InvalidRequestError
from deskwork.core.names import quote
from deskwork.packs.folders import files_under
from deskwork.packs.json_stream import TOO_LONG, BrokenJsonError, split_document, split_lines

_RECORD_FILE = re.compile(r"\.(json|jsonl|ndjson|parquet|zip|tar|tgz)(\.(gz|xz|bz2))?$", re.I)
_LINES_FILE = re.compile(r"\.(jsonl|ndjson)(\.(gz|xz|bz2))?$", re.I)
_DOCUMENT_START = re.compile(r'\s*(\[\s*\{|\{\r?\n\s*")')
# static.case.law keeps these tables of contents beside its cases.
_CATALOG = re.compile(r"(Case|Volume|Reporter|Jurisdiction)s?Metadata\.json")
_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ": lzma.open,
    b"BZh": bz2.open,
}
_DAMAGE = (OSError, EOFError, UnicodeError, zlib.error, lzma.LZMAError)
_ARCHIVE_DAMAGE = (zipfile.BadZipFile, tarfile.TarError)
_MOST_WRAPPERS = 5


def record_files(sources: Iterable[Path]) -> list[Path]:
    """A file that is named is always taken; a folder gives those that look like records."""
    found: dict[Path, Path] = {}
    for source in sources:
        if not source.exists():
            raise InvalidRequestError(f"There is no file or folder at {source}.")
        files = _files_in(source) if source.is_dir() else [source]
        if not files:
            raise InvalidRequestError(
                f"{source} holds no JSON, JSON Lines, Parquet, zip or tar file."
            )
        for file in files:
            found.setdefault(file.resolve(), file)
    return list(found.values())


def records(file: Path, skip: int = 0) -> Iterator[Record]:
    return islice(_read(str(file), lambda: file.open("rb")), skip, None)


def _files_in(folder: Path) -> list[Path]:
    return [file for file in files_under(folder) if _holds_records(file.relative_to(folder))]


def _holds_records(name: PurePath) -> bool:
    hidden = any(part.startswith((".", "__MACOSX")) for part in name.parts)
    return bool(_RECORD_FILE.search(name.name)) and not hidden and not _CATALOG.fullmatch(name.name)


def _read(name: str, opener: Callable[[], Any], depth: int = 0) -> Iterator[Record]:
    """The first bytes decide how a file is packed, since browsers unpack without renaming."""
    where = name
    try:
        with opener() as stream:
            for record in _unpack(name, stream, depth):
                where = f"{name}, after {record.where.removeprefix(name).lstrip(',/ ')}"
                yield record
    except (*_DAMAGE, *_ARCHIVE_DAMAGE) as error:
        yield _damaged(where, error)


def _unpack(name: str, stream: Any, depth: int) -> Iterator[Record]:
    # Peeking, because rewinding a compressed stream would decompress it again.
    head = stream.peek(512)
    if depth > _MOST_WRAPPERS:
        return iter([Record(name, None, "The file is packed too many times over.")])
    for magic, decompress in _DECOMPRESSORS.items():
        if head.startswith(magic):
            return _unpack(name, decompress(stream), depth + 1)
    if head.startswith(b"PK"):
        return _zip_records(name, stream, depth + 1)
    if head[257:263] in (b"ustar\0", b"ustar "):
        return _tar_records(name, stream, depth + 1)
    if head.startswith(b"PAR1"):
        return _parquet_records(name, stream)
    if not head:
        return iter([Record(name, None, "The file is empty.")])
    return _json_records(name, stream, head)


def _zip_records(name: str, stream: IO[bytes], depth: int) -> Iterator[Record]:
    with zipfile.ZipFile(stream) as archive:
        for member in sorted(archive.namelist()):
            if _holds_records(PurePath(member)) and not member.endswith("/"):
                try:
                    yield from _read(f"{name}/{member}", partial(archive.open, member), depth)
                except RuntimeError as error:  # A password, or a rare compression.
                    yield _damaged(f"{name}/{member}", error)


def _tar_records(name: str, stream: IO[bytes], depth: int) -> Iterator[Record]:
    with tarfile.open(fileobj=stream, mode="r:") as archive:
        while member := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]  # Else it remembers them all.
            if member.isfile() and _holds_records(PurePath(member.name)):
                opener = partial(archive.extractfile, member)
                yield from _read(f"{name}/{member.name}", opener, depth)


def _parquet_records(name: str, stream: IO[bytes]) -> Iterator[Record]:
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


def _json_records(name: str, stream: IO[bytes], head: bytes) -> Iterator[Record]:
    encoding = json.detect_encoding(head)
    # Bad bytes are kept for now, so that they spoil only their own record.
    text = io.TextIOWrapper(stream, encoding, errors="surrogateescape")
    misnamed = _DOCUMENT_START.match(head.decode(encoding, errors="ignore"))
    split = split_lines if _LINES_FILE.search(name) and not misnamed else split_document
    try:
        for line, piece in split(text):
            yield from _parse(f"{name}, line {line}", piece)
    except BrokenJsonError as error:
        yield Record(f"{name}, line {error.line}", None, f"{error} The rest is skipped.")


def _parse(where: str, piece: str | None) -> Iterator[Record]:
    if piece is None:
        yield Record(where, None, TOO_LONG)
        return
    try:
        value = from_json(piece.lstrip("\ufeff").encode(), cache_strings="keys")
    except UnicodeError:
        yield Record(where, None, "The record is not UTF-8 text.")
        return
    except ValueError as error:
        yield Record(where, None, f"This is not JSON ({str(error).partition(' at line')[0]}).")
        return
    if isinstance(value, dict) and isinstance(value.get("results"), list) and "id" not in value:
        value = value["results"]
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, dict):
            yield Record(where, item)
        else:
            yield Record(where, None, f"Expected a JSON object, not {quote(item)}.")


def _damaged(where: str, error: Exception) -> Record:
    return Record(where, None, f"The file is damaged or unreadable ({error}).")
