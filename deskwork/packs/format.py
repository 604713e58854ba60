"""The pack format: a folder of a family's files, and `pack.json`, which describes them."""

import hashlib
import json
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ValidationError

from deskwork.core.errors import InvalidRequestError
from deskwork.core.names import explain, unknown_name
from deskwork.packs.dense import search

FORMAT = 1
MANIFEST = "pack.json"


class FileEntry(BaseModel):
    sha256: str
    size: int


class Manifest(BaseModel):
    """A pack's name is its folder's, so that a pack can be renamed or copied."""

    format: int
    family: str
    family_version: int
    created: datetime
    files: dict[str, FileEntry]
    summary: dict[str, Any]

    @property
    def version(self) -> str:
        listing = json.dumps(sorted((name, entry.sha256) for name, entry in self.files.items()))
        return hashlib.sha256(listing.encode()).hexdigest()[:16]

    @property
    def size(self) -> int:
        return sum(entry.size for entry in self.files.values())


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def list_files(folder: Path) -> dict[str, FileEntry]:
    entries = {}
    for path in sorted(filter(Path.is_file, folder.rglob("*"))):
        name = path.relative_to(folder).as_posix()
        entries[name] = FileEntry(sha256=checksum(path), size=path.stat().st_size)
    return entries


@dataclass(frozen=True)
class Pack:
    """A pack on disk, as the `Data` that a family reads."""

    folder: Path
    manifest: Manifest
    _stamp: list[object] = field(default_factory=list, init=False, compare=False, repr=False)
    """How the manifest's file stood when it was last found to match."""

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Check the manifest and the files' sizes. Checksums would be too slow for a reset."""
        manifest = _read_manifest(folder)
        for name, entry in manifest.files.items():
            path = folder / name
            if not path.resolve().is_relative_to(folder.resolve()):
                raise _damaged(folder, f"{name} lies outside it.")
            if not path.is_file() or path.stat().st_size != entry.size:
                raise _damaged(folder, f"{name} is missing or has changed.")
        return cls(folder, manifest)

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def version(self) -> str:
        return self.manifest.version

    def read(self, file: str) -> bytes:
        return self._path(file).read_bytes()

    def query(self, file: str, sql: str, parameters: Sequence[Any] = ()) -> list[tuple[Any, ...]]:
        uri = f"{self._path(file).absolute().as_uri()}?mode=ro&immutable=1"
        with closing(sqlite3.connect(uri, uri=True)) as database:
            return database.execute(sql, parameters).fetchall()

    def nearest(self, file: str, query: str, count: int) -> list[int]:
        return search(self._path(file), self.manifest.files[file].sha256, query, count)

    def is_current(self) -> bool:
        """False once the pack is replaced, removed or damaged. It usually costs one `stat`."""
        try:
            self._check_current()
        except InvalidRequestError:
            return False
        return True

    def _path(self, file: str) -> Path:
        if file not in self.manifest.files:
            raise _damaged(self.folder, unknown_name("file", file, self.manifest.files))
        self._check_current()
        return self.folder / file

    def _check_current(self) -> None:
        """A world outlives `import --replace`, and must not go on in different data."""
        stamp = _stamp_of(self.folder / MANIFEST)
        if not stamp or stamp != self._stamp:
            if _read_manifest(self.folder).files != self.manifest.files:
                raise InvalidRequestError(
                    f"The data pack {self.name} was replaced. Reset to use it."
                )
            self._stamp[:] = stamp


def _stamp_of(path: Path) -> list[object]:
    try:
        status = path.stat()
    except OSError:
        return []
    return [status.st_ino, status.st_size, status.st_ctime_ns]


def _read_manifest(folder: Path) -> Manifest:
    try:
        content = json.loads((folder / MANIFEST).read_bytes())
    except (OSError, ValueError) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        raise _damaged(folder, f"{MANIFEST} cannot be read ({reason}).") from None
    found = content.get("format") if isinstance(content, dict) else None
    if isinstance(found, int) and found > FORMAT:
        raise InvalidRequestError(
            f"The data pack {folder.name} has format {found}, and this Deskwork reads up to "
            f"{FORMAT}. Upgrade Deskwork."
        )
    try:
        return Manifest.model_validate(content)
    except ValidationError as error:
        raise _damaged(folder, f"{MANIFEST}: {explain(error, (), 'key')}") from None


def _damaged(folder: Path, cause: str) -> InvalidRequestError:
    return InvalidRequestError(f"The data pack {folder.name} is damaged: {cause} Import it again.")
