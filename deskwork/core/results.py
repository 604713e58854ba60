"""What a caller gets back, on every transport."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field, SerializeAsAny

from deskwork.core.keys import RewardMode, Split
from deskwork.core.levels import DEFAULT_LEVEL
from deskwork.core.score import Layer


class View(BaseModel):
    """What a family lets the agent see. Subclasses add their own fields beside `text`."""

    text: str = Field(description="What a model is shown. The texts so far are enough to play.")


class Observation(View):
    """A family's view, with what every episode reports."""

    # A client keeps the fields of a family that it does not have installed.
    model_config = ConfigDict(extra="allow", title="DeskworkObservation")

    family: str
    task_id: str
    episode_id: str
    seed: int
    split: Split
    level: int = DEFAULT_LEVEL
    step_count: int
    score: float = Field(description="The score so far, within 0.01..0.99.")
    layers: list[Layer]
    last_action: dict[str, Any] | None = Field(description="The last action, as it was understood.")
    error: str | None = Field(description="What was wrong with the last action.")
    success: bool
    truncated: bool = Field(description="Whether the episode ended by running out of steps.")


class StepResult(BaseModel):
    """The answer to a reset or a step."""

    observation: SerializeAsAny[Observation]
    reward: float
    done: bool
    metadata: dict[str, Any] = Field(default_factory=dict)


class State(BaseModel):
    """An episode's progress. It holds nothing that the observations did not show."""

    model_config = ConfigDict(title="DeskworkState")

    episode_id: str
    task_id: str
    seed: int
    split: Split
    level: int = DEFAULT_LEVEL
    reward_mode: RewardMode
    step_count: int
    max_steps: int
    done: bool
    current_score: float
    best_score: float
    rewards_history: list[float]
    actions_taken: list[dict[str, Any]]
