"""`/mcp`: streamable HTTP. The MCP session id is the Deskwork session id."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import StreamingResponse
from pydantic_core import to_json

from deskwork.core.errors import InvalidRequestError, UnknownSessionError
from deskwork.core.names import quote
from deskwork.server.http import desk_of, documented_body, read_json, respond
from deskwork.server.mcp import rpc, stateless
from deskwork.server.mcp.exchange import Exchange
from deskwork.server.mcp.rpc import Json
from deskwork.server.sessions import Session
from deskwork.server.wire import check_batch

router = APIRouter(tags=["mcp"])

_SESSION_HEADER = "Mcp-Session-Id"
_JSON = "application/json"
_EVENT_STREAM = "text/event-stream"
_EVENT = b"event: message\ndata: "
_TOOLS_CHANGED = to_json({"jsonrpc": "2.0", "method": "notifications/tools/list_changed"})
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
    version = request.headers.get("mcp-protocol-version", rpc.BATCH_VERSION)
    try:
        call = await read_json(request)
    except InvalidRequestError as error:
        status = 200 if version in rpc.VERSIONS else 400
        return respond(rpc.failure(None, rpc.PARSE_ERROR, str(error)), status)
    if call and isinstance(call, list) and version == rpc.BATCH_VERSION:
        return await _answer_batch(request, call)
    try:
        exchange = _exchange(request, call)
    except InvalidRequestError as error:
        return respond(rpc.refusal(call, desk_of(request).refusal(error)))
    if version not in rpc.VERSIONS and rpc.method_of(call) != "initialize":
        return await stateless.serve(request, call, exchange)
    reply = await exchange.answer(call)
    if reply is None:
        return Response(status_code=202)
    if exchange.opened is None:
        return respond(reply, _status(request, reply))
    by_reset = call["method"] == "tools/call"
    return _after_opening(request, exchange.opened, [to_json(reply)], by_reset)


@router.delete("/mcp", status_code=204)
async def end_mcp_session(request: Request) -> None:
    """End the session that `Mcp-Session-Id` names."""
    await _exchange(request, None).end()


async def _answer_batch(request: Request, calls: list[Any]) -> Response:
    """The messages run in order, and each stands or fails alone."""
    desk, opened, statuses, replies = desk_of(request), None, set(), []
    check_batch(calls, "The batch", desk.settings)
    for call in calls:
        # Live sessions get their turn between messages.
        await asyncio.sleep(0)
        try:
            if rpc.method_of(call) == "initialize":
                raise InvalidRequestError("Send initialize by itself, and not in a batch.")
            exchange = _exchange(request, call)
            exchange.session_id = exchange.session_id or (opened and opened.id)
            reply = await exchange.answer(call)
            opened = exchange.opened or opened
        except InvalidRequestError as error:
            reply = rpc.refusal(call, desk.refusal(error))
        if reply is not None:
            replies.append(to_json(reply))
            statuses.add(_status(request, reply))
    if not replies:
        return Response(status_code=202)
    body = [b"[", replies[0], *(part for reply in replies[1:] for part in (b",", reply)), b"]"]
    if opened is None:
        return StreamingResponse(_in_turns(body), max(statuses), media_type=_JSON)
    return _after_opening(request, opened, body, by_reset=True)


async def _in_turns(parts: list[bytes]) -> AsyncIterator[bytes]:
    """A batch of tool lists is many megabytes, which would take too long to send at once."""
    for part in parts:
        await asyncio.sleep(0)
        yield part


def _after_opening(
    request: Request, session: Session, body: list[bytes], by_reset: bool
) -> Response:
    headers = {_SESSION_HEADER: session.id}
    if by_reset and _EVENT_STREAM in request.headers.get("accept", ""):
        # News of a reset's tools travels with its reply, so no worker has to hold a stream open.
        events = [_EVENT, _TOOLS_CHANGED, b"\n\n", _EVENT, *body, b"\n\n"]
        return StreamingResponse(_in_turns(events), headers=headers, media_type=_EVENT_STREAM)
    return StreamingResponse(_in_turns(body), headers=headers, media_type=_JSON)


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
