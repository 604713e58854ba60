"""`learnable.json`: the instances on which a model's plays differed, for `train` and `export`."""

import json
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel

from deskwork.core.errors import InvalidRequestError
from deskwork.core.levels import Levels, read_levels
from deskwork.evaluation.files import check_format
from deskwork.launcher import Launcher
from deskwork.rollouts.instances import Instance

FORMAT = 1
LEARNABLE = "learnable.json"


class Learnable(BaseModel):
    format: int = FORMAT
    model: str
    instances: list[Instance]


def read_instances(
    source: str | Path, launcher: Launcher, tasks: Sequence[str] = (), level: Levels = None
) -> list[Instance]:
    """From a profile's folder or its file, at today's versions. Task ids and levels narrow them."""
    path = Path(source).expanduser()
    file = path / LEARNABLE if path.is_dir() else path
    try:
        content = json.loads(file.read_bytes())
        check_format(file, content["format"], FORMAT)
        listed = Learnable.model_validate(content).instances
    except InvalidRequestError:
        raise
    except (FileNotFoundError, ValueError, LookupError, TypeError):
        raise InvalidRequestError(
            f"{file} is missing, or is not the {LEARNABLE} that deskwork profile writes."
        ) from None
    if held_out := [each.split for each in listed if each.split != "train"]:
        raise InvalidRequestError(
            f"{file} lists instances of the {held_out[0]} split. Training would spoil its score."
        )
    chosen = [
        Instance.of(each.setup(launcher))
        for each in listed
        if (not tasks or each.task_id in tasks)
        and (level is None or each.level in read_levels(level))
    ]
    if not chosen:
        which = " of those tasks and levels" if listed else ""
        raise InvalidRequestError(f"{file} lists no learnable instance{which}.")
    return chosen
