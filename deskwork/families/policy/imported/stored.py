"""The files of a policy pack. `policy.json` holds the rules, and names each part's file."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import numpy as np
from pydantic import BaseModel, ValidationError

from deskwork.core import Data, Split
from deskwork.core.errors import InvalidRequestError
from deskwork.core.task import Difficulty
from deskwork.families.policy.incidents.table import Field, Incidents

FORMAT = 1
_INDEX = "policy.json"
_LINE = json.JSONEncoder(separators=(",", ":"))


class Index(BaseModel):
    format: int = FORMAT
    subject: str
    fields: tuple[Field, ...]
    best_rule: str
    starts: dict[Difficulty, list[list[str]]]
    """The crude frameworks that a task may start from, each as its policies' texts."""
    parts: dict[Split, str]
    """The splits of a small file share one part."""


@dataclass(frozen=True, eq=False)
class Part:
    open: Incidents
    scored: Incidents


def write_pack(folder: Path, index: Index, parts: Mapping[str, Part]) -> None:
    (folder / _INDEX).write_bytes(index.model_dump_json(indent=1).encode() + b"\n")
    for name, part in parts.items():
        with (folder / name).open("w", encoding="utf-8", newline="\n") as file:
            for side, incidents in (("open", part.open), ("scored", part.scored)):
                content = incidents.labels.get("content", [""] * len(incidents))
                stored = zip(incidents.fields, incidents.values.tolist(), strict=True)
                columns = [map(field.decode, values) for field, values in stored]
                rows = zip(incidents.violation.tolist(), content, *columns, strict=True)
                file.writelines(_LINE.encode([side, *row]) + "\n" for row in rows)


def read_pack(data: Data, split: Split) -> tuple[Index, Part]:
    version = _Version(data.version, data)
    try:
        index = _read_index(version)
        return index, _read_part(version, index.parts[split])
    except InvalidRequestError:
        raise
    except (ValidationError, ValueError, LookupError, TypeError):
        raise InvalidRequestError(
            f"The data pack {data.name} is damaged. Import it again."
        ) from None


@dataclass(frozen=True)
class _Version:
    """A pack as a cache key: its digest changes exactly when its files do."""

    digest: str
    data: Data = field(compare=False)


@lru_cache(maxsize=8)
def _read_index(version: _Version) -> Index:
    content = json.loads(version.data.read(_INDEX))
    if content["format"] > FORMAT:
        raise InvalidRequestError(
            f"The data pack {version.data.name} has policy format {content['format']}, and this "
            f"Deskwork reads up to {FORMAT}. Upgrade Deskwork."
        )
    return Index.model_validate(content)


@lru_cache(maxsize=8)
def _read_part(version: _Version, name: str) -> Part:
    fields = _read_index(version).fields
    lines = [json.loads(line) for line in version.data.read(name).splitlines()]

    def side(wanted: str) -> Incidents:
        rows = [line[1:] for line in lines if line[0] == wanted]
        read = Incidents.of(fields, [row[2:] for row in rows], [row[0] for row in rows])
        content = np.array([row[1] for row in rows], dtype=object)
        labels = {"content": content} if any(content) else {}
        return Incidents(fields, read.values, read.violation, labels)

    return Part(side("open"), side("scored"))
