"""What each version of a family changed, so that only what a change outdates stops working."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Literal, get_args

Change = Literal["instances", "scores", "wording"]
Changes = frozenset[Change]

ALL_TYPES = ("*",)
ANY_CHANGE: Changes = frozenset(get_args(Change))


@dataclass(frozen=True, slots=True)
class Revision:
    """What one version changed. Each field lists task types, or is `ALL_TYPES`."""

    instances: Collection[str] = ()
    """The same keys now pose another problem."""
    scores: Collection[str] = ()
    """The same replies may now be read or scored differently."""
    wording: Collection[str] = ()
    """Prompts, messages or reasons say the same in other words."""

    def __post_init__(self) -> None:
        if any(isinstance(getattr(self, change), str) for change in ANY_CHANGE):
            raise TypeError("a Revision takes lists of task types, not a string")

    def changes_to(self, task_type: str) -> Changes:
        return frozenset(c for c in ANY_CHANGE if {task_type, "*"} & set(getattr(self, c)))


def changes_between(
    old: int, new: int, revisions: Mapping[int, Revision], task_type: str
) -> Changes:
    """A version that does not say what it changed may have changed anything."""
    later = range(old + 1, new + 1)
    if old > new or any(version not in revisions for version in later):
        return ANY_CHANGE
    return frozenset(c for version in later for c in revisions[version].changes_to(task_type))
