"""What a visitor can choose to play."""

import secrets
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

from deskwork.console.callers import Caller
from deskwork.core import Family, Task
from deskwork.core.errors import InvalidRequestError
from deskwork.core.levels import DEFAULT_LEVEL, LEVELS
from deskwork.server import Desk


@dataclass(frozen=True)
class Choice:
    """Each drop-down's options. One whose kept value is no longer among them falls to its first."""

    packs: Sequence[str]
    tasks: Sequence[Task]
    by_type: Sequence[Task]
    """One generated task of each type that `tasks` lacks."""
    levels: Sequence[int]
    keys: dict[str, Any]
    """For a reset."""

    @classmethod
    def of(cls, desk: Desk, caller: Caller) -> Self:
        family = chosen_family(desk, caller)
        packs = _packs(desk, family)
        data = caller.text("data") if caller.text("data") in packs else None
        tasks = (data and desk.launcher.tasks(data)) or family.tasks
        by_type = () if data else _unlisted(family)
        task = next((t for t in (*tasks, *by_type) if t.id == caller.text("task")), tasks[0])
        task_id, levels, seed = task.id, task.levels, caller.text("seed") or None
        if typed := caller.text("typed"):
            task_id = typed if "/" in typed else f"{family.name}/{typed}"
            levels = LEVELS
            with suppress(InvalidRequestError):
                levels = desk.catalog.task(task_id).levels
        elif task in by_type and seed is None:
            seed = str(secrets.randbits(31))
        level = next(n for n in (caller.whole("level"), DEFAULT_LEVEL, *levels) if n in levels)
        # The chart and its success line are about the score so far.
        keys = {"task_id": task_id, "seed": seed, "data": data, "reward_mode": "progress"}
        return cls(packs, tasks, by_type, levels, keys | {"level": level})


def chosen_family(desk: Desk, caller: Caller) -> Family[Any, Any]:
    name = caller.text("family")
    return desk.catalog.family(name) if name in desk.catalog else next(iter(desk.catalog))


@lru_cache(maxsize=32)
def generated_by_type(family: Family[Any, Any]) -> dict[str, Task]:
    first: dict[str, Task] = {}
    for task in family.generated_tasks():
        first.setdefault(task.type, task)
    return first


def _unlisted(family: Family[Any, Any]) -> list[Task]:
    listed = {task.type for task in family.tasks if not task.fixed}
    return [task for task in generated_by_type(family).values() if task.type not in listed]


def _packs(desk: Desk, family: Family[Any, Any]) -> list[str]:
    names = []
    for name in desk.launcher.packs.names():
        with suppress(InvalidRequestError):
            names.append(desk.launcher.packs.open(name, family).name)
    return names
