"""What the server says about itself."""

from functools import reduce
from importlib.metadata import metadata
from operator import or_
from typing import Any

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import TypeAdapter

from deskwork.baseline import load_baseline
from deskwork.core import Catalog, Observation, State
from deskwork.core.actions import action_schema
from deskwork.core.score import CEILING, FLOOR
from deskwork.server.http import desk_of, respond

router = APIRouter(tags=["about"])

PACKAGE = metadata("openenv-deskwork")

_ACTION_TITLE = "DeskworkAction"
_REPLY = {
    "title": "DeskworkReply",
    "description": "Reply as the observation's text asks. Your whole reply is taken as `text`.",
    "type": "object",
    "properties": {"text": {"type": "string"}},
    "required": ["text"],
}


@router.get("/health")
async def health() -> dict[str, str]:
    return {"status": "healthy"}


@router.get("/health/live")
async def live() -> dict[str, str]:
    return {"status": "ok"}


@router.get("/metadata")
async def about(request: Request) -> dict[str, Any]:
    """`reward_mode` is that of a reset that names none. `reward_range` bounds a score."""
    return {
        "name": "deskwork",
        "description": PACKAGE["Summary"],
        "version": PACKAGE["Version"],
        "reward_mode": desk_of(request).settings.reward_mode,
        "reward_range": [FLOOR, CEILING],
    }


@router.get("/schema")
async def schema(request: Request) -> Response:
    """JSON schemas of actions, of the fields that all observations share, and of the state."""
    return _schemas(_any_action(desk_of(request).catalog))


@router.get("/text/schema")
async def text_schema() -> Response:
    """`/schema`, with a raw reply as the action, for verifiers under the base URL `/text`."""
    return _schemas(_REPLY)


@router.get("/tasks")
async def tasks(request: Request, data: str | None = None) -> Response:
    """The listed tasks, or a data pack's. A family may generate more."""
    desk = desk_of(request)
    return respond(
        [
            {**task.listing(), "action_schema": desk.catalog.family(task.family).action_schema}
            for task in desk.launcher.tasks(data)
        ]
    )


@router.get("/baseline")
async def baseline(request: Request) -> Response:
    """The recorded baseline table. It runs nothing."""
    return respond(load_baseline(desk_of(request).settings.home))


@router.get("/metrics")
async def metrics(request: Request) -> Response:
    """Prometheus metrics."""
    text = generate_latest(desk_of(request).metrics.registry)
    return Response(text, media_type=CONTENT_TYPE_LATEST)


def _schemas(action: dict[str, Any]) -> Response:
    observation, state = Observation.model_json_schema(), State.model_json_schema()
    return respond({"action": action, "observation": observation, "state": state})


def _any_action(catalog: Catalog) -> dict[str, Any]:
    named = dict.fromkeys(pair for family in catalog for pair in family.toolbox.actions.items())
    actions = [action for _, action in named]
    if len({name for name, _ in named}) == len(actions):
        union = action_schema(actions, _ACTION_TITLE)
    else:
        # Two families share a name, so `action_type` cannot tell their actions apart.
        union = TypeAdapter(reduce(or_, actions)).json_schema()
    # verifiers drops a rollout at the first reply that is not a JSON object, unless exactly one
    # field is required. With this, such a reply reaches the episode and gets feedback.
    return {**union, "title": _ACTION_TITLE, "type": "object", "required": ["action_type"]}
