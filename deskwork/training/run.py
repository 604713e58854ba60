"""`train sft` and `train grpo`: score the student, give each lesson, and score it again."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

from pydantic import BaseModel

from deskwork.audit import Estimate
from deskwork.core.errors import InvalidRequestError
from deskwork.evaluation import Plan, Summary, summarise
from deskwork.evaluation.files import locked, write_text
from deskwork.evaluation.results import EpisodeResult
from deskwork.training.backend import Adapter
from deskwork.training.classroom import Classroom
from deskwork.training.folder import FORMAT, MERGED, LessonFolder, require_same
from deskwork.training.history import History
from deskwork.training.lesson import Lesson

BASE = "base"
RESULT = "result.json"

_METHODS = ("sft", "grpo")


class Gain(BaseModel):
    """The mean change in score on the same instances, with its 95% interval."""

    mean: float
    low: float
    high: float

    @classmethod
    def between(
        cls, before: Sequence[EpisodeResult], after: Sequence[EpisodeResult]
    ) -> Self | None:
        earlier = {result.key: result.score for result in before if result.score is not None}
        changes = [
            result.score - earlier[result.key]
            for result in after
            if result.score is not None and result.key in earlier
        ]
        if len(changes) < 2:
            return None
        estimate = Estimate.of(changes)
        return cls(mean=estimate.mean, low=estimate.low, high=estimate.high)


class Outcome(BaseModel):
    """Of the base model, or of one lesson."""

    adapter: Path | None = None
    updates: int = 0
    held_out: dict[str, float] = {}
    test: Summary | None = None
    gain: Gain | None = None
    """Over the outcome before this one."""


class Result(BaseModel):
    """`result.json`."""

    format: int = FORMAT
    model: str
    outcomes: dict[str, Outcome] = {}
    merged: Path | None = None


def train(
    room: Classroom,
    lessons: Sequence[Lesson],
    exam: Plan | None,
    *,
    resume: bool = False,
    merge: bool = True,
) -> Result:
    """Each lesson goes on from the adapter of the one before."""
    with locked(room.out), room.stop.on_signals():
        _claim(room, lessons, resume)
        for lesson in lessons:
            if not LessonFolder(room.out / lesson.method.name).finished:
                room.backend.check(lesson)
        report = _Report(room, exam)
        report.add(BASE, None)
        adapter: Adapter = None
        for lesson in lessons:
            adapter = room.teach(lesson, adapter, room.out / lesson.method.name)
            report.add(lesson.method.name, adapter)
        if merge and adapter:
            room.merge(adapter, room.out)
        return report.write()


def score_only(room: Classroom, exam: Plan) -> Result:
    """Score the student, and the finished lessons that the folder holds."""
    with locked(room.out), room.stop.on_signals():
        folders = [LessonFolder(room.out / name) for name in _METHODS]
        finished = [folder for folder in folders if folder.finished]
        for folder in finished:
            trained = {"model": folder.settings()["student"]["model"]}
            require_same(folder.path, trained, {"model": room.backend.student.model})
        report = _Report(room, exam)
        report.add(BASE, None)
        for folder in finished:
            report.add(folder.path.name, folder.adapter)
        return report.write()


def _claim(room: Classroom, lessons: Sequence[Lesson], resume: bool) -> None:
    """Refuse, before any work, a folder whose weights this run would not continue."""
    taught = [name for name in _METHODS if LessonFolder(room.out / name).has_weights]
    wanted = [lesson.method.name for lesson in lessons]
    if taught and not resume:
        raise InvalidRequestError(
            f"{room.out} holds the weights of an earlier run. Add --resume to go on with it, "
            "or name another folder with --out."
        )
    if others := [name for name in taught if name not in wanted]:
        raise InvalidRequestError(
            f"{room.out} holds a run of {others[0]}, which this command lacks. Name another folder."
        )
    last = LessonFolder(room.out / wanted[-1])
    if (room.out / MERGED).exists() and not last.finished:
        raise InvalidRequestError(
            f"{room.out} holds another run's merged model. Name another folder. To build on that "
            "run, give its adapter or its merged model as --model."
        )
    start: Adapter = None
    for lesson in lessons:
        start = room.claim(lesson, start, room.out / lesson.method.name).adapter


class _Report:
    def __init__(self, room: Classroom, exam: Plan | None) -> None:
        self._room = room
        self._exam = exam
        self._outcomes: dict[str, Outcome] = {}
        self._latest: list[EpisodeResult] = []

    def add(self, name: str, adapter: Adapter) -> None:
        place = self._room.out / name
        outcome = self._outcomes[name] = Outcome(adapter=adapter)
        if adapter is not None:
            history = History.read(place)
            outcome.updates, outcome.held_out = len(history.updates), history.held_out
        if self._exam is not None:
            results = self._room.examine(adapter, self._exam, place / self._exam.split)
            outcome.test = summarise(results, notes=self._exam.notes)
            outcome.gain = Gain.between(self._latest, results)
            self._latest = results

    def write(self) -> Result:
        merged = self._room.out / MERGED
        result = Result(
            model=self._room.backend.student.model,
            outcomes=self._outcomes,
            merged=merged if merged.is_dir() else None,
        )
        write_text(self._room.out / RESULT, result.model_dump_json(indent=2))
        return result
