"""Moving packs and other files between machines as one checked file."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from deskwork.core.errors import InvalidRequestError
from deskwork.core.names import quote, unknown_name
from deskwork.packs.bundle_format import (
    FILES,
    FORMAT,
    PACKS,
    BundleManifest,
    is_safe,
    read_files,
    read_manifest,
    write_bundle,
)
from deskwork.packs.folders import files_under
from deskwork.packs.format import MANIFEST, FileEntry, Pack, checksum
from deskwork.packs.library import Packs
from deskwork.packs.staging import staged

Mode = Literal["write", "dry-run", "check-only"]


@dataclass(frozen=True)
class Item:
    """A pack, file or folder in a bundle."""

    kind: Literal["pack", "files"]
    name: str
    files: int
    size: int


def bundle(
    packs: Packs, items: Sequence[str], output: Path, replace: bool = False, mode: Mode = "write"
) -> list[Item]:
    """Each item is a pack's name or else a path. A dry run reads no file's content."""
    if mode != "check-only" and (output.is_dir() or (output.exists() and not replace)):
        advice = "" if output.is_dir() else ", or add --replace"
        raise InvalidRequestError(f"{output} exists. Choose another name{advice}.")
    sources, recorded = _gather(packs, items, output)
    if mode == "dry-run":
        return _items({name: path.stat().st_size for name, path in sources.items()})
    entries = {}
    for name, path in sources.items():
        entries[name] = entry = FileEntry(sha256=checksum(path), size=path.stat().st_size)
        if recorded.get(name, entry) != entry:
            raise InvalidRequestError(f"{path} has changed since its import. Import it again.")
    manifest = BundleManifest(format=FORMAT, created=datetime.now(UTC), files=entries)
    if mode == "write":
        output.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".bundle-", dir=output.parent) as staging:
            draft = Path(staging, output.name)
            with draft.open("wb") as stream:
                write_bundle(stream, manifest, sources)
            draft.replace(output)
    return _items({name: entry.size for name, entry in entries.items()})


def unbundle(
    packs: Packs, source: Path, to: Path, replace: bool = False, mode: Mode = "write"
) -> list[Item]:
    """Packs go among `packs`, and other files under `to`, once all of it has been checked."""
    manifest = read_manifest(source)
    items = _items({name: entry.size for name, entry in manifest.files.items()})
    names = [item.name for item in items if item.kind == "pack"]
    loose = [name.partition("/")[2] for name in manifest.files if name.startswith(FILES)]
    if mode != "check-only":
        for name in names:
            _check_pack_room(packs, name, replace)
        for name in loose:
            _check_room(to, name, replace)
    read_files(source, manifest)
    if mode != "write":
        return items

    with ExitStack() as stack:
        targets = {name: stack.enter_context(packs.reserve(name, replace)) for name in names}
        drafts = {name: stack.enter_context(staged(targets[name], None)) for name in names}
        if loose:
            to.mkdir(parents=True, exist_ok=True)
            staging = Path(stack.enter_context(TemporaryDirectory(prefix=".bundle-", dir=to)))

        def place(name: str) -> Path:
            section, first, *rest = name.split("/")
            return (drafts[first] if section == PACKS else staging / first).joinpath(*rest)

        read_files(source, manifest, place)
        for name, draft in drafts.items():
            _check_pack(name, draft)
        for name in loose:
            (to / name).parent.mkdir(parents=True, exist_ok=True)
            (staging / name).replace(to / name)
    return items


def _gather(
    packs: Packs, items: Sequence[str], output: Path
) -> tuple[dict[str, Path], dict[str, FileEntry]]:
    """Files by their names in the bundle, and the sums that their packs recorded."""
    sources: dict[str, Path] = {}
    recorded: dict[str, FileEntry] = {}
    roots: dict[str, Path] = {}
    for item in items:
        if item in packs.names():
            pack, root = packs.open(item), f"{PACKS}/{item}"
            recorded |= {f"{root}/{name}": entry for name, entry in pack.manifest.files.items()}
            sources |= {f"{root}/{n}": pack.folder / n for n in (MANIFEST, *pack.manifest.files)}
            continue
        path = Path(os.path.normpath(Path(item).absolute()))
        if not (path.is_dir() or path.is_file()):
            raise InvalidRequestError(
                f"There is no file or folder at {item}. "
                + unknown_name("data pack", item, packs.names())
            )
        if roots.setdefault(path.name, path) != path:
            raise InvalidRequestError(f"Two items are named {path.name}. Bundle their parent.")
        found = files_under(path) if path.is_dir() else [path]
        if not (files := [file for file in found if file.resolve() != output.resolve()]):
            raise InvalidRequestError(f"{item} holds no file to bundle.")
        sources |= {f"{FILES}/{file.relative_to(path.parent).as_posix()}": file for file in files}
    for name, path in sources.items():
        if not is_safe(name):
            raise InvalidRequestError(f"Rename {quote(str(path))}: not every system can hold it.")
    return sources, recorded


def _items(sizes: Mapping[str, int]) -> list[Item]:
    groups: dict[tuple[str, str], list[int]] = defaultdict(list)
    for name, size in sizes.items():
        section, first, *_ = name.split("/")
        groups[section, first].append(size)
    return [
        Item("pack" if section == PACKS else "files", name, len(group), sum(group))
        for (section, name), group in groups.items()
    ]


def _check_pack_room(packs: Packs, name: str, replace: bool) -> None:
    if packs.target(name, replace=True).exists() and not replace:
        raise InvalidRequestError(f"A data pack named {name} exists. Add --replace to replace it.")


def _check_pack(name: str, draft: Path) -> None:
    try:
        Pack.load(draft)
    except InvalidRequestError as error:
        message = str(error).replace(f"pack {draft.name}", f"pack {name} in the bundle", 1)
        raise InvalidRequestError(message) from None


def _check_room(to: Path, name: str, replace: bool) -> None:
    path = to / name
    if not path.parent.resolve().is_relative_to(to.resolve()):
        raise InvalidRequestError(f"{path.parent} leads outside {to}. Choose another folder.")
    blocking = [above for above in path.parents if os.path.lexists(above) and not above.is_dir()]
    if blocking or path.is_dir():
        raise InvalidRequestError(f"{[*blocking, path][0]} is in the way. Choose another folder.")
    if os.path.lexists(path) and not replace:
        raise InvalidRequestError(f"{path} exists. Choose another folder, or add --replace.")
