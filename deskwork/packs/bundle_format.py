"""The bundle format: a gzipped tar of `bundle.json`, then exactly the files that it lists."""

import gzip
import hashlib
import io
import json
import tarfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from datetime import datetime
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO

from pydantic import BaseModel, ValidationError

from deskwork.core.errors import InvalidRequestError
from deskwork.core.names import explain, quote
from deskwork.packs.format import FileEntry
from deskwork.packs.progress import progress_bar

FORMAT = 1
MANIFEST = "bundle.json"
PACKS, FILES = "packs", "files"

_LARGEST_MANIFEST = 1 << 28
_CHUNK = 1 << 20


class BundleManifest(BaseModel):
    format: int
    created: datetime
    files: dict[str, FileEntry]
    """By their names in the tar: `packs/NAME/...` and `files/...`."""


def is_safe(name: str) -> bool:
    """Whether a name stays inside its section, on any system."""
    section, *parts = name.split("/")
    plain = all(part not in ("", ".", "..") and not PureWindowsPath(part).drive for part in parts)
    deep_enough = {PACKS: len(parts) > 1, FILES: len(parts) > 0}.get(section, False)
    return plain and deep_enough and "\\" not in name and name.isprintable()


def write_bundle(stream: IO[bytes], manifest: BundleManifest, sources: Mapping[str, Path]) -> None:
    listing = manifest.model_dump_json(indent=2).encode()
    with (
        gzip.GzipFile("", "wb", compresslevel=6, fileobj=stream) as packed,
        tarfile.open(fileobj=packed, mode="w|") as archive,
        progress_bar(in_bytes=True) as bar,
    ):
        task = bar.add_task("Bundling", total=sum(e.size for e in manifest.files.values()))
        archive.addfile(_header(MANIFEST, len(listing), manifest), io.BytesIO(listing))
        for name, entry in manifest.files.items():
            with sources[name].open("rb") as file:
                reader = _Summing(file, lambda size: bar.advance(task, size))
                archive.addfile(_header(name, entry.size, manifest), reader)
                if reader.sum != entry.sha256 or file.read(1):
                    raise InvalidRequestError(f"{sources[name]} changed while it was bundled.")


def read_manifest(bundle: Path) -> BundleManifest:
    with _opened(bundle) as archive:
        first = archive.next()
        named = first and first.name == MANIFEST and first.size <= _LARGEST_MANIFEST
        if not (first and named and first.isreg() and (file := archive.extractfile(first))):
            raise _refused(bundle, f"it does not begin with {MANIFEST}.")
        listing = file.read()
    try:
        found = json.loads(listing)["format"]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise _refused(bundle, f"{MANIFEST} cannot be read.") from None
    if isinstance(found, int) and found > FORMAT:
        raise InvalidRequestError(
            f"{bundle} has format {found}, and this Deskwork reads up to {FORMAT}. "
            "Upgrade Deskwork."
        )
    try:
        manifest = BundleManifest.model_validate_json(listing)
    except ValidationError as error:
        raise _refused(bundle, f"{MANIFEST}: {explain(error, (), 'key')}") from None
    for name in manifest.files:
        if not is_safe(name) or any(str(p) in manifest.files for p in PurePosixPath(name).parents):
            raise _refused(bundle, f"the name {quote(name)} is not allowed.")
    return manifest


def read_files(
    bundle: Path, manifest: BundleManifest, place: Callable[[str], Path] | None = None
) -> None:
    """Check every file against the manifest, and write it to its `place` if one is given."""
    awaited = dict(manifest.files)
    with _opened(bundle, to_the_end=True) as archive, progress_bar(in_bytes=True) as bar:
        total = sum(entry.size for entry in awaited.values())
        task = bar.add_task("Unpacking" if place else "Checking", total=total)
        archive.next()
        while member := archive.next():
            entry = awaited.pop(member.name, None)
            if entry is None or not member.isreg() or not (file := archive.extractfile(member)):
                raise _refused(bundle, f"{quote(member.name)} is not a plain file that it lists.")
            reader = _Summing(file, lambda size: bar.advance(task, size))
            if member.size == entry.size:
                _copy(reader, place(member.name) if place else None)
            if member.size != entry.size or reader.sum != entry.sha256:
                raise _refused(bundle, f"{member.name} does not match its SHA-256 sum.")
    if awaited:
        raise _refused(bundle, f"{next(iter(awaited))} is missing.")


class _Summing:
    def __init__(self, file: IO[bytes], advance: Callable[[int], None]) -> None:
        self._file, self._advance, self._digest = file, advance, hashlib.sha256()

    def read(self, size: int = -1) -> bytes:
        chunk = self._file.read(size)
        self._digest.update(chunk)
        self._advance(len(chunk))
        return chunk

    @property
    def sum(self) -> str:
        return self._digest.hexdigest()


def _copy(reader: _Summing, path: Path | None) -> None:
    if path:
        path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("xb") if path else nullcontext() as file:
        while chunk := reader.read(_CHUNK):
            if file:
                file.write(chunk)


def _header(name: str, size: int, manifest: BundleManifest) -> tarfile.TarInfo:
    header = tarfile.TarInfo(name)
    header.size, header.mtime = size, int(manifest.created.timestamp())
    return header


@contextmanager
def _opened(bundle: Path, to_the_end: bool = False) -> Iterator[tarfile.TarFile]:
    if not bundle.is_file():
        raise InvalidRequestError(f"There is no file at {bundle}.")
    try:
        with gzip.open(bundle) as packed, tarfile.open(fileobj=packed, mode="r|") as archive:
            yield archive
            # gzip checks its own sum, which covers the manifest, only at the very end.
            while to_the_end and packed.read(_CHUNK):
                pass
    except (gzip.BadGzipFile, zlib.error, EOFError, tarfile.TarError) as error:
        raise _refused(bundle, f"{error}.") from None


def _refused(bundle: Path, cause: str) -> InvalidRequestError:
    return InvalidRequestError(f"{bundle} is damaged, or is no bundle: {cause}")
