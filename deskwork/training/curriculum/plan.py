"""A curriculum's YAML plan, and the phases that it stands for."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, PositiveInt, model_validator

from deskwork.core.errors import InvalidRequestError
from deskwork.evaluation import Plan, Summary
from deskwork.evaluation.files import check_format
from deskwork.packs import FileReaders
from deskwork.training.config import (
    LIVE_SAMPLES,
    DataSource,
    Grpo,
    Level,
    Options,
    Phase,
    Positive,
    Sft,
    scoring_level,
)
from deskwork.training.folder import FORMAT
from deskwork.training.rows import training_tasks

SHIPPED = "legal"

_Share = Annotated[float, Field(gt=0, lt=1)]


class Gate(Options):
    mean: _Share | None = None
    each_task: _Share | None = None
    spread: _Share | None = None
    """The standard deviation of the tasks' means must stay under this."""

    @model_validator(mode="after")
    def _asks_for_a_score(self) -> Self:
        if self.mean is None and self.each_task is None:
            raise ValueError("should set mean or each_task")
        return self

    def shortfalls(self, summary: Summary) -> list[str]:
        return summary.shortfalls(self.mean, self.each_task, self.spread)

    def __str__(self) -> str:
        signs = {"mean": "mean >=", "each_task": "each task >=", "spread": "spread <"}
        return ", ".join(f"{signs[name]} {limit:g}" for name, limit in self if limit is not None)


class Retry(Options):
    """Each further attempt multiplies the last one's settings by the factors."""

    times: int = Field(2, ge=0)
    learning_rate_factor: Positive = 0.5
    samples_factor: Positive = 1.5


class Stage(Options):
    name: str = ""
    tasks: list[str | int] = Field(min_length=1)
    level: Level = None
    eval_level: Level = None
    """Of the gate and the test."""
    in_turn: bool = False
    """Train and gate one task at a time, each building on the last."""
    gate: Gate
    sft: Sft | None = None
    grpo: Grpo | None = None

    @model_validator(mode="after")
    def _trains(self) -> Self:
        if not self.methods:
            raise ValueError("should set sft or grpo")
        return self

    @property
    def gate_level(self) -> str | None:
        return scoring_level(self.level, self.eval_level)

    @property
    def methods(self) -> list[Sft | Grpo]:
        return [method for method in (self.sft, self.grpo) if method is not None]


@dataclass(frozen=True)
class Unit:
    """What one gate covers: a stage, or one task of a stage that takes them in turn."""

    number: int
    stage: Stage
    name: str
    tasks: tuple[str, ...]


class Curriculum(Options):
    format: int = FORMAT
    name: str = Field(pattern=r"^[\w.-]+$")
    gate_episodes: PositiveInt = 100
    test_episodes: int = Field(100, ge=0)
    stage_hours: Positive = 6
    heartbeat_minutes: Positive = 10
    retry: Retry = Retry()
    stages: list[Stage] = Field(min_length=1)

    @classmethod
    def load(cls, source: str = SHIPPED) -> Self:
        path = Path(__file__).with_name(f"{SHIPPED}.yaml") if source == SHIPPED else Path(source)
        try:
            content = FileReaders().document(path)
        except InvalidRequestError as error:
            raise InvalidRequestError(f"Cannot read the plan: {error}") from None
        if not isinstance(content, dict):
            raise InvalidRequestError(f"The plan {source} should be a mapping with stages in it.")
        if isinstance(found := content.get("format"), int):
            check_format(path, found, FORMAT)
        try:
            return cls.read({"name": re.sub(r"[^\w.-]", "-", path.stem), **content})
        except InvalidRequestError as error:
            raise InvalidRequestError(f"In the plan {source}: {error}") from None

    def with_limits(self, retries: int | None, stage_hours: float | None) -> Self:
        """None keeps the plan's own."""
        retry = self.retry if retries is None else {**dict(self.retry), "times": retries}
        hours = self.stage_hours if stage_hours is None else stage_hours
        return self.read({**dict(self), "retry": retry, "stage_hours": hours})

    def units(self, data: str | None = None, env_url: str | None = None) -> Iterator[Unit]:
        for number, stage in enumerate(self.stages):
            if stage.grpo:
                stage.grpo.groups_an_update()
            named = tuple(map(str, stage.tasks))
            source = DataSource(tasks=named, level=stage.level, data=data, env_url=env_url)
            tasks = training_tasks(source)
            # A gate at a level that a task lacks should not wait for the training to show.
            Plan.of(",".join(tasks), 1, data=data, on_server=bool(env_url), level=stage.gate_level)
            if not stage.in_turn:
                yield Unit(number, stage, f"stage-{number}", tasks)
                continue
            for task in tasks:
                yield Unit(number, stage, re.sub(r"\W", "-", f"stage-{number}-{task}"), (task,))

    def phases(self, unit: Unit, retries: int, source: DataSource) -> Iterator[Phase]:
        """Of the attempt that follows `retries` failed ones. No two share a seed."""
        for method in unit.stage.methods:
            samples = (method.max_samples or LIVE_SAMPLES) * self.retry.samples_factor**retries
            rate = method.learning_rate * self.retry.learning_rate_factor**retries
            adjusted = {"max_samples": ceil(samples), "learning_rate": rate}
            phase = Phase(
                method=method.model_copy(update=adjusted),
                source=source.model_copy(update={"tasks": unit.tasks, "level": unit.stage.level}),
            )
            yield phase
            source = source.model_copy(update={"seed": phase.next_seed})

    def check_start(self, stage: int) -> None:
        if not 0 <= stage < len(self.stages):
            raise InvalidRequestError(
                f"There is no stage {stage}. The plan has stages 0 to {len(self.stages) - 1}."
            )
