"""`/mcp`: the JSON-RPC handshake of the Model Context Protocol. It lists no tools."""

from typing import Any

from fastapi import APIRouter, Request, Response

from deskwork.core.errors import InvalidRequestError
from deskwork.core.names import quote
from deskwork.server.http import documented_body, read_json, respond
from deskwork.server.info_routes import PACKAGE

router = APIRouter(tags=["mcp"])

_PARSE_ERROR = -32700
_INVALID_REQUEST = -32600
_METHOD_NOT_FOUND = -32601
_RESULTS: dict[str, Any] = {
    "initialize": {
        "protocolVersion": "2025-06-18",
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "deskwork", "version": PACKAGE["Version"]},
    },
    "ping": {},
    "tools/list": {"tools": []},
}
_DOC = documented_body({"type": "object"}, {"Ping": {"jsonrpc": "2.0", "id": 1, "method": "ping"}})


def answer(call: Any) -> dict[str, Any] | None:
    """The reply to one JSON-RPC message. A notification gets none."""
    fields = call if isinstance(call, dict) else {}
    call_id, method = fields.get("id"), fields.get("method")
    if type(call_id) not in (str, int):
        call_id = None
    if fields.get("jsonrpc") != "2.0" or not isinstance(method, str):
        return _error(call_id, _INVALID_REQUEST, 'A request needs "jsonrpc": "2.0" and a method.')
    if "id" not in fields and method.startswith("notifications/"):
        return None
    if method not in _RESULTS:
        return _error(call_id, _METHOD_NOT_FOUND, f"Unknown method {quote(method)}.")
    return {"jsonrpc": "2.0", "id": call_id, "result": _RESULTS[method]}


@router.post("/mcp", openapi_extra=_DOC)
async def mcp(request: Request) -> Response:
    """JSON-RPC 2.0."""
    try:
        reply = answer(await read_json(request))
    except InvalidRequestError as error:
        reply = _error(None, _PARSE_ERROR, str(error))
    return Response(status_code=202) if reply is None else respond(reply)


def _error(call_id: str | int | None, code: int, message: str) -> dict[str, Any]:
    return {"jsonrpc": "2.0", "id": call_id, "error": {"code": code, "message": message}}
