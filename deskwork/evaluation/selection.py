"""Which tasks `--task` names."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from deskwork.core import Family, Task
from deskwork.core.errors import InvalidRequestError
from deskwork.core.levels import Levels, read_levels
from deskwork.core.names import quote
from deskwork.launcher import Launcher, home_launcher

_RANGE = re.compile(r"(?P<prefix>[^/]+/)?(?P<first>[0-9]{1,18})-(?P<last>[0-9]{1,18})")
_LONGEST_RANGE = 100_000


def select_tasks(
    selector: str | Sequence[str],
    launcher: Launcher | None = None,
    data: str | None = None,
    *,
    training: bool = False,
    include_fixed: bool = False,
    level: Levels = None,
) -> list[Task]:
    """The tasks named by ids, ranges (`50-99`), families or `all`, with commas between them.

    For `training`, tasks that check structure only are left out. So are fixed tasks, unless
    `include_fixed` is set or they are named one by one. Each task stands once for each `level`
    that it has. A task that is named and has none of them is an error.
    """
    launcher = launcher or home_launcher()
    words = _words(selector)
    chosen: dict[str, Task] = {}
    for word in words:
        if group := list(_group(word, launcher, data)):
            tasks = [task for task in group if include_fixed or not (training and task.fixed)]
        else:
            tasks = [_task(word, launcher, data)]
        chosen |= {
            task.label: task
            for task in at_levels(tasks, level, launcher)
            if not (training and task.structure_only)
        }
    if not chosen:
        raise InvalidRequestError(
            f"{quote(','.join(words))} names no task to train on. Fixed tasks need "
            "--include-fixed, and tasks that check structure only are never used."
        )
    return list(chosen.values())


def at_levels(tasks: Sequence[Task], level: Levels, launcher: Launcher) -> list[Task]:
    """Each task at each of these levels that it has. If none has any, that is an error."""
    levels = read_levels(level)
    pairs = [(task, n) for task in tasks for n in levels if n in task.levels]
    return [launcher.catalog.at_level(*pair) for pair in pairs or [(t, levels[0]) for t in tasks]]


def task_filter(
    selector: str | Sequence[str], launcher: Launcher, data: str | None, include_fixed: bool
) -> Callable[[Task], bool]:
    """As `select_tasks` for training, but a family or `all` also covers its unlisted tasks."""
    words = _words(selector)
    wholes = {word for word in words if word == "all" or word in launcher.catalog}
    named = set()
    if rest := [word for word in words if word not in wholes]:
        tasks = select_tasks(rest, launcher, data, training=True, include_fixed=include_fixed)
        named = {task.id for task in tasks}

    def wanted(task: Task) -> bool:
        covered = bool(wholes & {"all", task.family}) and (include_fixed or not task.fixed)
        return covered or task.id in named

    return wanted


def _words(selector: str | Sequence[str]) -> list[str]:
    joined = selector if isinstance(selector, str) else ",".join(selector)
    words = [word.strip() for word in joined.split(",") if word.strip()]
    if not words:
        raise InvalidRequestError("Name a task, a range such as 50-99, a family, or all.")
    return words


def _group(word: str, launcher: Launcher, data: str | None) -> Iterator[Task]:
    """The tasks of a word that stands for several."""
    catalog = launcher.catalog
    if word == "all" or word in catalog:
        families = list(catalog) if word == "all" else [catalog.family(word)]
        if data is None:
            yield from (task for family in families for task in _tasks_of(family))
        else:
            launcher.packs.open(data, None if word == "all" else families[0])
            yield from launcher.tasks(data)
    elif span := _RANGE.fullmatch(word):
        numbers = range(int(span["first"]), int(span["last"]) + 1)
        if not 0 < len(numbers) <= _LONGEST_RANGE:
            raise InvalidRequestError(
                f"The range {word} should run upwards, over at most {_LONGEST_RANGE:,} tasks."
            )
        yield from (_task(f"{span['prefix'] or ''}{n}", launcher, data) for n in numbers)


def _tasks_of(family: Family[Any, Any]) -> Iterator[Task]:
    """The listed tasks, and a generated one of each type that is listed only as fixed tasks."""
    yield from family.tasks
    covered = {task.type for task in family.tasks if not task.fixed}
    for task in family.generated_tasks():
        if task.type not in covered:
            covered.add(task.type)
            yield task


def _task(task_id: str, launcher: Launcher, data: str | None) -> Task:
    return launcher.setup({"task_id": task_id, "data": data}, default_seed=0).task
