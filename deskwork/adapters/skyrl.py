"""Deskwork for SkyRL. Importing this registers the environment `deskwork`, and loads no torch."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import skyrl_gym
from skyrl_gym.envs.base_text_env import BaseTextEnv

from deskwork.adapters.rows import Tasks, instance_of, label_of, openings, write_parquet
from deskwork.adapters.turns import first_prompt, is_over, metrics_of
from deskwork.rollouts.conversation import Message
from deskwork.rollouts.environments import host_at
from deskwork.rollouts.loop import Trajectory

__all__ = ["DeskworkTextEnv", "register", "write_dataset"]

_NAME = "deskwork"


def write_dataset(path: str | Path, tasks: Tasks, size: int, **options: Any) -> None:
    """A Parquet file for `data.train_data`. The options are those of `rows.openings`."""
    rows = (
        # SkyRL reports evaluation by source.
        {"env_class": _NAME, "prompt": prompt, "data_source": label_of(keys), **keys}
        for keys, prompt in openings(tasks, size, **options)
    )
    write_parquet(path, rows)


class DeskworkTextEnv(BaseTextEnv):  # type: ignore[misc]
    """One episode. `extras` is its row, to which SkyRL adds `generator.max_turns`."""

    def __init__(
        self, extras: Mapping[str, Any], env_config: Any = None, env_url: str | None = None
    ) -> None:
        super().__init__()
        self.max_turns = extras.get("max_turns")
        self._keys = instance_of(extras, f"{__name__}.write_dataset")
        self._env = host_at(env_url).env().sync()
        self._trajectory = Trajectory()

    def init(self, prompt: list[Message]) -> tuple[list[Message], dict[str, Any]]:
        try:
            self._trajectory = Trajectory([self._env.reset(**self._keys)])
        except Exception:
            # SkyRL closes no environment that has raised.
            self.close()
            raise
        return first_prompt(prompt, self._trajectory.result), {}

    def step(self, action: str) -> dict[str, Any]:
        try:
            result = self._env.step(action)
        except Exception:
            self.close()
            raise
        self._trajectory.results.append(result)
        self.turns = result.observation.step_count
        done = is_over(result, self.max_turns)
        shown = [] if done else [{"role": "user", "content": result.observation.text}]
        return {"observations": shown, "reward": result.reward, "done": done, "metadata": {}}

    def get_metrics(self) -> dict[str, float]:
        return metrics_of(self._trajectory)

    def close(self) -> None:
        self._env.close()


def register(env_url: str | None = None) -> None:
    """Play on the server at `env_url`, or in process. Call it in the Ray task that trains."""
    skyrl_gym.registry.pop(_NAME, None)
    skyrl_gym.register(_NAME, DeskworkTextEnv, {"env_url": env_url})


register()
