"""What the server says about itself."""

from importlib.metadata import metadata
from importlib.resources import files

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from deskwork.core import Observation, State
from deskwork.core.actions import action_schema
from deskwork.server.http import desk_of, respond

router = APIRouter(tags=["about"])

PACKAGE = metadata("openenv-deskwork")


@router.get("/health")
async def health() -> dict[str, str]:
    return {"status": "healthy"}


@router.get("/health/live")
async def live() -> dict[str, str]:
    return {"status": "ok"}


@router.get("/metadata")
async def about() -> dict[str, str]:
    return {"name": "deskwork", "description": PACKAGE["Summary"], "version": PACKAGE["Version"]}


@router.get("/schema")
async def schema(request: Request) -> Response:
    """JSON schemas of actions, of the fields that all observations share, and of the state."""
    catalog = desk_of(request).catalog
    actions = [action for family in catalog for action in family.toolbox.actions.values()]
    return respond(
        {
            "action": action_schema(actions, "DeskworkAction"),
            "observation": Observation.model_json_schema(),
            "state": State.model_json_schema(),
        }
    )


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
async def baseline() -> Response:
    """The recorded baseline table. It runs nothing."""
    table = files("deskwork").joinpath("baseline.json").read_bytes()
    return Response(table, media_type="application/json")


@router.get("/metrics")
async def metrics(request: Request) -> Response:
    """Prometheus metrics."""
    text = generate_latest(desk_of(request).metrics.registry)
    return Response(text, media_type=CONTENT_TYPE_LATEST)
