"""The evaluation runs under the home, read as the journal is. Training's rollouts are such runs."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Self

from deskwork.core.errors import NotFoundError
from deskwork.core.names import quote
from deskwork.core.score import FLOOR
from deskwork.evaluation.folder import EPISODES, SETTINGS, read_episodes
from deskwork.evaluation.results import EpisodeResult
from deskwork.store import EpisodeFilter, EpisodeRecord
from deskwork.store.listing import Order
from deskwork.store.records import EpisodeSummary, StepRecord


class RunRow(EpisodeSummary):
    """A run's episodes are numbered from 1, in the order of its file."""

    success: bool | None
    """None for one that failed, and so has no score."""


def run_names(home: Path) -> list[str]:
    folders = (file.parent for file in home.rglob(SETTINGS))
    return sorted(f.relative_to(home).as_posix() for f in folders if (f / EPISODES).is_file())


@dataclass(frozen=True)
class Run:
    """It holds the file's time and size, so a run that has gone on is read afresh."""

    folder: Path
    at: float
    size: int

    @classmethod
    def named(cls, home: Path, name: str) -> Self:
        if name not in run_names(home):
            raise NotFoundError(f"The home holds no run {quote(name)}.")
        file = (home / name / EPISODES).stat()
        return cls(home / name, file.st_mtime, file.st_size)

    def count(self, wanted: EpisodeFilter) -> int:
        return sum(_matches(row, wanted) for row in _rows(self))

    def browse(
        self, wanted: EpisodeFilter, limit: int, *, order: Order, descending: bool, offset: int
    ) -> list[RunRow]:
        rows = [row for row in _rows(self) if _matches(row, wanted)]
        rows.sort(key=lambda row: (getattr(row, order), row.number), reverse=descending)
        return rows[offset : offset + limit]

    def read(self, number: int) -> EpisodeRecord:
        if not 0 < number <= len(_rows(self)):
            raise NotFoundError(f"This run has no episode {number}.")
        return _record(self, number)


@lru_cache(maxsize=8)
def _rows(run: Run) -> list[RunRow]:
    return [
        RunRow(
            **result.model_dump(include={"task_id", "seed", "split", "level", "data", "success"}),
            number=number,
            at=run.at,
            source=_source(result),
            steps=len(result.steps),
            score=result.score or 0,
            done=result.score is not None,
            assisted=False,
            reviewed_total=None,
        )
        for number, result in enumerate(read_episodes(run.folder), 1)
    ]


def _source(result: EpisodeResult) -> str:
    return "evaluation" if result.update is None else f"update {result.update}"


def _matches(row: RunRow, wanted: EpisodeFilter) -> bool:
    low, high = wanted.min_score, wanted.max_score
    equal = ("task_id", "level", "source", "done", "assisted")
    return (
        all(getattr(wanted, name) in (None, getattr(row, name)) for name in equal)
        and (wanted.families is None or row.task_id.partition("/")[0] in wanted.families)
        and wanted.ended_solved in (None, row.success)
        and not wanted.reviewed
        and (low is None or (row.done and row.score >= low))
        and (high is None or (row.done and row.score <= high))
    )


@lru_cache(maxsize=8)
def _record(run: Run, number: int) -> EpisodeRecord:
    result = next(islice(read_episodes(run.folder), number - 1, None))
    return EpisodeRecord(
        **result.model_dump(include={"task_id", "seed", "split", "level", "data", "data_version"}),
        number=number,
        episode_id=f"{result.label}, seed {result.seed}, repeat {result.repeat}",
        session_id=None,
        source=_source(result),
        family=result.family,
        family_version=result.family_version or 0,
        reward_mode="progress",
        steps=_steps(result, run.at),
    )


def _steps(result: EpisodeResult, at: float) -> list[StepRecord]:
    """A run keeps the layers of the last step alone."""
    texts = chain((turn["content"] or "" for turn in result.turns[::2]), repeat(""))
    moves = [(None, FLOOR, None), *((s.input, s.score, s.error) for s in result.steps)]
    steps = [
        StepRecord(
            position=position,
            at=at,
            request_id=None,
            input=sent,
            text=next(texts),
            error=error,
            score=score,
            layers=[],
            reward=score,
            done=False,
        )
        for position, (sent, score, error) in enumerate(moves)
    ]
    steps[-1].layers, steps[-1].done = result.layers, result.score is not None
    if result.failure:
        steps[-1].error = f"The episode failed here, and has no score. {result.failure.message}"
    return steps
