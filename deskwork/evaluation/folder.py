"""A run's folder: its settings, and the episodes so far. A run goes on from what it finds."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from pydantic import BaseModel, ValidationError

from deskwork.core.errors import ChangedError, InvalidRequestError
from deskwork.evaluation.files import check_format, locked, replacing, write_text
from deskwork.evaluation.results import FORMAT, EpisodeKey, EpisodeResult
from deskwork.launcher import Launcher, home_launcher

EPISODES = "episodes.jsonl"
SETTINGS = "run.json"
SUMMARY = "summary.json"
REPORT = "report.html"


class _Manifest(BaseModel):
    format: int
    settings: dict[str, Any]


class RunFolder:
    """Episodes are appended as they end. A later line for an episode replaces an earlier one."""

    def __init__(self, path: Path, file: BinaryIO) -> None:
        self.path = path
        self._file = file
        self._offsets: dict[EpisodeKey, int] = {}
        self.results: dict[EpisodeKey, EpisodeResult] = {}
        """Without their texts, which `read` fetches."""
        end = 0
        for offset, line, result in _lines(path / EPISODES):
            self._note(result, offset)
            end = offset + len(line)
        file.truncate(end)
        file.seek(max(0, end - 1))
        if file.read(1) not in (b"\n", b""):
            file.write(b"\n")

    def pending(
        self, planned: Sequence[EpisodeResult], launcher: Launcher | None = None
    ) -> list[EpisodeResult]:
        """Those that have no score yet, and those whose stored replies must be scored again.

        One mean never mixes two versions of a task's scores or instances.
        """
        current = {each.label: each for each in planned}
        due = {each.key: each for each in planned}
        for stored in self._scored():
            fresh = due.pop(stored.key, None)
            if (now := current.get(stored.label)) and self._rescored(stored, now, launcher):
                fresh = fresh or now.model_copy(
                    update={"seed": stored.seed, "repeat": stored.repeat}
                )
                kept = ("steps", "tokens", "native_tools")
                whole = dict(self.read(stored.key))
                due[stored.key] = fresh.model_copy(update={name: whole[name] for name in kept})
        return list(due.values())

    def keep(self, result: EpisodeResult) -> None:
        offset = self._file.seek(0, 2)
        # ASCII, so that no character of a reply can pass for the end of a line.
        self._file.write(json.dumps(result.model_dump(mode="json")).encode() + b"\n")
        self._file.flush()
        self._note(result, offset)

    def read(self, key: EpisodeKey) -> EpisodeResult:
        return EpisodeResult.model_validate(json.loads(self._line(key)))

    def tidy(self, planned: Sequence[EpisodeResult]) -> None:
        """Leave a line an episode, in an order that does not depend on which ended first."""
        known = {each.key for each in planned}
        order = [key for key in self.results if key not in known] + [each.key for each in planned]
        self.results = {key: self.results[key] for key in order if key in self.results}
        with replacing(self.path / EPISODES) as tidied:
            tidied.writelines(map(self._line, self.results))
            self._file.close()

    def _rescored(
        self, stored: EpisodeResult, now: EpisodeResult, launcher: Launcher | None
    ) -> bool:
        if (stored.family_version, stored.data_version) == (now.family_version, now.data_version):
            return False
        try:
            return "scores" in stored.changes_in(
                (launcher or home_launcher()).setup(stored.reset_keys)
            )
        except (ChangedError, InvalidRequestError) as error:
            raise ChangedError(
                f"The task {stored.task_id} has changed since the episodes in {self.path} were "
                f"played. {error} Leave that task out, or name another folder."
            ) from None

    def _scored(self) -> Iterator[EpisodeResult]:
        return (result for result in self.results.values() if result.status == "ok")

    def _line(self, key: EpisodeKey) -> bytes:
        self._file.seek(self._offsets[key])
        return self._file.readline()

    def _note(self, result: EpisodeResult, offset: int) -> None:
        self._offsets[result.key] = offset
        self.results[result.key] = result.brief()


@contextmanager
def open_run(path: Path, settings: Mapping[str, Any]) -> Iterator[RunFolder]:
    """`settings` are all that decides a score. Scored episodes are resumed only under the same."""
    with locked(path):
        stored = _stored_settings(path)
        with (path / EPISODES).open("a+b") as file:
            folder = RunFolder(path, file)
            if any(result.status == "ok" for result in folder.results.values()):
                _check_same(path, stored, settings)
            elif stored != settings:
                # Only failures, such as those of a mistyped model: nothing is lost with them.
                file.truncate(0)
                folder.results.clear()
            manifest = _Manifest(format=FORMAT, settings=dict(settings))
            write_text(path / SETTINGS, manifest.model_dump_json(indent=2))
            yield folder


def read_episodes(path: Path) -> Iterator[EpisodeResult]:
    """Stream the episodes of a run, given its folder or its `episodes.jsonl`."""
    file = path / EPISODES if path.is_dir() else path
    if not file.is_file():
        raise InvalidRequestError(f"There is no evaluation run at {path}.")
    latest = {result.key: offset for offset, _, result in _lines(file)}
    return (result for offset, _, result in _lines(file) if latest.get(result.key) == offset)


def _lines(file: Path) -> Iterator[tuple[int, bytes, EpisodeResult]]:
    offset = 0
    with file.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            try:
                if line.strip():
                    content = json.loads(line)
                    check_format(file, content["format"], FORMAT)
                    yield offset, line, EpisodeResult.model_validate(content)
            except InvalidRequestError:
                raise
            except (ValueError, LookupError, TypeError):
                if not line.endswith(b"\n") and line.startswith(b"{"):
                    return  # A run was killed in the middle of this line.
                raise InvalidRequestError(
                    f"Line {number} of {file} is not an episode. Mend or remove it."
                ) from None
            offset += len(line)


def _stored_settings(path: Path) -> dict[str, Any]:
    file = path / SETTINGS
    if not file.exists():
        if taken := [name for name in (EPISODES, SUMMARY, REPORT) if _holds_data(path / name)]:
            raise InvalidRequestError(
                f"{path} holds {taken[0]} but no {SETTINGS}, so it is no run. Name another folder."
            )
        return {}
    try:
        manifest = _Manifest.model_validate_json(file.read_bytes())
    except ValidationError:
        raise InvalidRequestError(f"{file} does not hold a run's settings.") from None
    check_format(file, manifest.format, FORMAT)
    return manifest.settings


def _holds_data(file: Path) -> bool:
    return file.exists() and file.stat().st_size > 0


def _check_same(path: Path, stored: Mapping[str, Any], wanted: Mapping[str, Any]) -> None:
    differences = [
        f"{name} was {stored.get(name)!r} and is now {wanted.get(name)!r}"
        for name in {**stored, **wanted}
        if stored.get(name) != wanted.get(name)
    ]
    if differences:
        raise InvalidRequestError(
            f"{path} holds a run with other settings: {'; '.join(differences)}. "
            "Use the same ones to go on with it, or name another folder."
        )
