"""A knowledge base with its written tasks: the built-in one, or a data pack's. Each loads once."""

import json
from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

import yaml

from deskwork.core import Data
from deskwork.core.errors import InvalidRequestError
from deskwork.families.cards.library.cases import Case
from deskwork.families.cards.terms.knowledge import Knowledge

FORMAT = 1
PACK_FILE = "cards.json"


@dataclass(frozen=True, eq=False)
class Library:
    """It compares by identity, which makes it a cheap key for caches."""

    knowledge: Knowledge
    cases: dict[str, Case]

    def to_json(self) -> str:
        content = {
            "format": FORMAT,
            "knowledge": self.knowledge.model_dump(mode="json"),
            "tasks": [case.model_dump(mode="json") for case in self.cases.values()],
        }
        return json.dumps(content, indent=1) + "\n"


@dataclass(frozen=True)
class _PackVersion:
    version: str
    data: Data = field(compare=False)


def library_of(data: Data | None) -> Library:
    return _built_in() if data is None else _from_pack(_PackVersion(data.version, data))


@cache
def _built_in() -> Library:
    def read(name: str) -> Any:
        return yaml.safe_load(files(__package__).joinpath(name).read_bytes())

    return _library(read("knowledge.yaml"), read("fixed.yaml")["tasks"])


@lru_cache(maxsize=16)
def _from_pack(pack: _PackVersion) -> Library:
    name, stored = pack.data.name, pack.data.read(PACK_FILE)
    try:
        content = json.loads(stored)
        if content["format"] <= FORMAT:
            return _library(content["knowledge"], content["tasks"])
    except (ValueError, KeyError, TypeError):
        raise InvalidRequestError(
            f"The data pack {name} is damaged: {PACK_FILE} cannot be read. Import it again."
        ) from None
    raise InvalidRequestError(
        f"The data pack {name} has cards format {content['format']}, and this Deskwork reads up "
        f"to {FORMAT}. Upgrade Deskwork."
    )


def _library(knowledge: Any, tasks: list[Any]) -> Library:
    cases = map(Case.model_validate, tasks)
    return Library(Knowledge.model_validate(knowledge), {case.id: case for case in cases})
