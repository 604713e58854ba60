"""Data sets whose rows each fix one instance, so that a whole GRPO group plays the same one."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from deskwork.adapters.rows import Row, Tasks, instances, reset_keys
from deskwork.core import SYSTEM_PROMPT, Split
from deskwork.core.levels import Levels
from deskwork.rollouts.conversation import Message
from deskwork.rollouts.environments import Keys, host_at

BUILDERS = "prompt_dataset or episode_dataset"


def prompt_rows(
    tasks: Tasks,
    size: int,
    *,
    split: Split = "train",
    data: str | None = None,
    first_seed: int = 0,
    level: Levels = None,
    env_url: str | None = None,
) -> Iterator[Row]:
    """Chat prompts of one-reply tasks, for `reward_function`. The tasks take turns."""
    host = host_at(env_url)
    for keys, _ in instances(host, tasks, size, split, data, first_seed, level):
        yield {"prompt": host.prompt(reset_keys(keys)).messages(), **keys}


def episode_rows(
    tasks: Tasks,
    size: int,
    *,
    split: Split = "train",
    data: str | None = None,
    first_seed: int = 0,
    level: Levels = None,
    env_url: str | None = None,
    system: str = SYSTEM_PROMPT,
) -> Iterator[Row]:
    """Rows for `rollout_func` and `environment_factory`, which add the first observation."""
    for keys, family in instances(host_at(env_url), tasks, size, split, data, first_seed, level):
        yield {"prompt": episode_prompt(keys, system), "environment": family, **keys}


def episode_prompt(keys: Keys, system: str = SYSTEM_PROMPT) -> list[Message]:
    return [
        {"role": "system", "content": system, "instance": ""},
        # TRL gives `rollout_func` no column but the prompt. Chat templates ignore this key.
        {"role": "user", "content": "", "instance": json.dumps(keys)},
    ]


def prompt_dataset(tasks: Tasks, size: int, **options: Any) -> Any:
    """`prompt_rows` as a `datasets.Dataset`."""
    return _dataset(prompt_rows(tasks, size, **options))


def episode_dataset(tasks: Tasks, size: int, **options: Any) -> Any:
    """`episode_rows` as a `datasets.Dataset`."""
    return _dataset(episode_rows(tasks, size, **options))


def _dataset(rows: Iterable[Row]) -> Any:
    from datasets import Dataset

    return Dataset.from_list(list(rows))
