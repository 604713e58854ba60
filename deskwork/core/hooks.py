"""The optional parts of a family that playing never calls: those for audits, and for imports."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from random import Random
from types import MappingProxyType
from typing import Any, ClassVar, Generic, TypeVar

from pydantic import BaseModel

from deskwork.core.actions import Action, RawAction
from deskwork.core.data import Data, ImportJob
from deskwork.core.review import Criterion
from deskwork.core.task import Task

WorldT = TypeVar("WorldT")
ActionT = TypeVar("ActionT", bound=Action)

Cheat = Callable[[Callable[[], Any], Random], Iterable[RawAction]]
"""A blind policy: `cheat(look, rng)` yields actions, and `look()` is the latest observation."""


class AuditHooks(Generic[WorldT, ActionT]):
    """How a family's reward is checked, by the audit and by people."""

    tasks: ClassVar[Sequence[Task]]
    cheats: ClassVar[Mapping[str, Cheat]] = MappingProxyType({})
    shortcuts: ClassVar[Mapping[str, Cheat]] = MappingProxyType({})
    """Policies that do the easy part of the job. Up to level 3 they may beat the cheats' limit."""
    has_reference: ClassVar[bool] = True
    """False where no solution is known. `reference` then raises `NotFoundError`."""
    criteria: ClassVar[Sequence[Criterion]] = ()
    """The layers that a person scores afterwards."""

    def generated_tasks(self) -> Iterable[Task]:
        """The tasks from which the audit draws instances of each type."""
        return (task for task in self.tasks if not task.fixed)

    def showcase_tasks(self) -> Iterable[Task]:
        """What `inference.py` plays when no task is named."""
        return self.tasks

    def twin(self, world: WorldT, rng: Random) -> WorldT | None:
        """A starting world that differs in hidden truth alone. The audit finds leaks with it."""
        return None

    def equivalent(self, solution: Sequence[ActionT], rng: Random) -> Sequence[RawAction]:
        """Another order or spelling of the reference's solution, which must score the same."""
        return solution


class ImportHooks:
    """How `deskwork data import` makes a family's data pack."""

    name: ClassVar[str]
    tasks: ClassVar[Sequence[Task]]
    import_options: ClassVar[type[BaseModel] | None] = None
    """The family's flags for `deskwork data import`. None if it takes no data pack."""
    resumable_import: ClassVar[bool] = False
    """Whether `build_pack` can go on from what an interrupted run left in `job.folder`.

    Raising `InvalidRequestError` discards that work, and any other error keeps it.
    """

    def build_pack(self, job: ImportJob) -> Mapping[str, Any]:
        """Write a data pack's files, and return a summary. Needed only with `import_options`.

        Raise `InvalidRequestError`, naming the file and the cause, for a source that is unusable.
        """
        raise NotImplementedError(f"{self.name} declares import_options but no build_pack")

    def tasks_in(self, data: Data) -> Sequence[Task]:
        """The tasks that a data pack offers. They may include tasks of its own."""
        return self.tasks
