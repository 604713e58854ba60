"""Reading what `--dataset` names: an export's folder, a file, or a data set on the Hub."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import Any

from deskwork.core import Split
from deskwork.core.errors import InvalidRequestError
from deskwork.datasets.rows import Row

_JSON = (".jsonl", ".json")
_TABLES = (".parquet", ".csv")


def read_rows(source: str, split: Split, most: int | None = None, seed: int = 0) -> list[Row]:
    """A file's rows, or those of `split` in a folder or on the Hub.

    `most` of them are drawn at random, since an export lists one task after another.
    """
    rows = _all_rows(source, split)
    if not len(rows):
        raise InvalidRequestError(f"{source} holds no rows.")
    if most is None or most >= len(rows):
        return list(rows)
    return [rows[index] for index in Random(seed).sample(range(len(rows)), most)]


def _all_rows(source: str, split: Split) -> Sequence[Row]:
    path = Path(source).expanduser()
    if path.is_dir():
        files = [file for end in _JSON for file in sorted(path.glob(f"**/{split}{end}"))]
        # An export keeps its unfinished work in hidden folders.
        files = [file for file in files if not str(file.relative_to(path)).startswith(".")]
        if files:
            return [row for file in files for row in _json_rows(file)]
    elif path.suffix in _JSON + _TABLES:
        if not path.is_file():
            raise InvalidRequestError(f"There is no file at {path}.")
        if path.suffix in _JSON:
            return list(_json_rows(path))
        return _load(source, path.suffix[1:], data_files=str(path), split="train")
    return _load(source, str(path) if path.exists() else source, split=split)


def _json_rows(file: Path) -> Iterator[Row]:
    try:
        with file.open(encoding="utf-8-sig") as text:
            if file.suffix == ".jsonl":
                rows = [json.loads(line) for line in text if line.strip()]
            else:
                rows = json.load(text)
    except ValueError as error:
        raise InvalidRequestError(f"{file} is not valid {file.suffix[1:]}: {error}") from None
    rows = rows.get("samples") if isinstance(rows, dict) else rows
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        raise InvalidRequestError(f"{file} should hold a list of objects, or one under samples.")
    return iter(rows)


def _load(source: str, name: str, **options: Any) -> Sequence[Row]:
    from datasets import load_dataset

    try:
        rows: Sequence[Row] = load_dataset(name, **options)
    except Exception as error:
        raise InvalidRequestError(f"Cannot load {source} as a path or a Hub id: {error}") from error
    return rows
