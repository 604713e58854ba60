"""Deskwork for Gymnasium: `gymnasium.make("deskwork.adapters.gym:Deskwork-v0", task_id=12)`."""

import string
from collections.abc import Iterator
from itertools import count
from typing import Any, ClassVar

import gymnasium
from gymnasium import spaces

from deskwork.adapters.rows import level_key
from deskwork.core import RawAction, Split, StepResult
from deskwork.core.errors import InvalidRequestError, OutOfOrderError
from deskwork.core.levels import Levels, read_levels
from deskwork.rollouts.environments import host_at

Inputs = dict[str, str]
Info = dict[str, Any]

_SEEDS = 2**31


class AnyText(spaces.Text):
    """Every string. `Text` would refuse one with a character outside its alphabet."""

    def __init__(self) -> None:
        super().__init__(max_length=256, charset=string.printable)

    def contains(self, x: Any) -> bool:
        return isinstance(x, str)


class DeskworkGymEnv(gymnasium.Env[Inputs, RawAction]):
    """Actions are a model's replies, and rewards are `delta`: they add up to the final score.

    `reset(seed=n)` gives the instance of Deskwork's seed `n`. Later resets count up from a seed
    drawn from it, and so visit every stored instance before any repeats. `subset_size` keeps to
    the first so many. `options` takes other reset keys, for one episode. The levels of a range
    take turns.
    """

    metadata: dict[str, Any] = {"render_modes": ["ansi", "human"], "render_fps": 1}  # noqa: RUF012

    def __init__(
        self,
        task_id: int | str = 0,
        *,
        split: Split = "train",
        data: str | None = None,
        level: Levels = None,
        subset_size: int | None = None,
        env_url: str | None = None,
        render_mode: str | None = None,
    ) -> None:
        if subset_size is not None and subset_size < 1:
            raise InvalidRequestError(f"subset_size should be 1 or more, not {subset_size}.")
        self.observation_space = spaces.Dict({"inputs": AnyText()})  # type: ignore[assignment]
        self.action_space = AnyText()
        self.render_mode = render_mode
        self._keys = {"task_id": task_id, "split": split, "data": data, "reward_mode": "delta"}
        self._levels = read_levels(level)
        self._subset_size = subset_size
        self._env = host_at(env_url).env().sync()
        self._later: Iterator[int] | None = None
        self._result: StepResult | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Inputs, Info]:
        super().reset(seed=seed)
        if seed is not None or self._later is None:
            # Not from `seed + 1`, which a vector env has given to the next of its members.
            self._later = count(int(self.np_random.integers(_SEEDS)))
        seed = next(self._later) if seed is None else seed
        instance = seed % self._subset_size if self._subset_size else seed
        level = level_key(self._levels[seed % len(self._levels)])
        result = self._env.reset(**{**self._keys, "seed": instance, **level, **(options or {})})
        return self._show(result)

    def step(self, action: RawAction) -> tuple[Inputs, float, bool, bool, Info]:
        result = self._env.step(action)
        inputs, info = self._show(result)
        truncated = result.observation.truncated
        return inputs, result.reward, result.done and not truncated, truncated, info

    def render(self) -> str | None:
        """The latest observation with its score: printed in `human` mode, or else returned."""
        if self._result is None:
            raise OutOfOrderError("There is no episode yet. Reset first.")
        seen = self._result.observation
        layers = [f"  {x.name}: {x.value:.3f} of {x.max:.2f}. {x.reason}" for x in seen.layers]
        heading = f"{seen.task_id}, step {seen.step_count}, score {seen.score:.2f}"
        frame = "\n".join([seen.text, "", heading, *layers])
        if self.render_mode != "human":
            return frame
        print(frame)
        return None

    def close(self) -> None:
        self._env.close()

    def _show(self, result: StepResult) -> tuple[Inputs, Info]:
        self._result = result
        if self.render_mode == "human":
            self.render()
        # The episode's id is random, and Gymnasium wants the same info from the same seed.
        info = result.observation.model_dump(mode="json", exclude={"text", "episode_id"})
        return {"inputs": result.observation.text}, info


class _CaseLawEnv(DeskworkGymEnv):
    task: ClassVar[str]

    def __init__(
        self, data: str | None = None, subset_size: int | None = None, **options: Any
    ) -> None:
        super().__init__(f"case_law/{self.task}", data=data, subset_size=subset_size, **options)


class HoldingSelectionEnv(_CaseLawEnv):
    task = "holding"


class BluebookCitationEnv(_CaseLawEnv):
    task = "bluebook"


class IRACsSummaryEnv(_CaseLawEnv):
    task = "summarise"


class CaseRetrievalEnv(_CaseLawEnv):
    task = "retrieval"


class EntailmentEnv(_CaseLawEnv):
    task = "entail"


gymnasium.register("Deskwork-v0", entry_point=f"{__name__}:DeskworkGymEnv")
