"""JSON-RPC 2.0, and the part of MCP that needs no episode."""

from typing import Any

from deskwork.core.errors import DeskworkError, InvalidRequestError, NotFoundError, OutOfOrderError
from deskwork.core.names import quote
from deskwork.server.info_routes import PACKAGE

Json = dict[str, Any]

VERSIONS = ("2025-03-26", "2025-06-18", "2025-11-25")
"""Those that begin with `initialize`."""
BATCH_VERSION = VERSIONS[0]
"""The one with batches. A request that states no version is taken to be in it."""
SERVER = {"name": "deskwork", "version": PACKAGE["Version"]}

PARSE_ERROR = -32700
INVALID_REQUEST = -32600
_METHOD_NOT_FOUND = -32601
INVALID_PARAMS = -32602
_INTERNAL_ERROR = -32603
_CALLERS_FAULTS = (InvalidRequestError, NotFoundError, OutOfOrderError)


def method_of(call: Any) -> str | None:
    """The method of a well-formed message."""
    if not isinstance(call, dict) or call.get("jsonrpc") != "2.0":
        return None
    method = call.get("method")
    return method if isinstance(method, str) else None


def params_of(call: Any) -> Json:
    """The parameters of any message, however malformed."""
    params = call.get("params") if isinstance(call, dict) else None
    return params if isinstance(params, dict) else {}


def greeting(version: object) -> Json:
    """The result of `initialize`, in the version asked for if we speak it."""
    return {
        "protocolVersion": version if version in VERSIONS else VERSIONS[-1],
        "capabilities": {"tools": {"listChanged": True}},
        "serverInfo": SERVER,
    }


def answer(call: Any) -> Json | None:
    """The reply to one message where no episode is on offer. A notification gets none."""
    match method := method_of(call):
        case None:
            problem = 'A request is one object, with "jsonrpc": "2.0" and a method.'
            return failure(call, INVALID_REQUEST, problem)
        case "initialize":
            return success(call, greeting(params_of(call).get("protocolVersion")))
        case "ping":
            return success(call, {})
        case "tools/list":
            return success(call, {"tools": []})
        case _ if "id" not in call and method.startswith("notifications/"):
            return None
    return unknown_method(call)


def unknown_method(call: Json) -> Json:
    return failure(call, _METHOD_NOT_FOUND, f"Unknown method {quote(call['method'])}.")


def success(call: Any, result: Json) -> Json:
    return {**_reply_to(call), "result": result}


def failure(call: Any, code: int, message: str, data: Json | None = None) -> Json:
    error = {"code": code, "message": message}
    return {**_reply_to(call), "error": error if data is None else {**error, "data": data}}


def refusal(call: Any, error: DeskworkError) -> Json:
    """One of our errors, with its own code as the `reason`."""
    code = INVALID_PARAMS if isinstance(error, _CALLERS_FAULTS) else _INTERNAL_ERROR
    return failure(call, code, str(error), {"reason": error.code})


def _reply_to(call: Any) -> Json:
    call_id = call.get("id") if isinstance(call, dict) else None
    return {"jsonrpc": "2.0", "id": call_id if type(call_id) in (str, int) else None}
