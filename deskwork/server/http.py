"""The plumbing that HTTP routes share.

Routes read their own bodies. That way `curl -d` needs no content type, and a malformed action
reaches the episode as feedback instead of being refused by the framework.
"""

from collections.abc import Mapping
from typing import Any

from fastapi import Request, Response
from pydantic_core import to_json
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from deskwork.core.errors import (
    DeskworkError,
    InvalidRequestError,
    JournalError,
    NotFoundError,
    OutOfOrderError,
    ServerFullError,
    TooLargeError,
    UnauthorizedError,
)
from deskwork.server.desk import Desk
from deskwork.server.wire import as_object, check_size, error_body


class ForbiddenError(DeskworkError):
    """A call from another origin's page, or to a host that is not ours."""

    code = "forbidden"


_STATUSES: dict[type[DeskworkError], int] = {
    UnauthorizedError: 401,
    ForbiddenError: 403,
    NotFoundError: 404,
    OutOfOrderError: 409,
    TooLargeError: 413,
    InvalidRequestError: 422,
    ServerFullError: 503,
    JournalError: 503,
}
_HEADERS = {401: {"WWW-Authenticate": 'Basic realm="Deskwork"'}, 503: {"Retry-After": "5"}}


def desk_of(request: Request) -> Desk:
    desk: Desk = request.app.state.desk
    return desk


def route_path(scope: Scope) -> str:
    """The path, without a proxy's prefix."""
    path: str = scope["path"]
    return path.removeprefix(scope.get("root_path", ""))


async def read_json(request: Request) -> Any:
    """The body, or None where it is empty."""
    body = await request.body()
    return await desk_of(request).decode(body) if body.strip() else None


async def read_object(request: Request) -> dict[str, Any]:
    body = await read_json(request)
    return {} if body is None else as_object(body, "The body")


def respond(body: Any, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(to_json(body), status, headers, media_type="application/json")


def refuse(error: DeskworkError) -> Response:
    status = next((code for kind, code in _STATUSES.items() if isinstance(error, kind)), 500)
    return respond(error_body(error), status, _HEADERS.get(status))


def documented_body(schema: dict[str, Any], examples: dict[str, Any]) -> dict[str, Any]:
    """The `openapi_extra` of a route that reads its own body."""
    named = {name: {"value": value} for name, value in examples.items()}
    return {"requestBody": {"content": {"application/json": {"schema": schema, "examples": named}}}}


class BodyLimit:
    """Refuses a body past the limit, on every route and without holding more than the limit."""

    def __init__(self, app: ASGIApp, desk: Desk) -> None:
        self._app = app
        self._desk = desk

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        body, more = bytearray(), True
        try:
            declared = Request(scope).headers.get("content-length", "")
            check_size(int(declared) if declared.isdecimal() else 0, self._desk.settings)
            while more:
                message = await receive()
                if message["type"] == "http.disconnect":
                    return None
                body += message.get("body", b"")
                more = message.get("more_body", False)
                check_size(len(body), self._desk.settings)
        except TooLargeError as error:
            return await refuse(self._desk.refusal(error))(scope, receive, send)

        unread: list[Message] = [{"type": "http.request", "body": bytes(body)}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        return await self._app(scope, replay, send)
