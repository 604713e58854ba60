"""The instances on which a family is audited."""

from collections import defaultdict
from collections.abc import Sequence
from math import ceil
from typing import Any

from deskwork.core import Data, Family, Setup, Task
from deskwork.core.levels import DEFAULT_LEVEL


def fixed_instances(family: Family[Any, Any], data: Data | None) -> list[Setup]:
    listed = family.tasks if data is None else family.tasks_in(data)
    return [_setup(family, t, 0, data) for t in listed if t.fixed and not t.structure_only]


def levels_of(family: Family[Any, Any], data: Data | None) -> list[int]:
    offered = {level for task in _generated(family, data) for level in task.levels}
    return sorted(offered | {DEFAULT_LEVEL} if fixed_instances(family, data) else offered)


def pools_at(
    family: Family[Any, Any], level: int, episodes: int, data: Data | None, fixed: Sequence[Setup]
) -> list[list[Setup]]:
    """The instances of each type. A type with no generated task is judged on its fixed ones."""
    generated: dict[str, list[Task]] = defaultdict(list)
    for task in _generated(family, data):
        if level in task.levels:
            levelled = task if level == task.level else family.at_level(task, level)
            generated[task.type].append(levelled)
    # An interval needs two instances.
    each = max(2, ceil(episodes / max(1, len(generated))))
    pools = {
        task_type: [
            _setup(family, tasks[index % len(tasks)], index // len(tasks), data)
            for index in range(each)
        ]
        for task_type, tasks in generated.items()
    }
    for setup in fixed:
        if level == DEFAULT_LEVEL and setup.task.type not in generated:
            pools.setdefault(setup.task.type, []).append(setup)
    return list(pools.values())


def where(setup: Setup) -> str:
    return setup.task.id if setup.task.fixed else f"{setup.task.label} with seed {setup.seed}"


def _generated(family: Family[Any, Any], data: Data | None) -> list[Task]:
    tasks = family.generated_tasks() if data is None else family.tasks_in(data)
    return [task for task in tasks if not task.fixed and not task.structure_only]


def _setup(family: Family[Any, Any], task: Task, seed: int, data: Data | None) -> Setup:
    # The mode changes no score, and lets the same plays show that rewards add up.
    return Setup(family, task, seed, data=data, reward_mode="delta")
