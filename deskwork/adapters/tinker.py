"""Deskwork for tinker-cookbook: a `MessageEnv`, with its group and data set builders."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import chz
from tinker_cookbook import renderers
from tinker_cookbook.rl import types
from tinker_cookbook.rl.message_env import EnvFromMessageEnv, MessageEnv, MessageStepResult
from tinker_cookbook.rl.rollout_limits import TerminationRewardPolicy
from tinker_cookbook.tokenizer_utils import get_tokenizer

from deskwork.adapters.rows import instance_of, instances, label_of, require_positive
from deskwork.adapters.turns import is_over, metrics_of
from deskwork.core import Split
from deskwork.core.errors import InvalidRequestError
from deskwork.core.levels import Levels
from deskwork.rollouts.conversation import Message, opening, text_of
from deskwork.rollouts.environments import Keys, host_at
from deskwork.rollouts.loop import Trajectory

__all__ = ["DeskworkDatasetBuilder", "DeskworkGroupBuilder", "DeskworkMessageEnv"]


class DeskworkMessageEnv(MessageEnv):  # type: ignore[misc]
    """One episode of the instance that `keys` name. Whoever makes it must close it."""

    def __init__(
        self, keys: Keys, env_url: str | None = None, max_turns: int | None = None
    ) -> None:
        self._keys = instance_of(keys, "DeskworkDatasetBuilder")
        self._max_turns = max_turns
        self._env = host_at(env_url).env()
        self._messages: list[Message] = []
        self.trajectory = Trajectory()

    async def initial_observation(self) -> list[Message]:
        self.trajectory = Trajectory([await self._env.reset(**self._keys)])
        self._messages = opening(self.trajectory.result.observation.text)
        return list(self._messages)

    async def step(self, message: Message) -> Any:
        result = await self._env.step(_spoken(message))
        self.trajectory.results.append(result)
        self._messages += [message, {"role": "user", "content": result.observation.text}]
        done = is_over(result, self._max_turns)
        return MessageStepResult(result.reward, done, list(self._messages))

    async def close(self) -> None:
        await self._env.close()


def _spoken(message: Message) -> str:
    """The reply without its thinking. A call that the renderer refused is ours to read."""
    refused = [call.raw_text for call in message.get("unparsed_tool_calls", [])]
    content = "\n".join([renderers.get_text_content(message), *refused])
    calls = [call.model_dump() for call in message.get("tool_calls", [])]
    return text_of({"content": content, "tool_calls": calls})


class _TokenEnv(EnvFromMessageEnv):  # type: ignore[misc]
    async def initial_observation(self) -> Any:
        first = await super().initial_observation()
        # The cookbook would give a reward to a model that was never asked.
        if isinstance(first, types.InitialObservationOverflow):
            raise InvalidRequestError(first.logs["initial_observation_overflow"])
        return first


@dataclass
class DeskworkGroupBuilder(types.EnvGroupBuilder):  # type: ignore[misc]
    """`group_size` episodes of one instance. Each one's total reward is its score."""

    keys: Keys
    renderer: Any
    group_size: int
    env_url: str | None = None
    max_turns: int | None = None
    max_trajectory_tokens: int | None = None
    max_generation_tokens: int | None = None
    _open: list[DeskworkMessageEnv] = field(default_factory=list, init=False, repr=False)

    async def make_envs(self) -> Sequence[Any]:
        episodes = [
            DeskworkMessageEnv(self.keys, self.env_url, self.max_turns)
            for _ in range(self.group_size)
        ]
        self._open += episodes
        return [
            _TokenEnv(
                self.renderer,
                episode,
                failed_parse_reward=0.0,
                context_overflow_reward=0.0,
                max_trajectory_tokens=self.max_trajectory_tokens,
                max_generation_tokens=self.max_generation_tokens,
            )
            for episode in episodes
        ]

    async def compute_group_rewards(
        self, trajectory_group: list[Any], env_group: Sequence[Any]
    ) -> list[tuple[float, dict[str, float]]]:
        """What is still owed: the cookbook drops the reward of a step that fills the context."""
        owed = []
        for sampled, env in zip(trajectory_group, env_group, strict=True):
            played = env.message_env.trajectory
            paid = sum(transition.reward for transition in sampled.transitions)
            owed.append((played.score - paid, metrics_of(played)))
        return owed

    def termination_policy(self) -> Any:
        """Without one, some models get a default that zeroes a rollout which meets a limit."""
        return TerminationRewardPolicy()

    async def cleanup(self) -> None:
        episodes, self._open = self._open, []
        await asyncio.gather(*(episode.close() for episode in episodes))

    def logging_tags(self) -> list[str]:
        return [label_of(self.keys)]


@dataclass
class _Batches(types.RLDataset):  # type: ignore[misc]
    groups: list[DeskworkGroupBuilder]
    size: int

    def get_batch(self, index: int) -> list[DeskworkGroupBuilder]:
        return self.groups[index * self.size : (index + 1) * self.size]

    def __len__(self) -> int:
        return -(-len(self.groups) // self.size)


@chz.chz
class DeskworkDatasetBuilder(types.RLDatasetBuilder):  # type: ignore[misc]
    """For `train.Config(dataset_builder=...)`: `size` instances, on which the tasks take turns.

    `validation_size` more, from the validation split, are each played once at an evaluation.
    """

    tasks: Sequence[int | str]
    size: int
    model_name_for_tokenizer: str
    renderer_name: str
    group_size: int = 8
    groups_per_batch: int = 32
    validation_size: int = 0
    split: Split = "train"
    data: str | None = None
    first_seed: int = 0
    level: Levels = None
    env_url: str | None = None
    max_turns: int | None = None
    max_trajectory_tokens: int | None = None
    max_generation_tokens: int | None = None

    async def __call__(self) -> tuple[_Batches, _Batches | None]:
        require_positive(
            group_size=self.group_size,
            groups_per_batch=self.groups_per_batch,
            validation_size=self.validation_size or None,
            max_turns=self.max_turns,
        )
        tokenizer = get_tokenizer(self.model_name_for_tokenizer)
        renderer = renderers.get_renderer(self.renderer_name, tokenizer)
        limits = (self.max_turns, self.max_trajectory_tokens, self.max_generation_tokens)
        host = host_at(self.env_url)

        def batches(split: Split, size: int, group_size: int) -> _Batches:
            chosen = instances(
                host, self.tasks, size, split, self.data, self.first_seed, self.level
            )
            groups = [
                DeskworkGroupBuilder(keys, renderer, group_size, self.env_url, *limits)
                for keys, _ in chosen
            ]
            return _Batches(groups, self.groups_per_batch)

        held_out = batches("validation", self.validation_size, 1) if self.validation_size else None
        return batches(self.split, self.size, self.group_size), held_out
