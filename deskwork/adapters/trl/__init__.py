"""Deskwork for TRL's `GRPOTrainer`. Importing this loads neither TRL nor torch."""

from deskwork.adapters.trl.datasets import (
    episode_dataset,
    episode_rows,
    prompt_dataset,
    prompt_rows,
)
from deskwork.adapters.trl.environment import environment_factory
from deskwork.adapters.trl.patch import patch_trainer
from deskwork.adapters.trl.reward import reward_function
from deskwork.adapters.trl.rollout import episode_reward, rollout_func
from deskwork.adapters.trl.templates import with_tool_template

__all__ = [
    "environment_factory",
    "episode_dataset",
    "episode_reward",
    "episode_rows",
    "patch_trainer",
    "prompt_dataset",
    "prompt_rows",
    "reward_function",
    "rollout_func",
    "with_tool_template",
]
