"""The contract of a family: a handful of pure functions over an immutable world."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from types import MappingProxyType
from typing import Any, ClassVar, Generic, cast, get_args

from pydantic import create_model

from deskwork.core.actions import Action, Invalid, Toolbox, action_schema
from deskwork.core.data import Data
from deskwork.core.hooks import ActionT, AuditHooks, ImportHooks, WorldT
from deskwork.core.keys import Split
from deskwork.core.results import Observation, View
from deskwork.core.score import Score
from deskwork.core.seeds import Rng
from deskwork.core.task import Task
from deskwork.core.versions import Changes, Revision, changes_between

SYSTEM_PROMPT = (
    "You are doing a desk job. The first message gives the task and your tools. "
    "Answer each message with exactly one action, in the form that the task asks for."
)
"""Stands before an episode's first observation, wherever a model plays it."""


@dataclass(frozen=True, slots=True)
class History:
    """The episode so far, a step an entry.

    `step` sees the earlier steps. `score` also sees the new action, and `observe` also its score
    and reward.
    """

    actions: tuple[Action | Invalid, ...] = ()
    scores: tuple[float, ...] = ()
    rewards: tuple[float, ...] = ()
    verdicts: tuple[Any, ...] = ()
    """The judge's, where the family has one. `step` already sees the new action's."""

    @property
    def verdict(self) -> Any:
        """The latest verdict. A malformed action has none."""
        return self.verdicts[-1] if self.verdicts else None


@dataclass(frozen=True, slots=True)
class Transition(Generic[WorldT]):
    """What one action did. `error` marks an action that was well formed but made no sense."""

    world: WorldT
    message: str
    done: bool = False
    error: str | None = None


@dataclass(frozen=True, slots=True)
class Prompt:
    """A one-reply task, in the parts that a chat request needs."""

    system: str
    context: str
    user: str

    def messages(self) -> list[dict[str, str]]:
        user = {"role": "user", "content": f"{self.context}\n\n{self.user}".strip()}
        return [{"role": "system", "content": self.system}, user] if self.system else [user]


class Family(AuditHooks[WorldT, ActionT], ImportHooks, ABC):
    """A kind of desk job. It keeps no state: `Episode` does, and every surface wraps that.

    Declare what stands here, and define the five abstract methods. The rest is optional.
    """

    name: ClassVar[str]
    version: ClassVar[int]
    """Raise it when the same keys and actions would give another episode."""
    revisions: ClassVar[Mapping[int, Revision]] = MappingProxyType({})
    """What each version changed. Stored work on instances that it left alone stays usable."""
    description: ClassVar[str]
    max_steps: ClassVar[int]
    actions: ClassVar[Any]
    """A union of `Action` classes, or a single one."""
    view: ClassVar[type[View]]
    tasks: ClassVar[Sequence[Task]]
    """The tasks that are listed. `find_task` may know more."""
    judge_seconds: ClassVar[float] = 30.0

    @abstractmethod
    def generate(self, task: Task, rng: Rng, split: Split, data: Data | None) -> WorldT:
        """The starting world, hidden truth included. All randomness is drawn here."""

    @abstractmethod
    def step(
        self, world: WorldT, action: ActionT | Invalid, history: History
    ) -> Transition[WorldT]:
        """Apply an action. It is never called after the end."""

    @abstractmethod
    def observe(self, world: WorldT, history: History) -> View:
        """What the agent may see. Its text follows the message of the last step."""

    @abstractmethod
    def score(self, world: WorldT, history: History) -> Score:
        """The score so far. Until the end, its reasons must give no hidden truth away."""

    @abstractmethod
    def reference(self, world: WorldT) -> ActionT:
        """The next action of a policy that solves the task."""

    def find_task(self, name: str) -> Task | None:
        return next((task for task in self.tasks if task.name == name), None)

    def at_level(self, task: Task, level: int) -> Task:
        """The task at another of its levels, where it may take several steps and not one reply."""
        return replace(task, level=level)

    def tools_for(self, task: Task) -> Collection[str]:
        """The names of the actions that a model or a person is offered for a task."""
        return self.toolbox.actions.keys()

    def read_plain(self, reply: str) -> Mapping[str, Any] | None:
        """The action meant by a reply that holds no tool call, if plain text is an answer here."""
        return None

    def prompt(self, world: WorldT) -> Prompt:
        """How a one-reply task is put to a model."""
        return Prompt(self.description, "", self.observe(world, History()).text)

    def judge(self, world: WorldT, action: ActionT) -> Any:
        """Ask outside about an action: the one function that may be slow, impure or async.

        The verdict is any JSON value. It is journalled, and reaches `step` as `history.verdict`.
        """
        return None

    def changes_since(self, version: int, task: Task) -> Changes:
        """How `task` has changed since something was stored under `version`."""
        return changes_between(version, self.version, self.revisions, task.type)

    # The rest follows from the declarations.

    @cached_property
    def has_judge(self) -> bool:
        return type(self).judge is not Family.judge

    @cached_property
    def toolbox(self) -> Toolbox:
        return Toolbox(get_args(self.actions) or [self.actions], self.read_plain)

    @cached_property
    def action_schema(self) -> dict[str, Any]:
        return action_schema(self.toolbox.actions.values(), f"{self._title}Action")

    @cached_property
    def observation(self) -> type[Observation]:
        """The model of this family's observations: its view, with the common fields."""
        if self.view is View:
            return Observation
        title = f"{self._title}Observation"
        model = create_model(
            title, __base__=(self.view, Observation), __cls_kwargs__={"title": title}
        )
        return cast(type[Observation], model)

    @property
    def _title(self) -> str:
        return self.name.title().replace("_", "")
