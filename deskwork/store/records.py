"""What the journal keeps: enough to read an episode without running it, or to run it again."""

from typing import Any

from pydantic import BaseModel

from deskwork.core import Layer, RewardMode, Split


class StepRecord(BaseModel):
    """One result. Position 0 is the reset's, and has no input."""

    position: int
    at: float
    request_id: str | None
    input: Any
    text: str
    error: str | None
    score: float
    layers: list[Layer]
    reward: float
    done: bool


class EpisodeRecord(BaseModel):
    number: int
    episode_id: str
    session_id: str | None
    source: str
    family: str
    family_version: int
    task_id: str
    seed: int
    split: Split
    data: str | None
    data_version: str | None
    reward_mode: RewardMode
    steps: list[StepRecord]

    def reset_keys(self) -> dict[str, Any]:
        """The keys that start this episode again."""
        keys = {"task_id", "seed", "split", "data", "reward_mode", "episode_id"}
        return self.model_dump(include=keys)
