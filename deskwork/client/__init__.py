"""The client: episodes on a Deskwork server, over one WebSocket."""

import asyncio
import os
import threading
from collections.abc import Coroutine, Generator
from typing import TYPE_CHECKING, Any, NoReturn, Protocol, Self, TypeVar

from deskwork.client.link import Link, socket_url
from deskwork.client.results import read_result
from deskwork.core import Observation as DeskworkObservation
from deskwork.core import RawAction, StepResult
from deskwork.core import State as DeskworkState
from deskwork.core.actions import as_payload
from deskwork.core.errors import ConnectionLostError, InvalidRequestError
from deskwork.lazy import lazy_exports

if TYPE_CHECKING:
    from deskwork.client.actions import DeskworkAction
else:
    # It imports every family, which a client that sends text has no use for.
    __getattr__ = lazy_exports(__name__, {"DeskworkAction": "actions"})

__all__ = ["DeskworkAction", "DeskworkEnv", "DeskworkObservation", "SyncDeskworkEnv", "socket_url"]

T = TypeVar("T")


class ContainerProvider(Protocol):
    """The part of OpenEnv's container providers that the client uses."""

    def start_container(self, image: str, **options: Any) -> str: ...

    def wait_for_ready(self, base_url: str, timeout_s: float = ...) -> None: ...

    def stop_container(self) -> None: ...


class DeskworkEnv:
    """An asynchronous client, which `.sync()` turns into a blocking one.

    Choose the reward for your trainer. If it takes the last reward, keep the default,
    `reward_mode="progress"`: each reward is the score so far. If it sums rewards, reset with
    `reward_mode="delta"`: they then add up to the final score. Summing `progress` pays for
    stalling.

    A model's mistake is a result with `observation.error` set. Anything else raises a
    `DeskworkError`, or `TimeoutError` after `timeout` seconds. A step that timed out may still be
    applied, and `state()` tells.

    If the server or its database goes away, a call reconnects and resends for `retry_seconds`, and
    a step counts once. `api_key` defaults to `DESKWORK_API_KEY`. `session_id` joins a session.
    """

    def __init__(
        self,
        base_url: str = "http://localhost:8000",
        timeout: float = 60.0,
        provider: ContainerProvider | None = None,
        *,
        api_key: str | None = None,
        session_id: str | None = None,
        retry_seconds: float = 60.0,
    ) -> None:
        self.base_url = base_url
        self.timeout = timeout
        self.retry_seconds = retry_seconds
        self.result: StepResult | None = None
        """The latest result. In a new fork, that of the step where it branched."""
        self._provider = provider
        self._api_key = (os.getenv("DESKWORK_API_KEY", "") if api_key is None else api_key).strip()
        self._link = Link(base_url, self._api_key, session_id)

    @property
    def session_id(self) -> str | None:
        return self._link.session_id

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
        await self._link.connect(self.timeout)
        return self

    async def reset(self, task_id: int | str | None = None, **keys: Any) -> StepResult:
        """Start an episode. Keys: `seed`, `split`, `data`, `reward_mode`, `episode_id`."""
        self.result = read_result(await self._ask("reset", {"task_id": task_id, **keys}))
        return self.result

    async def step(self, action: RawAction, request_id: str | None = None) -> StepResult:
        """Take one action: typed, in any JSON spelling, or a model's raw reply.

        Give a `request_id` of your own to be able to repeat a call that raised.
        """
        self.result = read_result(await self._ask("step", as_payload(action), request_id))
        return self.result

    async def fork(self, at_step: int | None = None) -> "DeskworkEnv":
        """A client of a new session that goes on from `at_step`, by default the latest step."""
        return await (await self._branch(at_step)).connect()

    async def state(self) -> DeskworkState:
        return DeskworkState.model_validate(await self._ask("state", {}))

    async def close(self) -> None:
        """End the session, and stop the container if the client started one."""
        provider, self._provider = self._provider, None
        try:
            await self._link.close()
        finally:
            if provider is not None:
                await asyncio.to_thread(provider.stop_container)

    def sync(self) -> "SyncDeskworkEnv":
        if self._link.connected:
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

    async def _branch(self, at_step: int | None) -> "DeskworkEnv":
        """A fork's client, not yet connected."""
        result = read_result(await self._ask("fork", {"at_step": at_step}))
        branch = DeskworkEnv(
            self.base_url,
            self.timeout,
            api_key=self._api_key,
            session_id=result.metadata["session_id"],
            retry_seconds=self.retry_seconds,
        )
        branch.result = result
        return branch

    async def _ask(self, kind: str, data: Any, request_id: str | None = None) -> Any:
        return await self._link.ask(kind, data, request_id, self.timeout, self.retry_seconds)


class SyncDeskworkEnv:
    """`DeskworkEnv` with blocking calls. It has a thread of its own, so notebooks can use it."""

    def __init__(self, env: DeskworkEnv) -> None:
        self._env = env
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    @property
    def session_id(self) -> str | None:
        return self._env.session_id

    @property
    def result(self) -> StepResult | None:
        return self._env.result

    def reset(self, task_id: int | str | None = None, **keys: Any) -> StepResult:
        return self._run(self._env.reset(task_id, **keys))

    def step(self, action: RawAction, request_id: str | None = None) -> StepResult:
        return self._run(self._env.step(action, request_id))

    def fork(self, at_step: int | None = None) -> "SyncDeskworkEnv":
        return self._run(self._env._branch(at_step)).sync().__enter__()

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
