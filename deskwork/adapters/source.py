"""Where an adapter's episodes run: in this process, or on a server."""

import os
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import cached_property
from typing import Any, Protocol, TypeVar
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
from deskwork.launcher import make
from deskwork.plugins import load_catalog

T = TypeVar("T")
U = TypeVar("U")

Keys = Mapping[str, Any]
INSTANCE_KEYS = ("task_id", "seed", "split", "data")
"""The reset keys that choose an instance."""

_MOST_AT_ONCE = 16


class Session(Protocol):
    """One episode at a time, with blocking calls."""

    def reset(self, task_id: int | str | None = None, **keys: Any) -> StepResult: ...

    def step(self, action: RawAction) -> StepResult: ...

    def close(self) -> None: ...


class Source(Protocol):
    def session(self) -> Session: ...

    def prompt(self, keys: Keys) -> Prompt:
        """The prompt of an instance. A task of several steps is refused."""

    def action_schema(self, family: str) -> dict[str, Any]: ...


def source_at(env_url: str | None) -> Source:
    return InProcess() if env_url is None else OnServer(env_url)


def score_reply(source: Source, keys: Keys, reply: str) -> StepResult:
    """The result of one reply to a fresh episode."""
    with closing(source.session()) as session:
        session.reset(**keys)
        return session.step(reply)


def concurrently(work: Callable[[T], U], items: Iterable[T]) -> list[U]:
    """In order. A batch then waits for its slowest judge or server, not for their sum."""
    with ThreadPoolExecutor(_MOST_AT_ONCE) as pool:
        return list(pool.map(work, items))


class InProcess:
    def session(self) -> Session:
        return _LocalSession()

    def prompt(self, keys: Keys) -> Prompt:
        episode = make(**keys)
        if not episode.setup.task.one_reply:
            raise InvalidRequestError(
                f"{episode.setup.task.id} takes several steps, not one reply."
            )
        return episode.prompt()

    def action_schema(self, family: str) -> dict[str, Any]:
        return load_catalog().family(family).action_schema


class _LocalSession:
    _episode: Episode | None = None

    def reset(self, task_id: int | str | None = None, **keys: Any) -> StepResult:
        self._episode = make(0 if task_id is None else task_id, **keys)
        return self._episode.result

    def step(self, action: RawAction) -> StepResult:
        if self._episode is None:
            raise OutOfOrderError("There is no episode yet. Reset first.")
        return self._episode.step(action)

    def close(self) -> None:
        self._episode = None


class OnServer:
    def __init__(self, url: str) -> None:
        self._url = url

    def session(self) -> Session:
        return DeskworkEnv(self._url).sync()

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
            # Nothing closes a source, so it keeps no connection open.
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
