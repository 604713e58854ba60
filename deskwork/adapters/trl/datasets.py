"""Data sets whose rows each fix one instance, so that a whole GRPO group plays the same one."""

import json
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import Any

from deskwork.core import SYSTEM_PROMPT, Observation, Split
from deskwork.core.errors import InvalidRequestError
from deskwork.rollouts.environments import INSTANCE_KEYS, Host, Keys, host_at

Tasks = int | str | Iterable[int | str]
Row = dict[str, Any]


def prompt_rows(
    tasks: Tasks,
    size: int,
    *,
    split: Split = "train",
    data: str | None = None,
    first_seed: int = 0,
    env_url: str | None = None,
) -> Iterator[Row]:
    """Chat prompts of one-reply tasks, for `reward_function`. The tasks take turns."""
    host = host_at(env_url)
    for keys, _ in _instances(host, tasks, size, split, data, first_seed):
        yield {"prompt": host.prompt(keys).messages(), **keys}


def episode_rows(
    tasks: Tasks,
    size: int,
    *,
    split: Split = "train",
    data: str | None = None,
    first_seed: int = 0,
    env_url: str | None = None,
    system: str = SYSTEM_PROMPT,
) -> Iterator[Row]:
    """Rows for `rollout_func` and `environment_factory`, which add the first observation."""
    for keys, family in _instances(host_at(env_url), tasks, size, split, data, first_seed):
        prompt = [
            {"role": "system", "content": system, "instance": ""},
            # TRL gives `rollout_func` no column but the prompt. Chat templates ignore this key.
            {"role": "user", "content": "", "instance": json.dumps(keys)},
        ]
        yield {"prompt": prompt, "environment": family, **keys}


def prompt_dataset(tasks: Tasks, size: int, **options: Any) -> Any:
    """`prompt_rows` as a `datasets.Dataset`."""
    return _dataset(prompt_rows(tasks, size, **options))


def episode_dataset(tasks: Tasks, size: int, **options: Any) -> Any:
    """`episode_rows` as a `datasets.Dataset`."""
    return _dataset(episode_rows(tasks, size, **options))


def instance_of(row: Keys) -> dict[str, Any]:
    """The reset keys among a row's columns."""
    if missing := [key for key in ("task_id", "seed") if row.get(key) is None]:
        raise InvalidRequestError(
            f"The data set has no {' or '.join(missing)}, so the completions of one group would "
            "get different instances. Build it with prompt_dataset or episode_dataset."
        )
    return {key: row.get(key) for key in INSTANCE_KEYS}


def first_looks(host: Host, tasks: Tasks, **keys: Any) -> list[Observation]:
    """A reset of each task. It finds a wrong name before a model is loaded."""
    names = [tasks] if isinstance(tasks, int | str) else list(tasks)
    if not names:
        raise InvalidRequestError("Name at least one task.")
    with closing(host.env().sync()) as env:
        return [env.reset(name, **keys).observation for name in names]


def _instances(
    host: Host, tasks: Tasks, size: int, split: Split, data: str | None, first_seed: int
) -> Iterator[tuple[Keys, str]]:
    if size < 1:
        raise InvalidRequestError(f"size should be 1 or more, not {size}.")
    looks = first_looks(host, tasks, seed=first_seed, split=split, data=data)
    for index in range(size):
        turn, position = divmod(index, len(looks))
        seen = looks[position]
        keys = {"task_id": seen.task_id, "seed": first_seed + turn, "split": split, "data": data}
        yield keys, seen.family


def _dataset(rows: Iterable[Row]) -> Any:
    from datasets import Dataset

    return Dataset.from_list(list(rows))
