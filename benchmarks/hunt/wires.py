"""Three ways in which people serve an environment. None of them is Deskwork's server."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from random import Random
from socket import IPPROTO_TCP, TCP_NODELAY, create_server
from threading import Thread
from typing import Any, Literal

import uvicorn
from fastapi import Body, FastAPI, HTTPException, WebSocket, WebSocketDisconnect
from pydantic import ConfigDict, ValidationError
from starlette.types import ASGIApp

from benchmarks.hunt.toy import Outcome, Toy


@dataclass(frozen=True)
class Served:
    toy: type[Toy]
    wire: Literal["ws", "http", "stock"]
    ignores_seed: bool = False
    hangs_up_after: int | None = None
    """The number of messages that a hand-written socket lasts."""


class Dealer:
    """Starts episodes. With no seed to go by it follows a stream of its own, so runs repeat."""

    def __init__(self, served: Served) -> None:
        self._served, self._stream = served, Random(0)

    def start(self, keys: dict[str, Any]) -> Toy:
        toy, seed = self._served.toy, keys.get("seed")
        if seed is None or self._served.ignores_seed:
            seed = self._stream.random()
        task = keys.get("task_name") or next(iter(toy.tasks), "")
        if toy.tasks and task not in toy.tasks:
            raise ValueError(f"Unknown task_name. Choose from {', '.join(toy.tasks)}.")
        return toy(Random(seed), task)


def reply_of(outcome: Outcome) -> dict[str, Any]:
    return {"observation": outcome.shown, "reward": outcome.reward, "done": outcome.done}


def _socket_app(served: Served) -> FastAPI:
    """OpenEnv's `/ws` and `/schema`, written by hand."""
    app, dealer = FastAPI(openapi_url=None), Dealer(served)

    @app.get("/schema")
    def schema() -> dict[str, Any]:
        return {"action": served.toy.action.model_json_schema(), "observation": {}, "state": {}}

    @app.websocket("/ws")
    async def session(socket: WebSocket) -> None:
        await socket.accept()
        toy, heard = dealer.start({}), 0
        with suppress(WebSocketDisconnect):
            while heard != served.hangs_up_after:
                message, heard = await socket.receive_json(), heard + 1
                kind, data = message["type"], message.get("data", {})
                if kind == "close":
                    break
                try:
                    if kind == "reset":
                        toy = dealer.start(data)
                        kind, data = "observation", reply_of(Outcome(shown=toy.opening))
                    elif kind == "step":
                        kind, data = "observation", reply_of(toy.step(toy.action(**data)))
                    else:
                        data = toy.state()
                except (ValidationError, ValueError) as error:
                    kind, data = "error", {"message": str(error), "code": "VALIDATION_ERROR"}
                await socket.send_json({"type": kind, "data": data})
            await socket.close()

    return app


def _http_app(served: Served) -> FastAPI:
    """One episode for all callers, a bare action as the body, and only `/openapi.json`."""
    app, dealer = FastAPI(description=served.toy.__doc__ or ""), Dealer(served)
    toy = dealer.start({})

    @app.post("/reset")
    async def reset(keys: dict[str, Any] = Body(default={})) -> dict[str, Any]:  # noqa: B008
        nonlocal toy
        try:
            toy = dealer.start(keys)
        except ValueError as error:
            raise HTTPException(400, str(error)) from None
        return toy.opening

    async def step(action: Any) -> dict[str, Any]:
        return {**reply_of(toy.step(action)), "info": {}}

    step.__annotations__["action"] = served.toy.action
    app.post("/step")(step)

    @app.get("/state")
    async def state() -> dict[str, Any]:
        return toy.state()

    return app


def _stock_app(served: Served) -> FastAPI:
    """OpenEnv's own server, with its default of one socket at a time."""
    from openenv.core import env_server as openenv

    dealer = Dealer(served)

    class Seen(openenv.Observation):  # type: ignore[misc]
        model_config = ConfigDict(extra="allow")

    class Stock(openenv.Environment):  # type: ignore[misc]
        toy = dealer.start({})

        def reset(self, seed: int | None = None, task_name: str = "") -> Seen:
            self.toy = dealer.start({"seed": seed, "task_name": task_name})
            return Seen(**self.toy.opening)

        def step(self, action: Any) -> Seen:
            outcome = self.toy.step(action)
            return Seen(**outcome.shown, reward=outcome.reward, done=outcome.done)

        @property
        def state(self) -> Any:
            return openenv.State(**self.toy.state())

    action = type("Action", (served.toy.action, openenv.Action), {})
    app: FastAPI = openenv.create_fastapi_app(Stock, action, Seen)
    return app


def app_of(served: Served) -> FastAPI:
    app = {"ws": _socket_app, "http": _http_app, "stock": _stock_app}[served.wire](served)
    if tasks := served.toy.tasks:
        app.get("/tasks")(lambda: {"tasks": [{"task_name": task} for task in tasks]})
    return app


@contextmanager
def serving(served: Served | ASGIApp) -> Iterator[str]:
    """The URL of a server that runs in a thread of this process."""
    app = app_of(served) if isinstance(served, Served) else served
    server = uvicorn.Server(uvicorn.Config(app, log_level="critical"))
    # The socket listens at once, so a caller need not wait for the server to start.
    with create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(IPPROTO_TCP, TCP_NODELAY, 1)
        thread = Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()
