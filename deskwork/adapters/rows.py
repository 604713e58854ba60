"""Rows that each fix one instance, so that a whole group of rollouts plays the same one."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from deskwork.core import Observation, Split
from deskwork.core.errors import InvalidRequestError
from deskwork.rollouts.conversation import Message, opening
from deskwork.rollouts.environments import INSTANCE_KEYS, Host, Keys, host_at

Tasks = int | str | Iterable[int | str]
Row = dict[str, Any]


def instances(
    host: Host, tasks: Tasks, size: int, split: Split, data: str | None, first_seed: int
) -> Iterator[tuple[Keys, str]]:
    """The reset keys and the family of `size` instances. The tasks take turns."""
    require_positive(size=size)
    looks = first_looks(host, tasks, seed=first_seed, split=split, data=data)
    for index in range(size):
        turn, position = divmod(index, len(looks))
        seen = looks[position]
        keys = {"task_id": seen.task_id, "seed": first_seed + turn, "split": split, "data": data}
        yield keys, seen.family


def openings(
    tasks: Tasks,
    size: int,
    *,
    split: Split = "train",
    data: str | None = None,
    first_seed: int = 0,
    env_url: str | None = None,
) -> Iterator[tuple[Keys, list[Message]]]:
    """Each instance with its first prompt, by which a trainer leaves out those too long for it."""
    host = host_at(env_url)
    with closing(host.env().sync()) as env:
        for keys, _ in instances(host, tasks, size, split, data, first_seed):
            yield keys, opening(env.reset(**keys).observation.text)


def first_looks(host: Host, tasks: Tasks, **keys: Any) -> list[Observation]:
    """A reset of each task. It finds a wrong name before a model is loaded."""
    names = [tasks] if isinstance(tasks, int | str) else list(tasks)
    if not names:
        raise InvalidRequestError("Name at least one task.")
    with closing(host.env().sync()) as env:
        return [env.reset(name, **keys).observation for name in names]


def instance_of(row: Keys, builder: str) -> dict[str, Any]:
    """The reset keys among the columns of a row that `builder` should have made."""
    if missing := [key for key in ("task_id", "seed") if row.get(key) is None]:
        raise InvalidRequestError(
            f"The data set has no {' or '.join(missing)}, so the completions of one group would "
            f"get different instances. Build it with {builder}."
        )
    return {**{key: row.get(key) for key in INSTANCE_KEYS}, "reward_mode": "delta"}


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
