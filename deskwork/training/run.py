"""`train sft` and `train grpo`: score the model, run each phase, and score it again."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

from pydantic import BaseModel

from deskwork.core.errors import InvalidRequestError
from deskwork.evaluation import Plan, Summary, compare_runs, summarise
from deskwork.evaluation.files import locked, write_text
from deskwork.evaluation.results import EpisodeResult
from deskwork.training.backend import Adapter
from deskwork.training.config import Phase
from deskwork.training.folder import FORMAT, MERGED, PhaseFolder, require_same
from deskwork.training.log import TrainingLog
from deskwork.training.runner import Runner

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
        """None unless two instances or more have a score in both."""
        try:
            change = compare_runs(before, after).overall
        except InvalidRequestError:
            return None
        if change.low is None or change.high is None:
            return None
        return cls(mean=change.difference, low=change.low, high=change.high)


class Outcome(BaseModel):
    """Of the base model, or of one phase."""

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
    runner: Runner,
    phases: Sequence[Phase],
    test_plan: Plan | None,
    *,
    resume: bool = False,
    merge: bool = True,
) -> Result:
    """Each phase goes on from the adapter of the one before."""
    with locked(runner.out), runner.stop.on_signals():
        _claim(runner, phases, resume)
        for phase in phases:
            if not PhaseFolder(runner.out / phase.method.name).finished:
                runner.backend.check(phase)
        report = _Report(runner, test_plan)
        report.add(BASE, None)
        adapter: Adapter = None
        for phase in phases:
            adapter = runner.train(phase, adapter, runner.out / phase.method.name)
            report.add(phase.method.name, adapter)
        if merge and adapter:
            runner.merge(adapter, runner.out)
        return report.write()


def score_only(runner: Runner, test_plan: Plan) -> Result:
    """Score the model, and the finished phases that the folder holds."""
    with locked(runner.out), runner.stop.on_signals():
        folders = [PhaseFolder(runner.out / name) for name in _METHODS]
        finished = [folder for folder in folders if folder.finished]
        for folder in finished:
            trained = {"model": folder.settings()["student"]["model"]}
            require_same(folder.path, trained, {"model": runner.backend.config.model})
        report = _Report(runner, test_plan)
        report.add(BASE, None)
        for folder in finished:
            report.add(folder.path.name, folder.adapter)
        return report.write()


def _claim(runner: Runner, phases: Sequence[Phase], resume: bool) -> None:
    """Refuse, before any work, a folder whose weights this run would not continue."""
    trained = [name for name in _METHODS if PhaseFolder(runner.out / name).has_weights]
    wanted = [phase.method.name for phase in phases]
    if trained and not resume:
        raise InvalidRequestError(
            f"{runner.out} holds the weights of an earlier run. Add --resume to go on with it, "
            "or name another folder with --out."
        )
    if others := [name for name in trained if name not in wanted]:
        raise InvalidRequestError(
            f"{runner.out} holds a run of {others[0]}, which this command lacks. "
            "Name another folder."
        )
    last = PhaseFolder(runner.out / wanted[-1])
    if (runner.out / MERGED).exists() and not last.finished:
        raise InvalidRequestError(
            f"{runner.out} holds another run's merged model. Name another folder. To build on that "
            "run, give its adapter or its merged model as --model."
        )
    start: Adapter = None
    for phase in phases:
        start = runner.claim(phase, start, runner.out / phase.method.name).adapter


class _Report:
    def __init__(self, runner: Runner, test_plan: Plan | None) -> None:
        self._runner = runner
        self._test_plan = test_plan
        self._outcomes: dict[str, Outcome] = {}
        self._latest: list[EpisodeResult] = []

    def add(self, name: str, adapter: Adapter) -> None:
        place = self._runner.out / name
        outcome = self._outcomes[name] = Outcome(adapter=adapter)
        if adapter is not None:
            log = TrainingLog.read(place)
            outcome.updates, outcome.held_out = len(log.updates), log.held_out
        if self._test_plan is not None:
            results = self._runner.evaluate(adapter, self._test_plan, place / self._test_plan.split)
            outcome.test = summarise(results, notes=self._test_plan.notes)
            outcome.gain = Gain.between(self._latest, results)
            self._latest = results

    def write(self) -> Result:
        merged = self._runner.out / MERGED
        result = Result(
            model=self._runner.backend.config.model,
            outcomes=self._outcomes,
            merged=merged if merged.is_dir() else None,
        )
        write_text(self._runner.out / RESULT, result.model_dump_json(indent=2))
        return result
