"""A task: what `reset` names. With a seed and a split, it gives one instance."""

from dataclasses import dataclass
from typing import Literal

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

    @property
    def id(self) -> str:
        return f"{self.family}/{self.name}"

    def listing(self) -> dict[str, str]:
        return {
            "task_id": self.id,
            "family": self.family,
            "task_type": self.type,
            "difficulty": self.difficulty,
            "description": self.description,
        }
