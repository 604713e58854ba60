"""Reading what `--dataset` names: an export's folder, a file, or a data set on the Hub."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

from deskwork.core import Split
from deskwork.core.errors import InvalidRequestError
from deskwork.datasets.rows import Row
from deskwork.packs import FileReaders

_JSON = (".jsonl", ".json")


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
            return [row for file in files for row in _file_rows(file)]
    elif path.suffix.lower() in (*_JSON, ".parquet", ".csv"):
        if not path.is_file():
            raise InvalidRequestError(f"There is no file at {path}.")
        return list(_file_rows(path))
    return _load(source, str(path) if path.exists() else source, split)


def _file_rows(file: Path) -> Iterator[Row]:
    if file.suffix.lower() == ".json":
        rows = FileReaders().document(file)
        rows = rows.get("samples") if isinstance(rows, dict) else rows
        if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
            raise InvalidRequestError(
                f"{file} should hold a list of objects, or one under samples."
            )
        yield from rows
    elif file.stat().st_size:
        for record in FileReaders().records(file):
            if record.content is None:
                raise InvalidRequestError(f"{record.where}: {record.problem}")
            # CSV writes a missing value as an empty one.
            empty = {key: None for key, value in record.content.items() if value == ""}
            yield record.content | empty if file.suffix.lower() == ".csv" else record.content


def _load(source: str, name: str, split: Split) -> Sequence[Row]:
    from datasets import load_dataset

    try:
        rows: Sequence[Row] = load_dataset(name, split=split)
    except Exception as error:
        raise InvalidRequestError(f"Cannot load {source} as a path or a Hub id: {error}") from error
    return rows
