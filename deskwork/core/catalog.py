"""The families on offer, and how a task id finds its task among them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from deskwork.core.errors import FamilyError, InvalidRequestError, UnknownTaskError
from deskwork.core.family import Family
from deskwork.core.levels import DEFAULT_LEVEL
from deskwork.core.names import quote, unknown_name
from deskwork.core.task import Task

Loader = Callable[[], Family[Any, Any]]


class Catalog:
    """Families by name. Iterating gives the families.

    Those of `loaders` come first, and each is loaded when it is first needed.
    """

    def __init__(
        self, families: Iterable[Family[Any, Any]], loaders: Mapping[str, Loader] | None = None
    ) -> None:
        self._families: dict[str, Family[Any, Any] | Loader] = dict(loaders or {})
        for family in families:
            if family.name in self._families:
                raise FamilyError(f"Two families are named {family.name}.")
            if not family.tasks:
                raise FamilyError(f"The family {family.name} has no tasks.")
            self._families[family.name] = family

    def __iter__(self) -> Iterator[Family[Any, Any]]:
        return map(self.family, self._families)

    def __contains__(self, name: object) -> bool:
        return name in self._families

    def family(self, name: str) -> Family[Any, Any]:
        if name not in self._families:
            raise InvalidRequestError(unknown_name("family", name, self._families))
        entry = self._families[name]
        return entry if isinstance(entry, Family) else entry()

    def tasks(self) -> list[Task]:
        return [task for family in self for task in family.tasks]

    def at_level(self, task: Task, level: int) -> Task:
        offered = (DEFAULT_LEVEL,) if task.fixed else task.levels
        if level not in offered:
            has = f"{'It is fixed, and' if task.fixed else 'It'} has {', '.join(map(str, offered))}"
            raise InvalidRequestError(f"The task {task.id} has no level {level}. {has}.")
        return task if level == task.level else self.family(task.family).at_level(task, level)

    def task(self, task_id: str) -> Task:
        """Resolve `family/task`, or a bare task that only one family has."""
        prefix, slash, name = task_id.strip().partition("/")
        if slash:
            families = [self.family(prefix)] if prefix in self else []
        else:
            families, name = list(self), prefix
        matches = [task for family in families if (task := family.find_task(name))]
        if len(matches) > 1:
            choices = " or ".join(task.id for task in matches)
            raise UnknownTaskError(f"The task {quote(task_id)} is ambiguous. Write {choices}.")
        if not matches:
            raise UnknownTaskError(unknown_name("task", task_id, [t.id for t in self.tasks()]))
        return matches[0]
