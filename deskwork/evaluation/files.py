"""Writing files so that a killed run leaves the old one or the new one, and never half."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout

from deskwork.core.errors import InvalidRequestError


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    draft = path.with_name(f".{path.name}.part")
    try:
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(f"{text}\n".encode())


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other runs out of a folder. The system frees the lock if this process is killed."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(folder / ".lock").acquire(blocking=False)
    except Timeout:
        raise InvalidRequestError(f"Another run is writing to {folder}.") from None
    with held:
        yield


def check_format(path: Path, found: int, known: int) -> None:
    if found > known:
        raise InvalidRequestError(
            f"{path} has format {found}, and this Deskwork reads up to {known}. Upgrade Deskwork."
        )
