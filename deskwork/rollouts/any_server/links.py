"""The two lines to a server. Each bounds how long and how large a reply may be."""

import asyncio
import json
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from ipaddress import ip_address
from typing import Any, Protocol
from urllib.parse import quote, urlsplit

import httpx
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, WebSocketException
from websockets.frames import CloseCode

from deskwork.client import socket_url
from deskwork.core.errors import ConnectionLostError, DeskworkError, ServerFullError, TooLargeError
from deskwork.rollouts.any_server.openapi import Route, alternatives, as_dict

MOST_BYTES = 4 * 2**20
_SESSION_ENDINGS = ("id", "session", "token")
_GRADER_FAILURES = ("family_error", "judge_error", "journal_unavailable", "internal_error")


class ServerError(DeskworkError):
    """The server failed, or answered with something that is no result."""

    code = "server_error"


@dataclass(frozen=True)
class Refusal:
    """A call that the server turned down, which is feedback and no failure."""

    message: str
    raised: bool = False
    """Whether the environment's own code raised it, and not the check of the action's form."""


@dataclass
class Address:
    """Where a server is, and how patiently and how fast it is called."""

    url: str
    timeout: float = 60
    calls_a_second: float | None = None
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    _next_call: float = 0

    def __post_init__(self) -> None:
        parts = urlsplit(socket_url(self.url))
        self.socket = parts.geturl()
        scheme, path = parts.scheme.replace("ws", "http"), parts.path.removesuffix("/ws")
        self.base = parts._replace(scheme=scheme, path=path, query="").geturl()
        self.name = f"{scheme}://{parts.netloc.rpartition('@')[2]}{path}"
        """For messages: a URL may hold a password or a token."""
        self.host = parts.hostname or ""

    @property
    def loopback(self) -> bool:
        try:
            return ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"

    async def turn(self) -> None:
        if self.calls_a_second:
            now = time.monotonic()
            start = max(now, self._next_call)
            self._next_call = start + 1 / self.calls_a_second
            await asyncio.sleep(start - now)

    def client(self) -> httpx.AsyncClient:
        # A proxy cannot reach this machine's own server.
        return httpx.AsyncClient(
            headers=dict(self.headers), timeout=None, trust_env=not self.loopback
        )

    async def request(
        self, client: httpx.AsyncClient, method: str, path: str, **parts: Any
    ) -> tuple[int, bytes]:
        await self.turn()
        body = bytearray()
        try:
            async with (
                asyncio.timeout(self.timeout),
                client.stream(method, self.base + path, **parts) as response,
            ):
                async for chunk in response.aiter_bytes():
                    body += chunk
                    if len(body) > MOST_BYTES:
                        raise self.too_large()
        except TimeoutError:
            raise self.too_slow() from None
        except httpx.HTTPError as error:
            raise ConnectionLostError(f"Cannot reach {self.name}: {error!r}") from error
        return response.status_code, bytes(body)

    def too_large(self) -> TooLargeError:
        return TooLargeError(f"A reply of {self.name} was cut off at {MOST_BYTES >> 20} MiB.")

    def too_slow(self) -> ConnectionLostError:
        return ConnectionLostError(f"A reply of {self.name} was cut off after {self.timeout:g} s.")

    def decoded(self, body: str | bytes) -> Any:
        try:
            return json.loads(body)
        except (ValueError, RecursionError):
            raise ServerError(f"{self.name} answered {body[:80]!r}, which is not JSON.") from None


class Link(Protocol):
    async def reset(self, keys: Mapping[str, Any]) -> Any: ...

    async def step(self, action: Any) -> Any: ...

    async def state(self) -> Any: ...

    async def close(self) -> None: ...


class SocketLink:
    """OpenEnv's `/ws`. A socket that was lost is opened again at the next call."""

    def __init__(self, address: Address) -> None:
        self._address = address
        self._socket: ClientConnection | None = None

    async def open(self) -> ClientConnection:
        address = self._address
        try:
            self._socket = self._socket or await connect(
                address.socket,
                additional_headers=dict(address.headers),
                open_timeout=address.timeout,
                close_timeout=1,
                # A server that blocks its loop during a slow step answers no ping.
                ping_interval=None,
                max_size=MOST_BYTES,
                compression=None,
                proxy=None if address.loopback else True,
            )
        except (OSError, EOFError, WebSocketException) as error:
            raise ConnectionLostError(f"Cannot open {address.name}/ws: {error}") from error
        return self._socket

    async def reset(self, keys: Mapping[str, Any]) -> Any:
        return await self._ask("reset", keys)

    async def step(self, action: Any) -> Any:
        return await self._ask("step", action)

    async def state(self) -> Any:
        return await self._ask("state", None)

    async def close(self) -> None:
        socket, self._socket = self._socket, None
        if socket is not None:
            with suppress(ConnectionClosed):
                await socket.send('{"type": "close"}')
            await socket.close()

    async def _ask(self, kind: str, data: Any) -> Any:
        address = self._address
        message = {"type": kind} if data is None else {"type": kind, "data": data}
        await address.turn()
        socket = await self.open()
        try:
            async with asyncio.timeout(address.timeout):
                # A server that has closed the socket may have said why first.
                with suppress(ConnectionClosed):
                    await socket.send(json.dumps(message))
                reply = as_dict(address.decoded(await socket.recv()))
        except TimeoutError:
            await self.close()
            raise address.too_slow() from None
        except ConnectionClosed as closed:
            self._socket = None
            if closed.sent and closed.sent.code == CloseCode.MESSAGE_TOO_BIG:
                raise address.too_large() from None
            raise ConnectionLostError(f"{address.name} dropped the connection.") from closed
        if reply.get("type") != "error":
            return reply.get("data", reply)
        error = as_dict(reply.get("data")) or {"message": reply.get("data", reply.get("message"))}
        reason = str(error.get("message"))
        if error.get("code") == "CAPACITY_REACHED":
            await self.close()
            raise ServerFullError(f"{address.name} has no room for another session: {reason}")
        if error.get("reason") in _GRADER_FAILURES:
            raise ServerError(reason)
        raised = error.get("code") == "EXECUTION_ERROR"
        return Refusal(_problems(error.get("errors")) or reason, raised)


class HttpLink:
    """Hand-written routes. What reset returns and step asks for by name is the session."""

    def __init__(self, address: Address, reset: Route, step: Route, state: Route | None) -> None:
        self._address, self._reset, self._step, self._state = address, reset, step, state
        self._envelope = action_field(step)
        self._client = address.client()
        self.session: dict[str, Any] = {}

    async def reset(self, keys: Mapping[str, Any]) -> Any:
        reply = await self._call(self._reset, keys)
        top = as_dict(reply)
        parts = [as_dict(top.get(key)) for key in ("observation", "info", "metadata")]
        given = {_plain(key): value for part in (*parts, top) for key, value in part.items()}
        asked = [name for name in session_fields(self._step) if _plain(name) in given]
        self.session = {name: given[_plain(name)] for name in asked}
        return reply

    async def step(self, action: Any) -> Any:
        fields = {self._envelope: action} if self._envelope else action
        return await self._call(self._step, {**fields, **self.session})

    async def state(self) -> Any:
        return await self._call(self._state, self.session) if self._state else None

    async def close(self) -> None:
        await self._client.aclose()

    async def _call(self, route: Route, fields: Mapping[str, Any]) -> Any:
        default = "query" if route.body is None and route.method == "GET" else "body"
        parts: dict[str, dict[str, Any]] = {"query": {}, "header": {}, "path": {}, "body": {}}
        for name, value in fields.items():
            parts.get(route.places.get(name, default), parts["body"])[name] = value
        path = route.path
        for name, value in parts["path"].items():
            path = path.replace(f"{{{name}}}", quote(str(value), safe=""))
        headers = {name: str(value) for name, value in parts["header"].items()}
        status, body = await self._address.request(
            self._client,
            route.method,
            path,
            params=parts["query"],
            headers={"Content-Type": "application/json", **headers},
            # httpx's own encoder refuses NaN, which Python's servers read.
            content=None if route.method == "GET" else json.dumps(parts["body"]),
        )
        if 200 <= status < 300:
            return self._address.decoded(body)
        text = body[:4000].decode(errors="replace")
        with suppress(ValueError):
            detail = as_dict(json.loads(text)).get("detail", text)
            text = _problems(detail) or str(detail)
        if status in (429, 503):
            raise ServerFullError(f"{self._address.name} is busy ({status}): {text[:200]}")
        if not 400 <= status < 500:
            raise ServerError(f"{self._address.name} answered {status}: {text[:200]}")
        return Refusal(text)


def session_fields(step: Route) -> list[str]:
    """Beside an action's own fields, only a name such as `session_id` is the session's."""
    return [
        name
        for name in step.fields
        if _plain(name).endswith(_SESSION_ENDINGS)
        and (name in step.places or action_field(step) or _plain(name).startswith(("ses", "epi")))
    ]


def action_field(step: Route) -> str | None:
    """The field of a step's body that holds the whole action, if the body is not the action."""
    members = alternatives(as_dict(step.body_fields.get("action", {"type": "absent"})))
    return "action" if all(m.get("type", "object") == "object" for m in members) else None


def _plain(name: str) -> str:
    return name.lower().removeprefix("x-").replace("-", "_")


def _problems(errors: Any) -> str:
    """Pydantic's list of errors, a line each."""
    lines = []
    for error in map(as_dict, errors if isinstance(errors, list) else []):
        place = error.get("loc")
        where = ".".join(map(str, place)) if isinstance(place, list) else ""
        lines.append(f"{where.removeprefix('body.')}: {error.get('msg')}")
    return "\n".join(lines)
