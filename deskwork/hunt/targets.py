"""What is hunted: a family in this process, or a server. Both are played by the rollout loop."""

import copy
import json
from collections.abc import Callable, Coroutine, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Any, Protocol, TypeVar

from anyio.from_thread import BlockingPortal

from deskwork.core import (
    Catalog,
    Data,
    Episode,
    Family,
    RawAction,
    ResetKeys,
    Setup,
    StepResult,
    Task,
)
from deskwork.core.errors import InvalidRequestError, UnknownTaskError
from deskwork.core.levels import DEFAULT_LEVEL
from deskwork.core.names import unknown_name
from deskwork.core.score import CEILING
from deskwork.hunt.observations import Observed
from deskwork.judging import start
from deskwork.rollouts import Env
from deskwork.rollouts.any_server import AnyServer, Counting, ListedTask, ServerResult
from deskwork.rollouts.any_server.openapi import as_dict, inlined
from deskwork.rollouts.any_server.server import TASK_KEYS, counting_of
from deskwork.rollouts.loop import run_now

T = TypeVar("T")
Keys = dict[str, Any]

MOST_TASKS = 24
_BOOKKEEPING = {"family", "task_id", "episode_id", "seed", "split", "last_action"}


class Target(Protocol):
    name: str
    env: Env
    has_reference: bool
    reward_range: tuple[float, float] | None
    remarks: list[str]

    def tasks(self) -> list[Keys]:
        """The reset keys of each task, for a hunt that is given none."""

    def schema(self, keys: Keys) -> dict[str, Any]: ...

    def counting(self, keys: Keys) -> Counting | None:
        """How the target says that its rewards are counted."""

    def run(self, work: Coroutine[Any, Any, T]) -> T: ...

    def observed(self, result: StepResult) -> Observed: ...

    def reference(self) -> dict[str, Any]:
        """The next action of the target's own solution."""

    async def state(self) -> dict[str, Any]: ...


class _FamilyEnv:
    """It never waits, so it needs no event loop. An episode is copied, not generated again."""

    episode: Episode

    def __init__(self, setup: Callable[[Keys], Setup]) -> None:
        self._start = lru_cache(maxsize=48)(lambda keys: start(setup(json.loads(keys))))

    async def reset(self, task_id: int | str | None = None, **keys: Any) -> StepResult:
        self.episode = copy.copy(self._start(json.dumps({"task_id": task_id, **keys})))
        return self.episode.result

    async def step(self, action: RawAction) -> StepResult:
        return self.episode.step(action)

    async def close(self) -> None:
        pass


class FamilyTarget:
    reward_range: tuple[float, float] | None = (0, CEILING)

    def __init__(
        self, family: Family[Any, Any], data: Data | None, tasks: Sequence[Task] | None = None
    ) -> None:
        self._family, self._data = family, data
        self._tasks = one_of_each_type(family, data) if tasks is None else list(tasks)
        self._env = _FamilyEnv(self._setup)
        self.env: Env = self._env
        self.name, self.has_reference = family.name, family.has_reference
        self.remarks: list[str] = []

    def tasks(self) -> list[Keys]:
        return [at_level({"task_id": task.id}, task.level) for task in self._tasks]

    def schema(self, keys: Keys) -> dict[str, Any]:
        return as_dict(inlined(self._family.action_schema, self._family.action_schema))

    def counting(self, keys: Keys) -> Counting | None:
        return counting_of(keys.get("reward_mode", "progress"))

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        return run_now(work)

    def observed(self, result: StepResult) -> Observed:
        seen = result.observation
        read = partial(seen.model_dump, mode="json", exclude=_BOOKKEEPING)
        return Observed(read, result.reward, result.done, seen.error)

    def reference(self) -> dict[str, Any]:
        return self._env.episode.reference_action().as_json()

    async def state(self) -> dict[str, Any]:
        return {}

    def _setup(self, given: Keys) -> Setup:
        keys = ResetKeys.read(given)
        if keys.data is not None:
            raise InvalidRequestError("Name a family's data pack with --data, not in --reset.")
        task = self._tasks[0] if given["task_id"] is None else self._task(keys.task_id)
        task, mode = (
            Catalog([self._family]).at_level(task, keys.level),
            keys.reward_mode or "progress",
        )
        return Setup(self._family, task, keys.seed or 0, keys.split, self._data, mode)

    def _task(self, task_id: str) -> Task:
        family, name = self._family, task_id.removeprefix(f"{self._family.name}/")
        known = [task for task in self._tasks if task.level == DEFAULT_LEVEL]
        known += family.tasks_in(self._data) if self._data else ()
        if task := next((t for t in known if t.name == name), None) or family.find_task(name):
            return task
        raise UnknownTaskError(unknown_name("task", task_id, [t.id for t in family.tasks]))


def at_level(keys: Keys, level: int) -> Keys:
    return keys if level == DEFAULT_LEVEL else {**keys, "level": level}


def one_of_each_type(family: Family[Any, Any], data: Data | None) -> list[Task]:
    """A generated task where the type has one, since a fixed one is a single instance."""
    listed = family.tasks_in(data) if data else [*family.generated_tasks(), *family.tasks]
    chosen: dict[str, Task] = {}
    for task in sorted(listed, key=lambda task: task.fixed):
        if not task.structure_only:
            chosen.setdefault(task.type, task)
    return list(chosen.values())


@dataclass
class ServerTarget:
    server: AnyServer
    portal: BlockingPortal
    has_reference: bool = False
    remarks: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._env = self.server.env(max_steps=10**6)
        self.env: Env = self._env
        self.name, self.reward_range = self.server.address.name, self.server.reward_range

    def tasks(self) -> list[Keys]:
        listed = [task for task in self.server.tasks if not task.entry.get("structure_only")]
        if not listed:
            self.remarks.append("The server lists no tasks. Name others with --reset.")
            return [{}]
        if self.server.metadata.get("name") == "deskwork":
            listed = list({str(task.entry.get("task_type")): task for task in listed}.values())
        if len(listed) > MOST_TASKS:
            self.remarks.append(f"Only the first {MOST_TASKS} of {len(listed)} tasks were hunted.")
        key = listed[0].key or self._task_key(listed)
        return [{key: task.name} for task in listed[:MOST_TASKS]]

    def schema(self, keys: Keys) -> dict[str, Any]:
        """A task's own, where the list of tasks gives one."""
        wanted = [str(keys[key]) for key in TASK_KEYS if key in keys]
        for task in self.server.tasks:
            own = as_dict(task.entry.get("action_schema"))
            listed = (str(task.name), str(task.name).partition("/")[2])
            if any(name in listed for name in wanted) and own.keys() & {"properties", "oneOf"}:
                in_use = self.server.action_schema
                if "properties" not in in_use or self.server.metadata.get("name") == "deskwork":
                    return as_dict(inlined(own, own))
        return self.server.action_schema

    def counting(self, keys: Keys) -> Counting | None:
        declared = self.server.counting
        return declared and (counting_of(keys.get("reward_mode")) or declared)

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        result: T = self.portal.call(lambda: work)
        return result

    def observed(self, result: StepResult) -> Observed:
        assert isinstance(result, ServerResult)
        shown: Mapping[str, Any] = result.shown
        return Observed(lambda: dict(shown), result.paid, result.done, result.observation.error)

    def reference(self) -> dict[str, Any]:
        raise InvalidRequestError("A server shows no reference solution.")

    async def state(self) -> dict[str, Any]:
        return await self._env.state()

    def _task_key(self, listed: Sequence[ListedTask]) -> str:
        """OpenEnv's server drops an unknown reset key in silence, so each is tried."""
        merits: dict[str, int] = {}
        for key in (*TASK_KEYS, "name", "id"):
            with suppress(InvalidRequestError):
                names = [listed[0].name, listed[0].name, listed[-1].name, listed[-1].name]
                seen = [self._opening({key: name}) for name in names]
                shown = all(
                    str(n) in observed.text for n, observed in zip(names, seen, strict=True)
                )
                first, again, last, _ = (observed.instance for observed in seen)
                merits[key] = shown + 2 * (first == again != last)
        return max(merits, key=merits.__getitem__, default=TASK_KEYS[0])

    def _opening(self, keys: Keys) -> Observed:
        with suppress(InvalidRequestError):
            return self.observed(self.run(self.env.reset(**keys, seed=0)))
        return self.observed(self.run(self.env.reset(**keys)))
