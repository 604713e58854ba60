"""What every exported row shares, and how much of each split an export holds."""

from math import ceil
from typing import Any, get_args

from deskwork.core import Split
from deskwork.core.errors import InvalidRequestError
from deskwork.core.names import unknown_name
from deskwork.rollouts.instances import Instance

Row = dict[str, Any]

SPLITS: tuple[Split, ...] = get_args(Split)


def split_sizes(episodes: int, splits: str | None = None) -> dict[Split, int]:
    """`episodes` in each split that is named. With none named, a tenth as many in the held-out."""
    if splits is None:
        return {split: episodes if split == "train" else ceil(episodes / 10) for split in SPLITS}
    names = [name.strip() for name in splits.split(",")]
    if unknown := [name for name in names if name not in SPLITS]:
        raise InvalidRequestError(unknown_name("split", unknown[0], SPLITS))
    return {split: episodes for split in SPLITS if split in names}


def columns_of(instance: Instance) -> Row:
    """The columns from which a row's episode can be started again."""
    return {"task": instance.task_id, **instance.model_dump(include=_OTHER_KEYS)}


_OTHER_KEYS = set(Instance.model_fields) - {"task_id"}
