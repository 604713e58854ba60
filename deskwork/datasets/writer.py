"""An export's folder. Rows are written as they come, and take their place when all is done."""

import json
import re
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from deskwork.core import Split
from deskwork.core.errors import InvalidRequestError
from deskwork.datasets.rows import SPLITS, Row
from deskwork.evaluation.files import check_format, locked, write_text
from deskwork.rollouts.conversation import Message

FORMAT = 2
MANIFEST = "export.json"

_DATA_FILE = re.compile(rf"([\w-]+/)?({'|'.join(SPLITS)})\.jsonl?")


class Tally(BaseModel):
    rows: int = 0
    prompt_characters: int = 0
    completion_characters: int = 0
    score_total: float = 0


class Export(BaseModel):
    """`export.json`: how the files were made, and what they hold."""

    format: int = FORMAT
    metadata: dict[str, Any]
    files: dict[str, int] = {}
    """The count of rows in each."""
    tasks: dict[str, dict[Split, Tally]] = {}
    left_out: Counter[str] = Field(default_factory=Counter)
    """How many episodes or groups gave no row, by reason."""
    failed: int = 0
    without_spread: int = 0
    """GRPO groups whose candidates all score the same, and so teach nothing."""
    notes: list[str] = []


class Writer:
    """With no `draft` folder it only counts."""

    def __init__(self, export: Export, draft: Path | None, per_task: bool, grouped: bool) -> None:
        self.export = export
        self._draft = draft
        self._per_task = per_task
        self._grouped = grouped

    def write(self, row: Row, prompt: Sequence[Message], completion: str, score: float) -> None:
        tally = self.export.tasks.setdefault(row["task"], {}).setdefault(row["split"], Tally())
        tally.rows += 1
        tally.prompt_characters += sum(len(message["content"]) for message in prompt)
        tally.completion_characters += len(completion)
        tally.score_total = round(tally.score_total + score, 6)

        folder = re.sub(r"\W", "-", row["task"]) + "/" if self._per_task else ""
        name = f"{folder}{row['split']}.{'json' if self._grouped else 'jsonl'}"
        written = self.export.files[name] = self.export.files.get(name, 0) + 1
        if not self._grouped:
            self._append(name, json.dumps(row) + "\n")
        elif written > 1:
            self._append(name, ",\n" + json.dumps(row))
        else:
            metadata = {"format": FORMAT, **self.export.metadata, "split": row["split"]}
            self._append(name, f'{{"metadata": {json.dumps(metadata)}, "samples": [\n')
            self._append(name, json.dumps(row))

    def finish(self) -> None:
        for name in self.export.files if self._grouped else ():
            self._append(name, "\n]}\n")

    def _append(self, name: str, text: str) -> None:
        # Opened for each row, since a file a task can be more than a process may hold open.
        if self._draft is not None:
            (self._draft / name).parent.mkdir(parents=True, exist_ok=True)
            with (self._draft / name).open("a", encoding="ascii") as file:
                file.write(text)


@contextmanager
def writing(
    out: Path | None, metadata: dict[str, Any], per_task: bool, replace: bool
) -> Iterator[Writer]:
    """An earlier export in `out` stays as it is until the new one is whole."""
    export, grouped = Export(metadata=metadata), metadata["kind"] == "grpo"
    if out is None:
        yield Writer(export, None, per_task, grouped)
        return
    with locked(out):
        outdated = _replaceable_files(out, metadata, replace)
        draft = out / ".draft"
        shutil.rmtree(draft, ignore_errors=True)
        try:
            yield (writer := Writer(export, draft, per_task, grouped))
            writer.finish()
            if export.files:
                _install(export, draft, out, outdated)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def _install(export: Export, draft: Path, out: Path, outdated: list[Path]) -> None:
    write_text(out / MANIFEST, export.model_dump_json(indent=2))
    for file in outdated:
        file.unlink(missing_ok=True)
        if file.parent != out and file.parent.is_dir() and not any(file.parent.iterdir()):
            file.parent.rmdir()
    for name in export.files:
        (out / name).parent.mkdir(exist_ok=True)
        (draft / name).replace(out / name)


def _replaceable_files(out: Path, metadata: dict[str, Any], replace: bool) -> list[Path]:
    manifest = out / MANIFEST
    if not manifest.exists():
        if any(not entry.name.startswith(".") for entry in out.iterdir()):
            raise InvalidRequestError(f"{out} holds other files. Name an empty or a new folder.")
        return []
    try:
        earlier = Export.model_validate_json(manifest.read_bytes())
    except ValidationError:
        raise InvalidRequestError(f"{manifest} does not describe an export.") from None
    check_format(manifest, earlier.format, FORMAT)
    if not replace and not (earlier.failed and earlier.metadata == metadata):
        raise InvalidRequestError(f"{out} holds an export. Name another folder, or add --replace.")
    return [out / name for name in earlier.files if _DATA_FILE.fullmatch(name)]
