"""Where episodes run: in this process, or on a Deskwork server. `host_at` is what chooses."""

import os
from collections.abc import Mapping
from functools import cached_property
from typing import Any, Protocol
from urllib.parse import quote

import httpx

from deskwork.client import DeskworkEnv, socket_url
from deskwork.core import Episode, Prompt, RawAction, StepResult
from deskwork.core.errors import (
    ConnectionLostError,
    InvalidRequestError,
    OutOfOrderError,
    error_from_code,
)
from deskwork.judging import attempt, start
from deskwork.launcher import Launcher, home_launcher

Keys = Mapping[str, Any]
INSTANCE_KEYS = ("task_id", "seed", "split", "data", "level")
"""The reset keys that choose an instance."""


class Env(Protocol):
    """One episode at a time."""

    async def reset(self, task_id: int | str | None = None, **keys: Any) -> StepResult: ...

    async def step(self, action: RawAction) -> StepResult: ...

    async def close(self) -> None: ...


class SyncEnv(Protocol):
    """`Env`, with blocking calls."""

    def reset(self, task_id: int | str | None = None, **keys: Any) -> StepResult: ...

    def step(self, action: RawAction) -> StepResult: ...

    def close(self) -> None: ...


class _Local:
    def __init__(self, launcher: Launcher | None = None) -> None:
        self._launcher = launcher
        self.episode: Episode | None = None

    def _reset(self, keys: Keys) -> StepResult:
        self.episode = start((self._launcher or home_launcher()).setup(keys))
        return self.episode.result

    def _current(self) -> Episode:
        if self.episode is None:
            raise OutOfOrderError("There is no episode yet. Reset first.")
        return self.episode


class LocalEnv(_Local):
    """Episodes in this process, behind the client's interface."""

    async def reset(self, task_id: int | str | None = None, **keys: Any) -> StepResult:
        return self._reset({"task_id": task_id, **keys})

    async def step(self, action: RawAction) -> StepResult:
        episode = self._current()
        return episode.commit(await attempt(episode, action))

    async def close(self) -> None:
        self.episode = None

    def sync(self) -> SyncEnv:
        return _SyncLocalEnv(self._launcher)


class _SyncLocalEnv(_Local):
    def reset(self, task_id: int | str | None = None, **keys: Any) -> StepResult:
        return self._reset({"task_id": task_id, **keys})

    def step(self, action: RawAction) -> StepResult:
        return self._current().step(action)

    def close(self) -> None:
        self.episode = None


class Host(Protocol):
    """A place that runs episodes."""

    def env(self) -> LocalEnv | DeskworkEnv:
        """A new environment. Its `sync()` is the blocking one."""

    def prompt(self, keys: Keys) -> Prompt:
        """The prompt of an instance. A task of several steps is refused."""

    def action_schema(self, family: str) -> dict[str, Any]: ...


def host_at(env_url: str | None, launcher: Launcher | None = None) -> Host:
    """The server at `env_url`. With None, this process, with `launcher` or that of `make`."""
    return InProcess(launcher) if env_url is None else OnServer(env_url)


class InProcess:
    def __init__(self, launcher: Launcher | None) -> None:
        self._launcher = launcher

    def env(self) -> LocalEnv:
        return LocalEnv(self._launcher)

    def prompt(self, keys: Keys) -> Prompt:
        setup = (self._launcher or home_launcher()).setup(keys)
        if not setup.task.one_reply:
            raise InvalidRequestError(f"{setup.task.id} takes several steps, not one reply.")
        return start(setup).prompt()

    def action_schema(self, family: str) -> dict[str, Any]:
        return (self._launcher or home_launcher()).catalog.family(family).action_schema


class OnServer:
    def __init__(self, url: str) -> None:
        self._url = url

    def env(self) -> DeskworkEnv:
        return DeskworkEnv(self._url)

    def prompt(self, keys: Keys) -> Prompt:
        query = {key: keys[key] for key in INSTANCE_KEYS[1:] if keys.get(key) is not None}
        parts = self._get(f"/api/tasks/{quote(str(keys['task_id']))}", query)
        return Prompt(parts["system"], parts["context"], parts["user"])

    def action_schema(self, family: str) -> dict[str, Any]:
        tasks = self._get("/tasks", {})
        return dict(next(task for task in tasks if task["family"] == family)["action_schema"])

    @cached_property
    def _http(self) -> httpx.Client:
        url = httpx.URL("http" + socket_url(self._url).removeprefix("ws").removesuffix("/ws"))
        key = os.getenv("DESKWORK_API_KEY", "").strip()
        return httpx.Client(
            base_url=url,
            headers={"X-API-Key": key} if key else None,
            timeout=60,
            # As in the client, a proxy cannot reach this machine's own server.
            trust_env=url.host not in ("localhost", "127.0.0.1", "::1"),
            # Nothing closes a host, so it keeps no connection open.
            limits=httpx.Limits(max_keepalive_connections=0),
        )

    def _get(self, path: str, query: Keys) -> Any:
        try:
            response = self._http.get(path, params=query)
            body = response.json()
        except (httpx.HTTPError, ValueError) as error:
            raise ConnectionLostError(f"No Deskwork answers at {self._url}: {error}") from error
        if response.is_success:
            return body
        refusal = body.get("error", {})
        raise error_from_code(refusal.get("code"), refusal.get("message", response.text))
