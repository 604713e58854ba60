"""Rows that each fix one instance, so that a whole group of rollouts plays the same one."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from deskwork.core import Observation, Split
from deskwork.core.errors import InvalidRequestError
from deskwork.core.levels import DEFAULT_LEVEL, Levels, labelled, read_levels
from deskwork.rollouts.conversation import Message, opening
from deskwork.rollouts.environments import INSTANCE_KEYS, Host, Keys, host_at

Tasks = int | str | Iterable[int | str]
Row = dict[str, Any]


def instances(
    host: Host,
    tasks: Tasks,
    size: int,
    split: Split,
    data: str | None,
    first_seed: int,
    level: Levels,
) -> Iterator[tuple[Keys, str]]:
    """The columns and the family of `size` instances. The tasks take turns, at each level."""
    require_positive(size=size)
    shared = {"split": split, "data": data}
    looks = first_looks(host, tasks, level, seed=first_seed, **shared)
    for index in range(size):
        turn, position = divmod(index, len(looks))
        seen = looks[position]
        keys = {"task_id": seen.task_id, "seed": first_seed + turn, **shared, "level": seen.level}
        yield keys, seen.family


def openings(
    tasks: Tasks,
    size: int,
    *,
    split: Split = "train",
    data: str | None = None,
    first_seed: int = 0,
    level: Levels = None,
    env_url: str | None = None,
) -> Iterator[tuple[Keys, list[Message]]]:
    """Each instance with its first prompt, by which a trainer leaves out those too long for it."""
    host = host_at(env_url)
    with closing(host.env().sync()) as env:
        for keys, _ in instances(host, tasks, size, split, data, first_seed, level):
            yield keys, opening(env.reset(**reset_keys(keys)).observation.text)


def first_looks(host: Host, tasks: Tasks, level: Levels, **keys: Any) -> list[Observation]:
    """A reset of each task at each level. It finds a wrong name before a model is loaded."""
    names = [tasks] if isinstance(tasks, int | str) else list(tasks)
    if not names:
        raise InvalidRequestError("Name at least one task.")
    with closing(host.env().sync()) as env:
        return [
            env.reset(name, **keys, **level_key(each)).observation
            for name in names
            for each in read_levels(level)
        ]


def instance_of(row: Keys, builder: str) -> dict[str, Any]:
    """The reset keys among the columns of a row that `builder` should have made."""
    if missing := [key for key in ("task_id", "seed") if row.get(key) is None]:
        raise InvalidRequestError(
            f"The data set has no {' or '.join(missing)}, so the completions of one group would "
            f"get different instances. Build it with {builder}."
        )
    return reset_keys(row)


def reset_keys(row: Keys) -> dict[str, Any]:
    keys = {key: row.get(key) for key in INSTANCE_KEYS}
    level = level_key(keys.pop("level"))
    return {**keys, **level, "reward_mode": "delta"}


def level_key(level: int | None) -> dict[str, int]:
    """Nothing for the default, since a server from before there were levels refuses the key."""
    return {} if level is None or level == DEFAULT_LEVEL else {"level": level}


def label_of(row: Keys) -> str:
    """The name under which a trainer reports a row."""
    return labelled(str(row["task_id"]), row.get("level") or DEFAULT_LEVEL)


def write_parquet(path: str | Path, rows: Iterable[Row]) -> None:
    import pyarrow.parquet

    if Path(path).suffix != ".parquet":
        raise InvalidRequestError(f"Trainers go by a file's name, so {path} must end in .parquet.")
    table = pyarrow.Table.from_pylist(list(rows))
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    pyarrow.parquet.write_table(table, path)


def require_positive(**counts: int | None) -> None:
    for name, count in counts.items():
        if count is not None and count < 1:
            raise InvalidRequestError(f"{name} should be 1 or more, not {count}.")
