"""The client: episodes on a Deskwork server, over one WebSocket."""

import asyncio
import json
import threading
import uuid
from collections.abc import Coroutine, Generator
from typing import Any, NoReturn, Protocol, Self, TypeVar
from urllib.parse import urlsplit

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, WebSocketException

from deskwork.core import RawAction
from deskwork.core.actions import as_payload
from deskwork.core.errors import ConnectionLostError, InvalidRequestError, error_from_code
from deskwork.models import (
    DeskworkAction,
    DeskworkObservation,
    DeskworkState,
    StepResult,
    read_result,
)

__all__ = ["DeskworkAction", "DeskworkEnv", "DeskworkObservation", "SyncDeskworkEnv"]

T = TypeVar("T")

_SCHEMES = {"http": "ws", "https": "wss", "ws": "ws", "wss": "wss"}
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class ContainerProvider(Protocol):
    """The part of OpenEnv's container providers that the client uses."""

    def start_container(self, image: str, **options: Any) -> str: ...

    def wait_for_ready(self, base_url: str, timeout_s: float = ...) -> None: ...

    def stop_container(self) -> None: ...


def socket_url(base_url: str) -> str:
    """The address of a server's `/ws`."""
    parts = urlsplit(base_url if "://" in base_url else f"http://{base_url}")
    if parts.scheme not in _SCHEMES or not parts.hostname:
        raise InvalidRequestError(f"{base_url!r} is not an http or https URL.")
    path = f"{parts.path.rstrip('/').removesuffix('/ws')}/ws"
    return parts._replace(scheme=_SCHEMES[parts.scheme], path=path).geturl()


class DeskworkEnv:
    """An asynchronous client, which `.sync()` turns into a blocking one.

    Choose the reward for your trainer. If it takes the last reward, keep the default,
    `reward_mode="progress"`: each reward is the score so far. If it sums rewards, reset with
    `reward_mode="delta"`: they then add up to the final score. Summing `progress` pays for
    stalling.

    A model's mistake is a result with `observation.error` set. Anything else raises a
    `DeskworkError`, or `TimeoutError` after `timeout` seconds. A step that timed out may still be
    applied, and `state()` tells.
    """

    def __init__(
        self,
        base_url: str = "http://localhost:8000",
        timeout: float = 60.0,
        provider: ContainerProvider | None = None,
    ) -> None:
        self.base_url = base_url
        self.timeout = timeout
        self._url = socket_url(base_url)
        self._provider = provider
        self._socket: ClientConnection | None = None
        self._one_at_a_time = asyncio.Lock()

    @classmethod
    def from_docker_image(
        cls,
        image: str,
        provider: ContainerProvider | None = None,
        timeout: float = 60.0,
        wait_timeout: float | None = None,
        **options: Any,
    ) -> Self:
        """Start a container and wait until it is ready. Closing the client stops it."""
        if provider is None:
            # Importing OpenEnv takes seconds, which no other use of the client should pay.
            from openenv.core.containers.runtime import LocalDockerProvider

            provider = LocalDockerProvider()
        try:
            base_url = provider.start_container(image, **options)
            patience = {} if wait_timeout is None else {"timeout_s": wait_timeout}
            provider.wait_for_ready(base_url, **patience)
        except BaseException:
            provider.stop_container()
            raise
        return cls(base_url, timeout, provider)

    async def connect(self) -> Self:
        """Connect now. Otherwise the first call does."""
        async with self._one_at_a_time:
            await self._connected()
        return self

    async def reset(self, task_id: int | str | None = None, **keys: Any) -> StepResult:
        """Start an episode. Keys: `seed`, `split`, `data`, `reward_mode`, `episode_id`."""
        return read_result(await self._ask("reset", {"task_id": task_id, **keys}))

    async def step(self, action: RawAction) -> StepResult:
        """Take one action: typed, in any JSON spelling, or a model's raw reply."""
        return read_result(await self._ask("step", as_payload(action)))

    async def state(self) -> DeskworkState:
        return DeskworkState.model_validate(await self._ask("state", {}))

    async def close(self) -> None:
        """End the session, and stop the container if the client started one."""
        socket, self._socket = self._socket, None
        provider, self._provider = self._provider, None
        try:
            if socket is not None:
                await socket.close()
        finally:
            if provider is not None:
                await asyncio.to_thread(provider.stop_container)

    def sync(self) -> "SyncDeskworkEnv":
        if self._socket is not None:
            raise InvalidRequestError("Call sync() on a client that has not connected yet.")
        return SyncDeskworkEnv(self)

    def __await__(self) -> Generator[Any, None, Self]:
        return self.__aenter__().__await__()

    # AutoEnv hands `from_docker_image()` to `asyncio.run`, which takes only a coroutine. These two
    # make the client one that has already finished, with itself as the result.
    def send(self, value: None) -> NoReturn:
        raise StopIteration(self)

    def throw(self, error: BaseException) -> NoReturn:
        raise error

    async def __aenter__(self) -> Self:
        try:
            return await self.connect()
        except BaseException:
            await self.close()
            raise

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def _connected(self) -> ClientConnection:
        if self._socket is None:
            try:
                self._socket = await connect(
                    self._url,
                    open_timeout=self.timeout,
                    # A trainer may block its loop for minutes; that must not count as a dead peer.
                    ping_timeout=None,
                    max_size=None,
                    compression=None,
                    proxy=None if urlsplit(self._url).hostname in _LOOPBACK else True,
                )
            except (OSError, WebSocketException) as error:
                raise ConnectionLostError(f"Cannot connect to {self._url}: {error}") from error
        return self._socket

    async def _ask(self, kind: str, data: Any) -> Any:
        request_id = uuid.uuid4().hex
        message = json.dumps({"type": kind, "data": data, "request_id": request_id})
        async with self._one_at_a_time:
            socket = await self._connected()
            try:
                async with asyncio.timeout(self.timeout):
                    await socket.send(message)
                    reply = json.loads(await socket.recv())
                    # The late answer to a call that timed out comes first, and is not this one's.
                    while reply.get("request_id", request_id) != request_id:
                        reply = json.loads(await socket.recv())
            except TimeoutError:
                raise TimeoutError(f"No answer to {kind} in {self.timeout:g} seconds.") from None
            except ConnectionClosed as error:
                self._socket = None
                raise ConnectionLostError(
                    f"The connection to {self._url} was lost, and its episode with it: {error}"
                ) from error
        if reply["type"] == "error":
            raise error_from_code(reply["data"].get("reason"), reply["data"]["message"])
        return reply["data"]


class SyncDeskworkEnv:
    """`DeskworkEnv` with blocking calls. It has a thread of its own, so notebooks can use it."""

    def __init__(self, env: DeskworkEnv) -> None:
        self._env = env
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def reset(self, task_id: int | str | None = None, **keys: Any) -> StepResult:
        return self._run(self._env.reset(task_id, **keys))

    def step(self, action: RawAction) -> StepResult:
        return self._run(self._env.step(action))

    def state(self) -> DeskworkState:
        return self._run(self._env.state())

    def close(self) -> None:
        if self._loop.is_closed():
            return
        try:
            self._run(self._env.close())
        finally:
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()

    def __enter__(self) -> Self:
        try:
            self._run(self._env.connect())
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _run(self, call: Coroutine[Any, Any, T]) -> T:
        if self._loop.is_closed():
            call.close()
            raise ConnectionLostError("The client is closed.")
        return asyncio.run_coroutine_threadsafe(call, self._loop).result()
