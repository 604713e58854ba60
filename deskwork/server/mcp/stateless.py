"""MCP's revision 2026-07-28, which has no handshake and no sessions of its own.

Each request states its version, and `reset` gives a handle that later calls pass as an argument.
"""

from base64 import b64encode
from dataclasses import replace
from typing import Any

from fastapi import Request, Response

from deskwork.core.names import quote
from deskwork.server.callers import COOKIE, set_cookie
from deskwork.server.http import respond
from deskwork.server.mcp import rpc
from deskwork.server.mcp.exchange import HOW_TO_PLAY, Exchange
from deskwork.server.mcp.rpc import Json
from deskwork.server.mcp.tools import RESET

VERSION = "2026-07-28"
# Not `session_id`, which a family's own tool might take.
HANDLE = "deskwork_session"

_HEADER_MISMATCH = -32020
_UNSUPPORTED_VERSION = -32022
_VERSION_KEY = "io.modelcontextprotocol/protocolVersion"
_CAPABILITIES_KEY = "io.modelcontextprotocol/clientCapabilities"
_COMPLETE = {"resultType": "complete", "_meta": {"io.modelcontextprotocol/serverInfo": rpc.SERVER}}
# A restart may bring other families.
_UNCACHED = {"ttlMs": 0, "cacheScope": "private"}
_HANDLE_SCHEMA = {"type": "string", "description": "Which episode: the handle that reset gave."}
_ALL_VERSIONS = (*rpc.VERSIONS, VERSION)
_DISCOVERED = {
    "supportedVersions": _ALL_VERSIONS,
    "capabilities": {"tools": {}},
    "instructions": f"{HOW_TO_PLAY} Pass each the {HANDLE} that reset gave.",
}


async def serve(request: Request, call: Any, exchange: Exchange) -> Response:
    if refusal := _refusal(request, call, pinned=bool(exchange.pinned)):
        return respond(refusal, 400)
    if "id" not in call:
        return Response(status_code=202)
    match call["method"]:
        case "server/discover":
            reply = rpc.success(call, _DISCOVERED | _UNCACHED)
        case "tools/list":
            reply = await _list_tools(call, exchange)
        case "tools/call":
            exchange, reply = await _call_tool(call, exchange, request.cookies.get(COOKIE))
        case _:
            return respond(rpc.unknown_method(call), 404)
    if "result" in reply:
        reply["result"] |= _COMPLETE
    response = respond(reply)
    if exchange.opened:
        set_cookie(response, exchange.opened)
    return response


async def _list_tools(call: Json, exchange: Exchange) -> Json:
    reply = await exchange.answer(call) or {}
    if listing := reply.get("result"):
        listing |= _UNCACHED
        for tool in listing["tools"] if exchange.session_id is None else ():
            schema = tool["inputSchema"]
            schema["properties"] = {**schema["properties"], HANDLE: _HANDLE_SCHEMA}
    return reply


async def _call_tool(call: Json, exchange: Exchange, cookie: str | None) -> tuple[Exchange, Json]:
    """As over plain HTTP, a step that names no session finds the cookie's. A reset opens one."""
    params = call["params"]
    arguments = params.get("arguments")
    handle = arguments.pop(HANDLE, None) if isinstance(arguments, dict) else None
    if not isinstance(handle, str | None):
        problem = f"{HANDLE} should be a string, not {quote(handle)}."
        return exchange, rpc.failure(call, rpc.INVALID_PARAMS, problem)
    is_reset = params.get("name") == RESET
    named = exchange.session_id or handle or (None if is_reset else cookie)
    how_to_begin = f"Call reset first, and pass the {HANDLE} that it gives."
    exchange = replace(exchange, session_id=named, how_to_begin=how_to_begin)
    reply = await exchange.answer(call) or {}
    if exchange.opened and not named:
        note = f'Pass "{HANDLE}": "{exchange.opened.id}" with every call of this episode.'
        reply["result"]["content"].append({"type": "text", "text": note})
    return exchange, reply


def _refusal(request: Request, call: Any, pinned: bool) -> Json | None:
    """What the revision's own checks say, in its order."""
    if (method := rpc.method_of(call)) is None:
        return rpc.answer(call)
    headers, params = request.headers, rpc.params_of(call)
    version = headers["mcp-protocol-version"]
    # A pinned task starts at the handshake, so the client is sent back to a revision that has one.
    if version != VERSION or pinned:
        supported = rpc.VERSIONS if pinned else _ALL_VERSIONS
        problem = f"This URL does not speak {quote(version)}. It speaks {', '.join(supported)}."
        data = {"supported": supported, "requested": version}
        return rpc.failure(call, _UNSUPPORTED_VERSION, problem, data)
    if "id" not in call:
        return None
    meta = params.get("_meta")
    if not isinstance(meta, dict) or not {_VERSION_KEY, _CAPABILITIES_KEY} <= meta.keys():
        problem = f"params._meta should hold {_VERSION_KEY} and {_CAPABILITIES_KEY}."
        return rpc.failure(call, rpc.INVALID_PARAMS, problem)
    mirrored = {"MCP-Protocol-Version": meta[_VERSION_KEY], "Mcp-Method": method}
    if method == "tools/call" and isinstance(params.get("name"), str):
        mirrored["Mcp-Name"] = params["name"]
    for name, value in mirrored.items():
        if not isinstance(value, str) or headers.getlist(name) not in ([value], [_encoded(value)]):
            problem = f"The header {name} should be given once, as in the body: {quote(value)}."
            return rpc.failure(call, _HEADER_MISMATCH, problem)
    return None


def _encoded(value: str) -> str:
    """How a header carries what is not plain ASCII."""
    return f"=?base64?{b64encode(value.encode()).decode()}?="
