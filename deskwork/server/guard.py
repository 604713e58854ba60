"""Who may call at all: the API key, and the refusal of other origins' pages."""

import base64
import logging
from collections.abc import Iterator
from secrets import compare_digest

from fastapi import FastAPI
from starlette.datastructures import Headers
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Receive, Scope, Send

from deskwork.client.link import shows_no_key
from deskwork.core.errors import UnauthorizedError
from deskwork.core.names import quote
from deskwork.server.desk import Desk
from deskwork.server.http import BodyLimit, ForbiddenError, refuse, route_path
from deskwork.server.origins import host_is_ours, page_is_ours
from deskwork.server.socket import Shortcut

_OPEN_PATHS = ("/health", "/health/live")


def install_guards(app: FastAPI, desk: Desk) -> None:
    """Guard every route of `app`, those mounted later included."""
    # The last one added runs first, so a body is read only once its sender is let in.
    app.add_middleware(BodyLimit, desk=desk)
    app.add_middleware(Shortcut)
    app.add_middleware(Guard, desk=desk)
    if origins := desk.settings.allowed_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=origins,
            allow_methods=["*"],
            allow_headers=["*"],
            expose_headers=["Mcp-Session-Id"],
        )
    for is_safe in (_names_no_socket, shows_no_key):
        logging.getLogger("uvicorn.error").addFilter(is_safe)


class Guard:
    def __init__(self, app: ASGIApp, desk: Desk) -> None:
        self._app = app
        self._desk = desk
        key = desk.settings.api_key
        self._key = None if key is None else key.get_secret_value().strip().encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan":
            try:
                self._check(HTTPConnection(scope))
            except (ForbiddenError, UnauthorizedError) as error:
                return await refuse(self._desk.refusal(error))(scope, receive, send)
        return await self._app(scope, receive, send)

    def _check(self, request: HTTPConnection) -> None:
        settings = self._desk.settings
        if route_path(request.scope) in _OPEN_PATHS:
            return
        if not host_is_ours(request, settings.allowed_hosts):
            raise ForbiddenError(
                f"This server does not answer to the host {quote(request.headers['host'])}. "
                "If that name is yours, serve with --allowed-host."
            )
        if not page_is_ours(request, settings.allowed_origins):
            raise ForbiddenError(
                "A page from another origin may not call this server. "
                "If that page is yours, serve with --allowed-origin."
            )
        if self._key is not None and not any(
            given and compare_digest(given, self._key) for given in _keys_in(request.headers)
        ):
            raise UnauthorizedError(
                "This server needs its API key. Send it as 'Authorization: Bearer KEY', set "
                "DESKWORK_API_KEY for the client, or give it to a browser as the password."
            )


def _keys_in(headers: Headers) -> Iterator[bytes]:
    yield headers.get("x-api-key", "").encode("latin-1")
    scheme, _, credentials = headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        yield credentials.strip().encode("latin-1")
    elif scheme.lower() == "basic":
        try:
            yield base64.b64decode(credentials).partition(b":")[2]
        except ValueError:
            return


def _names_no_socket(record: logging.LogRecord) -> bool:
    """Uvicorn logs each socket's URL even with no access log, and that can hold a session id."""
    message = str(record.msg)
    return '"WebSocket %s"' not in message and not message.startswith("connection ")
