"""`/ws`: one session a socket, in OpenEnv's dialect or the flat one."""

import asyncio
from contextlib import suppress
from typing import Any

from fastapi import APIRouter, WebSocket, WebSocketDisconnect
from pydantic_core import to_json
from starlette.types import ASGIApp, Receive, Scope, Send

from deskwork.core import State
from deskwork.core.errors import (
    DeskworkError,
    InvalidJsonError,
    InvalidRequestError,
    OutOfOrderError,
    ServerFullError,
    TooLargeError,
    UnknownSessionError,
)
from deskwork.core.names import unknown_name
from deskwork.server import mcp
from deskwork.server.desk import Desk
from deskwork.server.http import route_path
from deskwork.server.sessions import Session
from deskwork.server.wire import (
    as_object,
    error_body,
    fork_body,
    read_at_step,
    read_request_id,
    result_body,
)

router = APIRouter()


class UnknownTypeError(InvalidRequestError):
    """A message of a kind that neither dialect has."""


_PATHS = ("/ws", "/text/ws")
_KINDS = ("reset", "step", "state", "fork", "close", "mcp")
_OPENENV_CODES: dict[type[DeskworkError], str] = {
    InvalidJsonError: "INVALID_JSON",
    UnknownTypeError: "UNKNOWN_TYPE",
    InvalidRequestError: "VALIDATION_ERROR",
    TooLargeError: "VALIDATION_ERROR",
    OutOfOrderError: "SESSION_ERROR",
    UnknownSessionError: "SESSION_ERROR",
    ServerFullError: "CAPACITY_REACHED",
}


class Connection:
    """One socket's messages. No error ends it, and each reply is in its message's dialect."""

    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._session: Session | None = None
        self._resumed_id: str | None = None
        self._flat = False
        self.closed = False

    async def answer(self, raw: bytes) -> dict[str, Any] | None:
        echo = {}
        try:
            message = as_object(await self._desk.decode(raw), "A message")
            if "type" in message or "action" in message:
                self._flat = "type" not in message
            given_id = message.pop("request_id", None)
            if (request_id := read_request_id(given_id)) is not None:
                echo = {"request_id": given_id}
            if self._flat:
                reply = await self._handle(message.pop("action", None), message, request_id)
            else:
                reply = await self._handle(message.get("type"), message.get("data"), request_id)
        except Exception as error:
            reply = self.refuse(error)
        return reply and reply | echo

    def refuse(self, cause: Exception) -> dict[str, Any]:
        error = self._desk.refusal(cause)
        if self._flat:
            return error_body(error)
        codes = (code for kind, code in _OPENENV_CODES.items() if isinstance(error, kind))
        data = {"code": next(codes, "EXECUTION_ERROR"), "reason": error.code, "message": str(error)}
        return {"type": "error", "data": data}

    async def resume(self, session_id: str) -> dict[str, Any] | None:
        """Go on with a session. If that cannot be done, the connection ends with this reply."""
        try:
            session = await self._desk.find(session_id)
            if session not in self._desk.sessions and not session.episode.done:
                await self._desk.sync.make_room()
                self._desk.sessions.add(session)
        except Exception as error:
            self.closed = True
            return self.refuse(error) | {"resumed": False}
        self._hold(session)
        self._resumed_id = session.id
        return None

    def end(self) -> None:
        """Let go of the session. Only a `close` message ends it for good."""
        self._hold(None)

    def _hold(self, session: Session | None) -> None:
        if session is not self._session:
            if self._session is not None:
                self._desk.sessions.detach(self._session)
            if session is not None:
                self._desk.sessions.attach(session)
            self._session = session

    async def _handle(self, kind: Any, data: Any, request_id: str | None) -> dict[str, Any] | None:
        desk = self._desk
        match kind:
            case "step" if mcp.is_tool_action(data):
                outcome = await mcp.take_tool_action(self._exchange(), data, request_id)
                return {"type": "observation", "data": outcome}
            case "step":
                session = self._current()
                result = await desk.take(session, as_object(data, "data"), request_id)
                return self._result(result_body(session, result))
            case "reset":
                keys = {} if data is None else as_object(data, "data")
                self._hold(await desk.open(keys, "websocket", self._session, connected=True))
                return self._result(result_body(self._current()))
            case "state":
                state = await self._state()
                return {"state": state} if self._flat else {"type": "state", "data": state}
            case "fork":
                at_step = read_at_step({} if data is None else as_object(data, "data"))
                return self._result(
                    fork_body(await desk.fork(self._current(), at_step, "websocket"))
                )
            case "mcp":
                exchange = self._exchange()
                reply = await exchange.answer(data)
                self._hold(exchange.opened or self._session)
                return reply and {"type": "mcp", "data": reply}
            case "close":
                self.closed = True
                # As in OpenEnv, a session that was opened elsewhere is for its opener to end.
                if self._session is not None and self._session.id != self._resumed_id:
                    await desk.end(self._session)
                return None
        raise UnknownTypeError(unknown_name("action" if self._flat else "type", kind, _KINDS))

    def _exchange(self) -> mcp.Exchange:
        return mcp.Exchange(self._desk, self._session.id if self._session else None, connected=True)

    def _current(self) -> Session:
        if self._session is None:
            raise OutOfOrderError("There is no episode yet. Reset first.")
        return self._session

    async def _state(self) -> State:
        session = self._current()
        try:
            async with session.lock:
                await self._desk.sync.refresh(session)
        except UnknownSessionError:
            # A finished episode may have given up its slot and expired. Its socket still reads it.
            if not session.episode.done:
                raise
        return session.episode.state()

    def _result(self, body: dict[str, Any]) -> dict[str, Any]:
        if not self._flat:
            return {"type": "observation", "data": body}
        outcome = {"reward": body["reward"], "done": body["done"]}
        return {**body, "observation": {**vars(body["observation"]), **outcome}}


@router.websocket(_PATHS[0])
@router.websocket(_PATHS[1])
async def converse(socket: WebSocket) -> None:
    connection = Connection(socket.app.state.desk)
    await socket.accept()
    try:
        with suppress(WebSocketDisconnect):
            session_id = socket.query_params.get("session_id")
            if session_id is not None and (refusal := await connection.resume(session_id)):
                await socket.send_text(to_json(refusal).decode())
            while not connection.closed:
                frame = await socket.receive()
                if frame["type"] == "websocket.disconnect":
                    return
                reply = await connection.answer(
                    frame.get("bytes") or (frame.get("text") or "").encode()
                )
                if reply is not None:
                    await socket.send_text(to_json(reply).decode())
                # An idle socket should not keep its last message in memory.
                del frame, reply
            # The slot is free before the client sees the close, so that it can reconnect at once.
            connection.end()
            await socket.close()
    finally:
        connection.end()


class Shortcut:
    """Takes a socket straight to `converse`, in a task of its own.

    The router's frames would cost each socket a fifth more memory. And each time that a task wakes,
    it climbs through every frame that it is in, the middleware's too.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket" and route_path(scope) in _PATHS:
            await asyncio.create_task(converse(WebSocket(scope, receive, send)))
        else:
            await self._app(scope, receive, send)
