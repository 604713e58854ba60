"""OpenEnv's task API. Each family is an environment, and a task is the keys that reset to it."""

from dataclasses import dataclass
from itertools import islice
from typing import Any, Self, get_args

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, ConfigDict, Field, StrictInt, ValidationError

from deskwork.core import Family, Split, Task
from deskwork.core.errors import InvalidRequestError, NotFoundError, TooLargeError
from deskwork.core.levels import DEFAULT_LEVEL
from deskwork.core.limits import MAX_KEYS
from deskwork.core.names import explain, find_name, unknown_name
from deskwork.server.http import desk_of, documented_body, read_object, respond

router = APIRouter(tags=["OpenEnv's task API"])

_MOST_TASK_IDS = 10_000


class SplitQuery(BaseModel):
    model_config = ConfigDict(extra="forbid")

    split: Split
    data: str | None = Field(None, description="The name of an imported data pack.")
    level: int = Field(DEFAULT_LEVEL, ge=1, le=5, description="Lists only tasks that have it.")
    size: int = Field(1000, ge=0, le=10**9, description="How many tasks the split should list.")


class IndexQuery(SplitQuery):
    index: StrictInt


class RangeQuery(SplitQuery):
    start: StrictInt | None = None
    stop: StrictInt | None = None


@dataclass(frozen=True)
class Listing:
    """A split as a list: the family's generated tasks in turn, a seed a round."""

    family: Family[Any, Any]
    tasks: list[Task]
    query: Any

    @classmethod
    async def read(cls, request: Request, name: str, model: type[SplitQuery]) -> Self:
        family = _family(request, name)
        given = {**request.query_params, **await read_object(request)}
        if len(given) > MAX_KEYS:
            valid = ", ".join(model.model_fields)
            raise InvalidRequestError(f"The request has over {MAX_KEYS} keys. Valid: {valid}.")
        try:
            query = model.model_validate(given)
        except ValidationError as error:
            raise InvalidRequestError(explain(error, model.model_fields, "key")) from None
        if query.data is None:
            offered = family.generated_tasks()
        else:
            offered = family.tasks_in(desk_of(request).launcher.packs.open(query.data, family))
        tasks = (t for t in islice(offered, _MOST_TASK_IDS) if query.level in t.levels)
        return cls(family, [t for t in tasks if not (t.fixed or t.structure_only)], query)

    @property
    def indices(self) -> range:
        return range(self.query.size if self.tasks else 0)

    def reset_keys(self, index: int) -> dict[str, Any]:
        seed, position = divmod(index, len(self.tasks))
        keys: dict[str, Any] = {
            "task_id": self.tasks[position].id,
            "seed": seed,
            "split": self.query.split,
        }
        return {**keys, **self.query.model_dump(include={"data", "level"}, exclude_defaults=True)}


def _documented(model: type[SplitQuery], **example: int) -> dict[str, Any]:
    return documented_body(model.model_json_schema(), {"Test": {"split": "test", **example}})


@router.get("/list_environments")
async def list_environments(request: Request) -> list[str]:
    """The families."""
    return [family.name for family in desk_of(request).catalog]


@router.get("/{family}/splits")
async def splits(request: Request, family: str) -> list[dict[str, str]]:
    _family(request, family)
    return [{"name": split, "type": split} for split in get_args(Split)]


@router.post("/{family}/num_tasks", openapi_extra=_documented(SplitQuery))
async def num_tasks(request: Request, family: str) -> Response:
    listing = await Listing.read(request, family, SplitQuery)
    return respond({"num_tasks": len(listing.indices)})


@router.post("/{family}/tasks", openapi_extra=_documented(SplitQuery))
async def split_tasks(request: Request, family: str) -> Response:
    """The split's tasks, up to the batch limit. `task_range` gives the rest."""
    listing = await Listing.read(request, family, SplitQuery)
    indices = listing.indices[: desk_of(request).settings.max_batch]
    tasks = [listing.reset_keys(index) for index in indices]
    return respond({"tasks": tasks, "env_name": listing.family.name})


@router.post("/{family}/task", openapi_extra=_documented(IndexQuery, index=0))
async def task(request: Request, family: str) -> Response:
    listing = await Listing.read(request, family, IndexQuery)
    if listing.query.index not in listing.indices:
        raise InvalidRequestError(
            f"index is out of range: the split lists {len(listing.indices)} tasks, from index 0."
        )
    return respond({"task": listing.reset_keys(listing.query.index)})


@router.post("/{family}/task_range", openapi_extra=_documented(RangeQuery, start=0, stop=3))
async def task_range(request: Request, family: str) -> Response:
    """The tasks from `start` to before `stop`, as a Python slice takes them."""
    listing = await Listing.read(request, family, RangeQuery)
    indices = listing.indices[listing.query.start : listing.query.stop]
    if len(indices) > (limit := desk_of(request).settings.max_batch):
        raise TooLargeError(f"The range holds {len(indices)} tasks, over the limit of {limit}.")
    return respond({"tasks": [listing.reset_keys(index) for index in indices]})


def _family(request: Request, name: str) -> Family[Any, Any]:
    catalog = desk_of(request).catalog
    names = [family.name for family in catalog]
    if (found := name if name in catalog else find_name(name, names)) is None:
        raise NotFoundError(unknown_name("environment", name, names))
    return catalog.family(found)
