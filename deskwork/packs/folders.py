"""Walking users' folders."""

from collections.abc import Iterator
from pathlib import Path


def files_under(folder: Path) -> Iterator[Path]:
    """All but hidden files, in one order anywhere. Links are followed, except round a loop."""
    return _walk(folder, frozenset())


def _walk(folder: Path, above: frozenset[Path]) -> Iterator[Path]:
    if (real := folder.resolve()) in above:
        return
    for name in sorted(path.name for path in folder.iterdir()):
        if not name.startswith((".", "__MACOSX")):
            path = folder / name
            if path.is_dir():
                yield from _walk(path, above | {real})
            elif path.is_file():
                yield path
