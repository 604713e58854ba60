"""The client's line to one session, which outlasts any one socket."""

import asyncio
import json
import logging
import random
import socket
import time
import uuid
from contextlib import suppress
from typing import Any
from urllib.parse import urlencode, urlsplit

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, InvalidStatus, WebSocketException
from websockets.frames import CloseCode

from deskwork.core.errors import (
    ConnectionLostError,
    DeskworkError,
    InvalidRequestError,
    JournalError,
    ServerFullError,
    UnauthorizedError,
    error_from_code,
)

_SCHEMES = {"http": "ws", "https": "wss", "ws": "ws", "wss": "wss"}
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_FIRST_PAUSE, _LONGEST_PAUSE = 0.05, 2.0
_GOODBYE_SECONDS = 5
_DEAD_HOST_SECONDS = 20


class _SetbackError(Exception):
    """A failure, its one argument, that may pass. The call can then be sent again."""


def shows_no_key(record: logging.LogRecord) -> bool:
    """A log filter. At the debug level, `websockets` logs each header of a handshake."""
    first = record.args[0] if isinstance(record.args, tuple) and record.args else None
    return not (isinstance(first, str) and first.lower() in ("authorization", "x-api-key"))


def socket_url(base_url: str) -> str:
    """The address of a server's `/ws`."""
    parts = urlsplit(base_url if "://" in base_url else f"http://{base_url}")
    if parts.scheme not in _SCHEMES or not parts.hostname:
        raise InvalidRequestError(f"{base_url!r} is not an http or https URL.")
    path = f"{parts.path.rstrip('/').removesuffix('/ws')}/ws"
    return parts._replace(scheme=_SCHEMES[parts.scheme], path=path).geturl()


class Link:
    def __init__(self, base_url: str, api_key: str | None, session_id: str | None) -> None:
        if api_key and not (api_key.isascii() and api_key.isprintable()):
            raise InvalidRequestError("The API key should hold only printable ASCII characters.")
        logging.getLogger("websockets.client").addFilter(shows_no_key)
        self.session_id = session_id
        self._url = urlsplit(socket_url(base_url))
        # Errors name the server without a password or query that its URL may hold.
        self._server = f"{self._url.scheme}://{self._url.netloc.rpartition('@')[2]}{self._url.path}"
        self._headers = {"X-API-Key": api_key} if api_key else {}
        self._socket: ClientConnection | None = None
        self._has_connected = False
        self._one_at_a_time = asyncio.Lock()

    @property
    def connected(self) -> bool:
        return self._socket is not None

    async def connect(self, timeout: float) -> None:
        async with self._one_at_a_time:
            try:
                await self._connected(timeout)
            except _SetbackError as setback:
                raise setback.args[0] from setback.__cause__

    async def ask(
        self, kind: str, data: Any, request_id: str | None, timeout: float, retry_seconds: float
    ) -> Any:
        """The reply's data. Every try carries one `request_id`, so a step counts once."""
        request_id = uuid.uuid4().hex if request_id is None else request_id
        message = json.dumps({"type": kind, "data": data, "request_id": request_id})
        give_up, pause = None, _FIRST_PAUSE
        async with self._one_at_a_time:
            while True:
                try:
                    return await self._try(kind, message, request_id, timeout)
                except _SetbackError as setback:
                    give_up = give_up or time.monotonic() + retry_seconds
                    if not self._has_connected or time.monotonic() >= give_up:
                        raise setback.args[0] from setback.__cause__
                    # Spread out, so that thousands of clients do not all return at one moment.
                    await asyncio.sleep(pause * random.uniform(0.5, 1))
                    pause = min(2 * pause, _LONGEST_PAUSE)

    async def close(self) -> None:
        open_socket, self._socket, self.session_id = self._socket, None, None
        if open_socket is not None:
            with suppress(ConnectionClosed, TimeoutError):
                async with asyncio.timeout(_GOODBYE_SECONDS):
                    await open_socket.send('{"type": "close"}')
                    await open_socket.wait_closed()
            await open_socket.close()

    async def _try(self, kind: str, message: str, request_id: str, timeout: float) -> Any:
        line = await self._connected(timeout)
        try:
            async with asyncio.timeout(timeout):
                # A server that has closed the socket may have said why first.
                with suppress(ConnectionClosed):
                    await line.send(message)
                reply = json.loads(await line.recv())
                # The late answer to a call that timed out comes first, and is not this one's.
                while reply.get("request_id", request_id) != request_id:
                    self._note_session(reply)
                    reply = json.loads(await line.recv())
        except TimeoutError:
            raise TimeoutError(f"No answer to {kind} in {timeout:g} seconds.") from None
        except ConnectionClosed as closed:
            self._socket = None
            lost = ConnectionLostError(f"The connection to {self._server} was lost: {closed}")
            too_big = closed.rcvd and closed.rcvd.code == CloseCode.MESSAGE_TOO_BIG
            raise lost if too_big else _SetbackError(lost) from closed
        if reply["type"] != "error":
            self._note_session(reply)
            return reply["data"]
        error = error_from_code(reply["data"].get("reason"), reply["data"]["message"])
        resumed = reply.get("resumed", True)
        if not resumed:
            self._socket = None
            await line.close()
        if isinstance(error, JournalError) or (isinstance(error, ServerFullError) and not resumed):
            raise _SetbackError(error)
        if kind == "reset" and not resumed:
            # A new episode loses nothing by starting in a new session.
            self.session_id = None
            return await self._try(kind, message, request_id, timeout)
        raise error

    def _note_session(self, reply: dict[str, Any]) -> None:
        metadata = reply["data"].get("metadata", {}) if reply["type"] == "observation" else {}
        if "forked_at" not in metadata:
            self.session_id = metadata.get("session_id", self.session_id)

    async def _connected(self, timeout: float) -> ClientConnection:
        if self._socket is not None:
            return self._socket
        resume = "" if self.session_id is None else urlencode({"session_id": self.session_id})
        query = "&".join(filter(None, (self._url.query, resume)))
        try:
            self._socket = await connect(
                self._url._replace(query=query).geturl(),
                additional_headers=self._headers,
                open_timeout=timeout,
                # A trainer may block its loop for minutes; that must not count as a dead peer.
                ping_timeout=None,
                max_size=None,
                compression=None,
                proxy=None if self._url.hostname in _LOOPBACK else True,
            )
        except (OSError, EOFError, WebSocketException) as error:
            raise self._not_connected(error) from error
        self._has_connected = True
        if hasattr(socket, "TCP_USER_TIMEOUT"):
            # A machine that loses power closes nothing. Its silence must count as a close.
            with suppress(OSError, AttributeError):
                self._socket.transport.get_extra_info("socket").setsockopt(
                    socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, _DEAD_HOST_SECONDS * 1000
                )
        return self._socket

    def _not_connected(self, error: Exception) -> DeskworkError | _SetbackError:
        problem = f"Cannot connect to {self._server}: {error}"
        if isinstance(error, InvalidStatus) and error.response.status_code in (401, 403):
            with suppress(ValueError, LookupError, TypeError):
                problem = json.loads(error.response.body)["error"]["message"]
            return UnauthorizedError(problem)
        return _SetbackError(ConnectionLostError(problem))
