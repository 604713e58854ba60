"""Where a pack is built before it takes its name, and where an interrupted import waits."""

import hashlib
import json
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from deskwork.core import Family
from deskwork.core.errors import InvalidRequestError
from deskwork.packs.folders import files_under
from deskwork.packs.format import MANIFEST
from deskwork.packs.progress import note


def fingerprint(
    family: Family[Any, Any], sources: Sequence[Path], options: BaseModel, encoding: str | None
) -> str:
    """The same exactly when an import would do the same work."""
    digest = hashlib.sha256(f"{family.name} {family.version} {options.model_dump_json()}".encode())
    digest.update((encoding or "").encode())
    for source in map(Path.resolve, sources):
        for file in files_under(source) if source.is_dir() else [source]:
            status = file.stat()
            digest.update(json.dumps([str(file), status.st_size, status.st_mtime_ns]).encode())
    return digest.hexdigest()


@contextmanager
def staged(target: Path, job: str | None) -> Iterator[Path]:
    """A folder to fill, which becomes `target` if all goes well.

    With the fingerprint of a `job`, the folder outlives an interruption and is handed back.
    """
    staging = target.with_name(f".import-{target.name}")
    draft, old, mark = staging / "new", staging / "old", staging / "job"
    if job is not None and draft.is_dir() and mark.is_file() and mark.read_text() == job:
        note(f"Resuming the interrupted import of {target.name}.")
        (draft / MANIFEST).unlink(missing_ok=True)
    else:
        if mark.exists():
            note(f"Starting {target.name} afresh: its files or options have changed.")
        shutil.rmtree(staging, ignore_errors=True)
        draft.mkdir(parents=True)
        if job is not None:
            mark.write_text(job)
    try:
        yield draft
    except BaseException as error:
        if job is None or isinstance(error, InvalidRequestError) or not any(draft.iterdir()):
            shutil.rmtree(staging, ignore_errors=True)
        else:
            note("The work so far is kept. Run the same command to go on.")
        raise
    if target.exists():
        target.rename(old)
    draft.rename(target)
    shutil.rmtree(staging)


@contextmanager
def locked(target: Path, locks: Path) -> Iterator[None]:
    """Keep other imports off a name. The system frees the lock if this process is killed."""
    from filelock import FileLock, Timeout

    try:
        held = FileLock(locks / f".{target.name}.lock").acquire(blocking=False)
    except Timeout:
        raise InvalidRequestError(
            f"Another import of {target.name} is running. Wait for it, or choose another name."
        ) from None
    with held:
        # Killed between the two renames that replace a pack.
        old = target.with_name(f".import-{target.name}") / "old"
        if old.exists() and not target.exists():
            old.rename(target)
        yield
