"""Scoring with no session. A seed that is left out is 0 here, so that answers can be repeated."""

import asyncio
import json
from typing import Any

from fastapi import APIRouter, Request, Response

from deskwork.core import RawAction, Setup
from deskwork.core.actions import as_payload
from deskwork.core.errors import (
    DeskworkError,
    InvalidRequestError,
    NotFoundError,
    UnknownTaskError,
)
from deskwork.core.names import quote
from deskwork.rollouts.loop import action_of
from deskwork.rollouts.policies import play_reference
from deskwork.server.desk import Desk
from deskwork.server.executor import size_of
from deskwork.server.http import desk_of, documented_body, read_json, read_object, respond
from deskwork.server.wire import as_object, check_batch

router = APIRouter(tags=["grading"])

_INSTANCE = {
    "parameters": [
        {"name": name, "in": "query", "schema": {"type": kind}}
        for name, kind in (
            ("seed", "integer"),
            ("split", "string"),
            ("level", "integer"),
            ("data", "string"),
        )
    ]
}
_GRADER_DOC = documented_body(
    {"type": ["object", "array"]},
    {"One answer": {"task_id": 0, "actions": ['place_order("SupplierA", "bottled_water", 200)']}},
)
_EVALUATE_DOC = _INSTANCE | documented_body(
    {"type": "object", "required": ["answer"]}, {"A reply": {"answer": "The model's reply."}}
)


@router.post("/grader", openapi_extra=_GRADER_DOC)
async def grade(request: Request) -> Response:
    """Score `action` or `actions` on the task that the reset keys name. A list gives a list.

    It gives `task_id`, `score`, `passed`, `layers`, `steps`, and the first mistake as `error`.
    Actions after the end are left out.
    """
    desk, body = desk_of(request), await read_json(request)
    desk.require_grader()
    if not isinstance(body, list):
        return respond(await _grade(desk, *await _read_item(desk, body)))
    check_batch(body, "The batch", desk.settings)
    items = []
    for index, item in enumerate(body):
        try:
            items.append(await _read_item(desk, item))
        except DeskworkError as error:
            raise type(error)(f"Item {index}: {error}") from None
        # Live sessions get their turn between items.
        await asyncio.sleep(0)
    return respond([await _grade(desk, setup, actions) for setup, actions in items])


@router.get("/api/tasks")
async def one_reply_tasks(request: Request, data: str | None = None) -> Response:
    """The tasks that one reply can answer: the built-in ones, or a data pack's."""
    tasks = [
        {"task_id": task.id, "domain": task.family, "difficulty": task.difficulty}
        for task in desk_of(request).launcher.tasks(data)
        if task.one_reply
    ]
    return respond({"tasks": tasks})


@router.get("/api/tasks/{task_id:path}", openapi_extra=_INSTANCE)
async def one_reply_task(request: Request, task_id: str) -> Response:
    """The prompt of a one-reply task: its `system`, `context` and `user` text."""
    setup = await _one_reply_setup(request, task_id)
    prompt = (await desk_of(request).executor.start(setup)).prompt()
    parts = {"system": prompt.system, "context": prompt.context, "user": prompt.user}
    return respond({"task_id": setup.task.id, **parts})


@router.post("/api/tasks/{task_id:path}/evaluate", openapi_extra=_EVALUATE_DOC)
async def evaluate(request: Request, task_id: str) -> Response:
    """Score one `answer`, given as text or as an object. It gives `reward`, `layers`, `error`."""
    desk_of(request).require_grader()
    setup = await _one_reply_setup(request, task_id)
    answer = (await read_object(request)).get("answer")
    if not isinstance(answer, str | dict):
        raise InvalidRequestError(f"answer should be text or an object, not {quote(answer)}.")
    reply = await desk_of(request).executor.by_size(size_of(answer), _as_reply, answer)
    seen = (await desk_of(request).grade(setup, [reply], "evaluate"))[-1].observation
    return respond({"reward": seen.score, "layers": seen.layers, "error": seen.error})


@router.get("/quick/demo")
async def demo(request: Request) -> Response:
    """A whole episode of the first task, played by the reference."""
    desk = desk_of(request)
    if not desk.settings.hints:
        raise NotFoundError("This server gives no hints, so it does not show the reference.")
    setup = await desk.setup({"task_id": desk.catalog.tasks()[0].id}, default_seed=0)
    played = await asyncio.to_thread(play_reference, setup)
    actions = [as_payload(action_of(move)) for move in played.moves]
    first, *results = await desk.grade(setup, actions, "demo")
    steps = [{"action": a, **vars(result)} for a, result in zip(actions, results, strict=True)]
    score = results[-1].observation.score
    return respond({"task_id": setup.task.id, "reset": first, "steps": steps, "score": score})


def _as_reply(answer: str | dict[str, Any]) -> str:
    if isinstance(answer, str):
        return answer
    # In pieces, since `dumps` is one call, during which no other thread runs.
    return "".join(json.JSONEncoder(ensure_ascii=False).iterencode(answer))


async def _read_item(desk: Desk, item: Any) -> tuple[Setup, list[RawAction]]:
    keys = dict(as_object(item, "A grading request"))
    action, actions = keys.pop("action", None), keys.pop("actions", None)
    if (action is None) == (actions is None):
        raise InvalidRequestError("Send either action or actions, beside the reset keys.")
    if actions is None:
        actions = [action]
    if not isinstance(actions, list):
        raise InvalidRequestError(f"actions should be a list, not {quote(actions)}.")
    check_batch(actions, "actions", desk.settings)
    return await desk.setup(keys, default_seed=0), actions


async def _grade(desk: Desk, setup: Setup, actions: list[RawAction]) -> dict[str, Any]:
    observations = [result.observation for result in await desk.grade(setup, actions, "grader")]
    seen = observations[-1]
    return {
        "task_id": seen.task_id,
        "score": seen.score,
        "passed": seen.success,
        "layers": seen.layers,
        "steps": seen.step_count,
        "error": next((each.error for each in observations if each.error), None),
    }


async def _one_reply_setup(request: Request, task_id: str) -> Setup:
    keys = {**request.query_params, "task_id": task_id}
    try:
        setup = await desk_of(request).setup(keys, default_seed=0)
    except UnknownTaskError as error:
        raise NotFoundError(str(error)) from None
    if not setup.task.one_reply:
        raise NotFoundError(
            f"{setup.task.id} takes several steps. Play it with /reset and /step, or use /grader."
        )
    return setup
