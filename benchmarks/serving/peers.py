"""What Deskwork is compared with: `python -m benchmarks.serving.peers KIND PORT`."""

import sys
from contextlib import suppress
from typing import Any

import uvicorn
from fastapi import FastAPI, WebSocket, WebSocketDisconnect

from deskwork.core import Episode, StepResult
from deskwork.families import BUILT_IN
from deskwork.launcher import Launcher, home_packs

_MOST_SESSIONS = 16384


def echo() -> FastAPI:
    app = FastAPI()

    @app.websocket("/ws")
    async def repeat(socket: WebSocket) -> None:
        await socket.accept()
        with suppress(WebSocketDisconnect):
            while True:
                await socket.send_text(await socket.receive_text())

    return app


def stock(asynchronous: bool) -> Any:
    """OpenEnv's own server around the same `Episode`. It keeps no journal."""
    from openenv.core import env_server as openenv

    launcher = Launcher(BUILT_IN, home_packs())
    ours: Any = BUILT_IN.family("supply_chain").observation

    class Call(openenv.Action):  # type: ignore[misc]
        tool: str
        args: dict[str, Any]

    class Seen(ours, openenv.Observation):  # type: ignore[misc]
        pass

    def seen(result: StepResult) -> Seen:
        return Seen(**vars(result.observation), reward=result.reward, done=result.done)

    class Plain(openenv.Environment):  # type: ignore[misc]
        SUPPORTS_CONCURRENT_SESSIONS = True

        def reset(self, task_id: int = 0, seed: int = 0) -> Seen:
            self.episode = Episode(launcher.setup({"task_id": task_id, "seed": seed}))
            return seen(self.episode.result)

        def step(self, action: Call) -> Seen:
            return seen(self.episode.step(vars(action)))

        @property
        def state(self) -> Any:
            return self.episode.state()

    class OnTheLoop(Plain):
        async def reset_async(self, task_id: int = 0, seed: int = 0) -> Seen:
            return self.reset(task_id, seed)

        async def step_async(self, action: Call) -> Seen:
            return self.step(action)

    environment = OnTheLoop if asynchronous else Plain
    return openenv.create_fastapi_app(environment, Call, Seen, max_concurrent_envs=_MOST_SESSIONS)


if __name__ == "__main__":
    kind, port = sys.argv[1:]
    app = echo() if kind == "echo" else stock(asynchronous=kind == "stock_async")
    uvicorn.run(app, host="127.0.0.1", port=int(port), log_level="warning")
