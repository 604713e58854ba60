"""A task: what `reset` names. With a seed and a split, it gives one instance."""

from dataclasses import dataclass
from typing import Any, Literal

from deskwork.core.levels import DEFAULT_LEVEL, labelled

Difficulty = Literal["easy", "medium", "hard"]


@dataclass(frozen=True, slots=True)
class Task:
    """Something that `reset` can name."""

    family: str
    name: str
    type: str
    """The audit pools the generated instances of a type."""
    difficulty: Difficulty
    description: str
    fixed: bool = False
    """A fixed task is one instance, whatever the seed and split."""
    default_seed: int | None = None
    """The seed of a reset that gives none. None draws a fresh one."""
    one_reply: bool = False
    """Whether one reply can answer it, so that `/api/tasks` serves it."""
    structure_only: bool = False
    """Whether only the answer's form is checked. Such a task is in no average and no training."""
    levels: tuple[int, ...] = (DEFAULT_LEVEL,)
    """The levels that it offers. A fixed task has the default alone."""
    level: int = DEFAULT_LEVEL
    """The level that is being played. `Family.at_level` sets it, and `generate` reads it."""
    max_steps: int | None = None
    """Set where its number of steps is not its family's."""

    @property
    def id(self) -> str:
        return f"{self.family}/{self.name}"

    @property
    def label(self) -> str:
        """It also seeds the instance, so its form must not change."""
        return labelled(self.id, self.level)

    def listing(self) -> dict[str, Any]:
        return {
            "task_id": self.id,
            "family": self.family,
            "task_type": self.type,
            "difficulty": self.difficulty,
            "description": self.description,
            "levels": list(self.levels),
        }
