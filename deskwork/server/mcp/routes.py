"""`/mcp`: streamable HTTP. The MCP session id is the Deskwork session id."""

from typing import Any

from fastapi import APIRouter, Request, Response
from pydantic_core import to_json

from deskwork.core.errors import InvalidRequestError, UnknownSessionError
from deskwork.core.names import quote, unknown_name
from deskwork.server.http import desk_of, documented_body, read_json, respond
from deskwork.server.mcp import rpc
from deskwork.server.mcp.exchange import Exchange
from deskwork.server.mcp.rpc import Json

router = APIRouter(tags=["mcp"])

_SESSION_HEADER = "Mcp-Session-Id"
_EVENT_STREAM = "text/event-stream"
_TOOLS_CHANGED = {"jsonrpc": "2.0", "method": "notifications/tools/list_changed"}
_EXAMPLES: dict[str, Json] = {
    "Ping": {"method": "ping"},
    "List the tools": {"method": "tools/list"},
    "Reset": {"method": "tools/call", "params": {"name": "reset", "arguments": {"task_id": 0}}},
}
_DOC = documented_body(
    {"type": "object"},
    {name: {"jsonrpc": "2.0", "id": 1, **call} for name, call in _EXAMPLES.items()},
)


@router.post("/mcp", openapi_extra=_DOC)
async def mcp(request: Request) -> Response:
    """One JSON-RPC message. Reset keys in the query pin the task, and take the reset tool away."""
    try:
        call = await read_json(request)
    except InvalidRequestError as error:
        return respond(rpc.failure(None, rpc.PARSE_ERROR, str(error)))
    version = request.headers.get("mcp-protocol-version", rpc.VERSIONS[-1])
    if version not in rpc.VERSIONS and rpc.method_of(call) != "initialize":
        problem = unknown_name("protocol version", version, rpc.VERSIONS)
        return respond(rpc.failure(call, rpc.INVALID_REQUEST, problem), 400)
    try:
        exchange = _exchange(request, call)
    except InvalidRequestError as error:
        return respond(rpc.refusal(call, desk_of(request).refusal(error)))
    reply = await exchange.answer(call)
    if reply is None:
        return Response(status_code=202)
    if exchange.opened is None:
        return respond(reply, _status(request, reply))
    headers = {_SESSION_HEADER: exchange.opened.id}
    if call["method"] == "tools/call" and _EVENT_STREAM in request.headers.get("accept", ""):
        # News of a reset's tools travels with its reply, so no worker has to hold a stream open.
        events = b"".join(
            b"event: message\ndata: %b\n\n" % to_json(m) for m in (_TOOLS_CHANGED, reply)
        )
        return Response(events, headers=headers, media_type=_EVENT_STREAM)
    return respond(reply, headers=headers)


@router.delete("/mcp", status_code=204)
async def end_mcp_session(request: Request) -> None:
    """End the session that `Mcp-Session-Id` names."""
    await _exchange(request, None).end()


def _exchange(request: Request, call: Any) -> Exchange:
    pinned = dict(request.query_params)
    given = (
        rpc.params_of(call).get("session_id"),
        pinned.pop("session_id", None),
        request.headers.get(_SESSION_HEADER),
        request.headers.get("x-session-id"),
    )
    session_id = next((name for name in given if name is not None), None)
    if not isinstance(session_id, str | None):
        raise InvalidRequestError(f"session_id should be a string, not {quote(session_id)}.")
    return Exchange(desk_of(request), session_id, pinned)


def _status(request: Request, reply: Json) -> int:
    """MCP tells a client to start afresh by a 404. OpenEnv's client reads errors only in a 200."""
    reason = reply.get("error", {}).get("data", {}).get("reason")
    return 404 if reason == UnknownSessionError.code and _SESSION_HEADER in request.headers else 200
