"""Following a curriculum: train, meet the gate, try again or move on."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from deskwork.core import Split
from deskwork.core.errors import DeskworkError
from deskwork.evaluation import Plan, Summary, summarise
from deskwork.evaluation.files import locked
from deskwork.packs.progress import note
from deskwork.training.config import DataSource, Phase
from deskwork.training.curriculum.heartbeat import beating, heartbeat_line
from deskwork.training.curriculum.plan import Curriculum, Unit
from deskwork.training.curriculum.state import Attempt, CurriculumState
from deskwork.training.folder import require_same
from deskwork.training.runner import Runner
from deskwork.training.stopping import OutOfTimeError

HEARTBEAT = "heartbeat.log"


class GateError(DeskworkError):
    """Every attempt at a stage missed its gate."""

    code = "gate_missed"


def follow(
    curriculum: Curriculum,
    runner: Runner,
    data: str | None = None,
    start_stage: int | None = None,
    merge: bool = True,
) -> CurriculumState:
    """Run the curriculum in the runner's folder, or go on with the one that is there."""
    curriculum.check_start(start_stage or 0)
    units = list(curriculum.units(data, runner.env_url))
    settings = {"student": runner.backend.config.model_dump(mode="json"), "data": data}
    with locked(runner.out), runner.stop.on_signals():
        state = CurriculumState.open(runner.out, settings, start_stage)
        curriculum.check_start(state.first_stage)
        _Course(curriculum, runner, data, state).take(units, merge)
    return state


class _Course:
    def __init__(
        self, curriculum: Curriculum, runner: Runner, data: str | None, state: CurriculumState
    ) -> None:
        self._curriculum = curriculum
        self._runner = runner
        self._data = data
        self._state = state
        self._doing = "starting"
        self._running: tuple[int, float] | None = None
        """The stage under way, and when it would have begun had it never been interrupted."""
        self._saving = threading.Lock()

    def take(self, units: Sequence[Unit], merge: bool) -> None:
        state = self._state
        for unit in units:
            if unit.number >= state.first_stage and unit.name not in state.attempts:
                # A mistake in the last stage should not wait a day to show.
                for phase in self._phases(unit, 0):
                    self._runner.backend.check(phase.in_miniature())
        with beating(self._curriculum.heartbeat_minutes * 60, self._beat):
            adapter = None
            for unit in units:
                if unit.number >= state.first_stage:
                    adapter = self._pass(unit, adapter).adapter
                elif tried := state.attempts.get(unit.name):
                    adapter = (_passing(unit, tried) or _best(tried)).adapter
            assert adapter is not None, "the last stage is never skipped"
            if episodes := self._curriculum.test_episodes:
                self._doing = "test"
                state.test = self._evaluate(adapter, units, episodes, "test")
            if merge:
                self._doing = "merging"
                trained = self._runner.out / adapter
                merged = self._runner.merge(trained, trained.parent)
                state.merged = merged.relative_to(self._runner.out).as_posix()
        self._save()

    def _pass(self, unit: Unit, start: str | None) -> Attempt:
        tried = self._state.attempts.get(unit.name, [])
        if tried:
            was = tried[0].model_dump(include={"tasks", "level", "start"})
            now = {"tasks": list(unit.tasks), "level": unit.stage.gate_level, "start": start}
            require_same(self._runner.out / unit.name, was, now)
        while (passed := _passing(unit, tried)) is None:
            if len(tried) > self._curriculum.retry.times:
                raise self._failure(unit, tried)
            with self._on_the_clock(unit.number):
                self._attempt(unit, len(tried), _best(tried).adapter if tried else start)
            tried = self._state.attempts[unit.name]
        return passed

    def _attempt(self, unit: Unit, retries: int, start: str | None) -> None:
        runner, name = self._runner, f"{unit.name}/attempt-{retries + 1}"
        phases = self._phases(unit, retries)
        weights = runner.out / start if start else None
        for phase in phases:
            self._doing = f"{name}/{phase.method.name}"
            weights = runner.train(phase, weights, runner.out / self._doing)
        adapter, self._doing = f"{self._doing}/adapter", f"{name}, gate"
        summary = self._evaluate(adapter, [unit], self._curriculum.gate_episodes, "validation")
        attempt = Attempt(
            tasks=list(unit.tasks),
            level=unit.stage.gate_level,
            start=start,
            adapter=adapter,
            validation=summary,
        )
        with self._saving:
            self._state.attempts.setdefault(unit.name, []).append(attempt)
            self._state.next_seed = phases[-1].next_seed
            self._state.test = self._state.merged = None
        missed = "; ".join(unit.stage.gate.shortfalls(summary))
        note(f"{name} missed: {missed}." if missed else f"{name} passed with {attempt.mean:.3f}.")

    def _phases(self, unit: Unit, retries: int) -> list[Phase]:
        source = DataSource(
            seed=self._state.next_seed, data=self._data, env_url=self._runner.env_url
        )
        return list(self._curriculum.phases(unit, retries, source))

    def _evaluate(self, adapter: str, units: Sequence[Unit], count: int, split: Split) -> Summary:
        runner = self._runner
        shared: dict[str, Any] = {"data": self._data, "on_server": bool(runner.env_url)}
        plan = Plan.joined(
            [
                Plan.of(",".join(u.tasks), count, split=split, level=u.stage.gate_level, **shared)
                for u in units
            ]
        )
        results = runner.evaluate(runner.out / adapter, plan, (runner.out / adapter).parent / split)
        summary = summarise(results, notes=plan.notes)
        for line in summary.notes:
            note(line)
        if summary.failed:
            raise DeskworkError(
                f"{summary.failed} {split} episodes failed, so there is no verdict and no attempt "
                f"is used up. Run again to retry them. {next(iter(summary.failures))}"
            )
        return summary

    @contextmanager
    def _on_the_clock(self, stage: int) -> Iterator[None]:
        stop, hours = self._runner.stop, self._curriculum.stage_hours
        began = stop.clock() - self._state.seconds.get(stage, 0)
        self._running, stop.deadline = (stage, began), began + hours * 3600
        try:
            yield
        except OutOfTimeError:
            raise OutOfTimeError(
                f"Stage {stage} has used its {hours:g} hours, at {self._doing}. Its work is saved: "
                "run again with a higher --stage-hours to go on."
            ) from None
        finally:
            self._save()
            self._running = stop.deadline = None

    def _failure(self, unit: Unit, tried: Sequence[Attempt]) -> GateError:
        reasons = (
            f"Attempt {number}: {'; '.join(unit.stage.gate.shortfalls(attempt.validation))}."
            for number, attempt in enumerate(tried, 1)
        )
        return GateError(
            f"{unit.name} missed its gate. {' '.join(reasons)} The best weights are in "
            f"{self._runner.out / _best(tried).adapter}. Run again with more --retries, or with "
            "--start-stage to move on from them."
        )

    def _beat(self) -> None:
        note(line := heartbeat_line(self._doing, self._runner.backend.gpu_bytes()))
        with (self._runner.out / HEARTBEAT).open("a") as log:
            log.write(f"{line}\n")
        self._save()

    def _save(self) -> None:
        with self._saving:
            if running := self._running:
                stage, began = running
                self._state.seconds[stage] = round(self._runner.stop.clock() - began, 3)
            self._state.write(self._runner.out)


def _passing(unit: Unit, tried: Sequence[Attempt]) -> Attempt | None:
    gate = unit.stage.gate
    return next((each for each in reversed(tried) if not gate.shortfalls(each.validation)), None)


def _best(tried: Sequence[Attempt]) -> Attempt:
    """The latest of equals, which has had the most training."""
    return max(reversed(tried), key=lambda attempt: attempt.mean)
