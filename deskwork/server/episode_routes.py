"""Reset, step, state and fork over HTTP."""

from typing import Any

from fastapi import APIRouter, Request, Response

from deskwork.core import ResetKeys, State, StepResult
from deskwork.core.errors import InvalidRequestError
from deskwork.server.callers import COOKIE, caller_address, find_session, given_id, set_cookie
from deskwork.server.http import desk_of, documented_body, read_json, read_object, respond
from deskwork.server.wire import as_object, fork_body, read_at_step, read_request_id, result_body

router = APIRouter(tags=["episodes"])

# OpenEnv's step request may carry `timeout_s`. A step is never given up half way.
_ENVELOPE = ("session_id", "request_id", "timeout_s")
_SESSION = {"parameters": [{"name": "session_id", "in": "query", "schema": {"type": "string"}}]}
_STEP_SCHEMA = {
    "type": "object",
    "description": "`{action: {...}}`, or the bare action. `/schema` describes actions.",
    "properties": {
        "action": {"type": "object"},
        "session_id": {"type": "string"},
        "request_id": {"type": "string"},
    },
}
_ORDER = {"supplier_name": "SupplierA", "product": "bottled_water", "quantity": 200}
_RESET_DOC = _SESSION | documented_body(
    ResetKeys.model_json_schema(),
    {"The first task": {"task_id": 0}, "A generated task": {"task_id": 200, "seed": 7}},
)
_STEP_DOC = _SESSION | documented_body(
    _STEP_SCHEMA,
    {
        "Solve the first task": {"action": {"tool": "place_order", "args": _ORDER}},
        "Look at prices": {"action": {"action_type": "get_market_prices"}},
        "A model's raw reply": {"action": {"text": 'First check_supplier_status("SupplierA").'}},
    },
)
_FORK_DOC = _SESSION | documented_body(
    {"type": "object", "properties": {"at_step": {"type": "integer", "minimum": 0}}},
    {"From here": {}, "From the start": {"at_step": 0}},
)


def _without_envelope(fields: dict[str, Any]) -> dict[str, Any]:
    rest = fields.copy()
    for key in _ENVELOPE:
        rest.pop(key, None)
    return rest


@router.post("/quick/reset", response_model=StepResult, openapi_extra=_RESET_DOC)
@router.post("/reset", response_model=StepResult, openapi_extra=_RESET_DOC)
async def reset(request: Request) -> Response:
    """Start an episode, in a new session or the one named. Keys go in the body or the query."""
    body = await read_object(request)
    keys = _without_envelope({**request.query_params, **body})
    session = await desk_of(request).open(
        keys, "http", given_id(request, body), address=caller_address(request)
    )
    response = respond(result_body(session))
    set_cookie(response, session)
    return response


@router.post("/quick/step", response_model=StepResult, openapi_extra=_STEP_DOC)
@router.post("/step", response_model=StepResult, openapi_extra=_STEP_DOC)
async def step(request: Request) -> Response:
    """Take one action. A malformed one is a normal result with `error` set, and costs a step.

    The body is `{"action": ...}` or the bare action. With both, `action` wins.
    """
    body = await read_json(request)
    if body is None:
        raise InvalidRequestError('The body is empty. Send {"action": {...}}.')
    body = as_object(body, "The body")
    action = as_object(body["action"], "action") if "action" in body else _without_envelope(body)
    request_id = read_request_id(body.get("request_id"))
    session = await find_session(request, body, fresh=False)
    return respond(result_body(session, await desk_of(request).take(session, action, request_id)))


@router.get("/state", response_model=State, openapi_extra=_SESSION)
async def state(request: Request) -> Response:
    """The progress of the session's episode."""
    session = await find_session(request, await read_object(request))
    return respond(session.episode.state())


@router.post("/fork", response_model=StepResult, openapi_extra=_FORK_DOC)
async def fork(request: Request) -> Response:
    """Branch the episode into a new session, at `at_step`: 0 is the reset, the default the latest.

    The answer is that step's result, with the new `session_id` and `forked_at` in its `metadata`.
    The `episode_id` stays the same.
    """
    desk, body = desk_of(request), await read_object(request)
    desk.require_grader()
    at_step = read_at_step(_without_envelope({**request.query_params, **body}))
    session = await find_session(request, body, fresh=False)
    return respond(fork_body(await desk.fork(session, at_step, "http")))


@router.delete("/session", openapi_extra=_SESSION)
async def end_session(request: Request) -> Response:
    """End the session and free its slot."""
    session = await find_session(request, await read_object(request))
    await desk_of(request).end(session)
    response = respond({"session_id": session.id, "status": "ended"})
    if request.cookies.get(COOKIE) == session.id:
        response.delete_cookie(COOKIE)
    return response
