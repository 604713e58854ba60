"""Where training keeps its work. Whatever has its final name is whole."""

import json
import re
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel

from deskwork.core.errors import InvalidRequestError
from deskwork.evaluation.files import check_format, write_text

FORMAT = 1
MERGED = "merged"

StoredT = TypeVar("StoredT", bound=BaseModel)

_SIZE = re.compile(r"(?i)\d[mb](?![a-z])")


class _Manifest(BaseModel):
    format: int = FORMAT
    settings: dict[str, Any]


@dataclass(frozen=True)
class PhaseFolder:
    path: Path

    @property
    def adapter(self) -> Path:
        return self.path / "adapter"

    @property
    def checkpoints(self) -> Path:
        return self.path / "checkpoints"

    @property
    def rollouts(self) -> Path:
        return self.path / "rollouts"

    @property
    def saved_updates(self) -> int:
        checkpoint = self.last_checkpoint()
        return (checkpoint and _step_of(checkpoint)) or 0

    @property
    def finished(self) -> bool:
        return self.adapter.is_dir()

    @property
    def has_weights(self) -> bool:
        return self.finished or self.last_checkpoint() is not None

    def last_checkpoint(self) -> Path | None:
        """The newest whole one. A killed run may have left a newer one half written."""
        steps = {
            step: checkpoint
            for checkpoint in self.checkpoints.glob("checkpoint-*")
            if (step := _step_of(checkpoint)) is not None
        }
        return steps[max(steps)] if steps else None

    def settings(self) -> dict[str, Any]:
        return read_versioned(self.path / "lesson.json", _Manifest).settings

    def claim(self, settings: Mapping[str, Any]) -> None:
        """Weights that are here are only ever continued under the settings that made them."""
        if self.has_weights:
            require_same(self.path, self.settings(), settings)
        else:
            self.path.mkdir(parents=True, exist_ok=True)
            manifest = _Manifest(settings=dict(settings))
            write_text(self.path / "lesson.json", manifest.model_dump_json(indent=2))


@contextmanager
def appearing_whole(folder: Path) -> Iterator[Path]:
    """A draft to fill, which then becomes `folder`."""
    draft = folder.with_name(f".{folder.name}.part")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    yield draft
    draft.rename(folder)


def read_versioned(file: Path, kind: type[StoredT]) -> StoredT:
    try:
        content = json.loads(file.read_bytes())
        check_format(file, content["format"], FORMAT)
        return kind.model_validate(content)
    except InvalidRequestError:
        raise
    except (FileNotFoundError, ValueError, LookupError, TypeError):
        raise InvalidRequestError(
            f"{file} is missing or damaged, so this run cannot go on. Name another folder."
        ) from None


def require_same(path: Path, stored: Mapping[str, Any], wanted: Mapping[str, Any]) -> None:
    was, now = dict(_leaves(stored)), dict(_leaves(wanted))
    differences = [
        f"{name} was {was.get(name)!r} and is now {now.get(name)!r}"
        for name in was | now
        if was.get(name) != now.get(name)
    ]
    if differences:
        raise InvalidRequestError(
            f"{path} was trained with other settings: {'; '.join(differences[:5])}. "
            "Use the same ones to go on with it, or name another folder."
        )


def default_folder(kind: str, model: str, parameter_count: Callable[[], int]) -> Path:
    """`runs/KIND-MODEL`, with the model's size added if its name does not give it."""
    name = re.sub(r"[^\w.]+", "-", Path(model).resolve().name).strip("-.")
    if not _SIZE.search(name):
        millions = parameter_count() / 1e6
        name += f"-{millions / 1000:.1f}B" if millions >= 1000 else f"-{millions:.3g}M"
    return Path("runs", f"{kind}-{name}")


def _step_of(checkpoint: Path) -> int | None:
    # The trainer writes this file last.
    try:
        return int(json.loads((checkpoint / "trainer_state.json").read_bytes())["global_step"])
    except (OSError, ValueError, LookupError):
        return None


def _leaves(value: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, list) and value and isinstance(value[0], Mapping):
        value = dict(enumerate(value))
    if isinstance(value, Mapping):
        for key, part in value.items():
            yield from _leaves(part, f"{name}.{key}".lstrip("."))
    else:
        yield name, value
