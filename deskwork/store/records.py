"""What the journal keeps: enough to read an episode without running it, or to run it again."""

import json
from typing import Any, NamedTuple

from pydantic import BaseModel, Field

from deskwork.core import Layer, RewardMode, Split
from deskwork.core.levels import DEFAULT_LEVEL


class StepRecord(BaseModel):
    """One result. Position 0 is the reset's, and has no input. `at` is a Unix time."""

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
    verdict: Any = None


class Review(BaseModel):
    """A person's marks, from 0 to 1 by criterion. They change no recorded reward."""

    at: float
    marks: dict[str, float]
    total: float
    note: str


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
    visitor: str | None = None
    """A digest that stands for the console's visitor."""
    assisted: bool = False
    """Whether the reference was shown. The episode then counts in no result or export."""
    review: Review | None = None
    parent: int | None = None
    """The episode that this one was forked from. Its steps up to `forked_at` are copies."""
    forked_at: int | None = None
    level: int = DEFAULT_LEVEL
    earlier_reviews: list[Review] = []
    """Those that `review` has corrected, oldest first."""

    def reset_keys(self) -> dict[str, Any]:
        """The keys that start this episode again."""
        keys = {"task_id", "seed", "split", "data", "level", "reward_mode", "episode_id"}
        return self.model_dump(include=keys)


class StoredEpisode(NamedTuple):
    """An episode's rows, with their JSON still as text."""

    episode: dict[str, Any]
    steps: list[dict[str, Any]]
    review: dict[str, Any] | None

    @property
    def input_size(self) -> int:
        return sum(len(step["input"]) for step in self.steps)

    def decode(self) -> EpisodeRecord:
        steps = [_decoded(step, "input", "layers", "verdict") for step in self.steps]
        saved = reviews_in(self.review)
        reviews = {"review": saved[-1] if saved else None, "earlier_reviews": saved[:-1]}
        return EpisodeRecord.model_validate({**self.episode, "steps": steps, **reviews})


def reviews_in(row: dict[str, Any] | None) -> list[Review]:
    """All that a row of `reviews` holds, oldest first."""
    if row is None:
        return []
    latest = _decoded(row, "marks", "earlier")
    return [Review.model_validate(each) for each in (*latest["earlier"], latest)]


def _decoded(row: dict[str, Any], *columns: str) -> dict[str, Any]:
    return row | {column: json.loads(row[column] or "null") for column in columns}


class Head(NamedTuple):
    """Where a session stands."""

    episode: int
    position: int
    expires: float
    address: str | None


class EpisodeSummary(BaseModel):
    """A row of a listing: an episode, as its latest step left it."""

    number: int
    at: float
    source: str
    task_id: str
    seed: int
    data: str | None
    steps: int
    score: float
    done: bool
    assisted: bool
    reviewed_total: float | None
    level: int = DEFAULT_LEVEL
    split: Split = "train"


class EpisodeFilter(BaseModel):
    """None matches every episode."""

    visitor: str | None = None
    families: list[str] | None = Field(None, min_length=1)
    task_id: str | None = None
    source: str | None = None
    assisted: bool | None = None
    done: bool | None = None
    solved: bool | None = None
    answered: bool | None = None
    """Whether the latest step was taken without an error."""
    reviewed: bool | None = None
    level: int | None = None
    ended_solved: bool | None = None
    """`solved` also holds for a high score in an episode that is not over."""
    min_score: float | None = None
    max_score: float | None = None
    min_steps: int | None = None
    hinted: bool | None = None
    """Whether its visitor was shown the reference, during the episode or after it."""
    inherited: bool | None = None
    """Whether it is a fork that has taken no step of its own."""
    layers: list[str] | None = Field(None, min_length=1)
    """Its score has a layer with one of these names."""
    excluded: list[int] = []
    """The numbers of episodes to leave out."""
