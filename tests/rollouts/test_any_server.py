"""Any server as an environment: what is discovered, and how replies and failures are read."""

import asyncio
from typing import Literal

import pytest
from fastapi import FastAPI, Header, HTTPException, WebSocket
from fastapi.responses import StreamingResponse
from pydantic import BaseModel

from deskwork.core.errors import ConnectionLostError, InvalidRequestError, TooLargeError
from deskwork.rollouts import rollout, scripted
from deskwork.rollouts.any_server import Address, ServerError, discover
from deskwork.settings import Settings

from support import serving, unused_url


class Say(BaseModel):
    word: str


class Envelope(BaseModel):
    action: Say


def handwritten(calls):
    app = FastAPI()

    @app.middleware("http")
    async def record(request, call_next):
        calls.append(request.url.path)
        return await call_next(request)

    @app.post("/api/reset")
    def reset(task: Literal["short", "long"] = "short"):
        return {"session_id": f"s-{task}", "observation": {"ask": task}}

    @app.post("/api/step")
    async def step(body: Envelope, x_session_id: str = Header()):
        word = body.action.word
        if word in ("400", "500"):
            raise HTTPException(int(word), "no")
        if word == "endless":
            return StreamingResponse(iter(lambda: b" " * 2**20, None))
        if word == "slow":
            await asyncio.sleep(1)
        return {"observation": x_session_id, "reward": {"value": 0.25}, "done": word == "end"}

    @app.get("/baseline")
    def costs_money():
        raise AssertionError

    return app


def played(url, moves, keys=None, **options):
    async def run():
        env = (await discover(url)).env(**options)
        try:
            return await rollout(scripted(moves), env, keys or {})
        finally:
            await env.close()

    return asyncio.run(run())


@pytest.fixture(scope="module")
def by_hand():
    calls = []
    with serving(handwritten(calls), Settings.load(port=0)) as url:
        yield url, calls


def test_hand_written_routes_are_played_from_their_description(by_hand):
    url, calls = by_hand
    server = asyncio.run(discover(url))
    assert [(task.key, task.name) for task in server.tasks] == [("task", "short"), ("task", "long")]
    moves = [{"word": "a"}, {"wrd": "a"}, {"word": "400"}, 'So: {"word": "b"}', "end"]
    trajectory = played(url, moves, {"task": "long"}, counting="sum")
    assert [result.paid for result in trajectory.results] == [None, 0.25, None, None, 0.25, 0.25]
    assert trajectory.results[2].observation.error == "action.word: Field required"
    assert (trajectory.result.shown, trajectory.score) == ({"observation": "s-long"}, 0.75)
    assert trajectory.result.done
    assert "/baseline" not in calls


@pytest.mark.parametrize(
    ("word", "error", "message"),
    [
        ("500", ServerError, "answered 500"),
        ("endless", TooLargeError, "cut off at 4 MiB"),
        ("slow", ConnectionLostError, "cut off after 0.9 s"),
    ],
)
def test_a_failure_of_the_server_is_no_low_reward(by_hand, word, error, message):
    with pytest.raises(error, match=message):
        played(Address(by_hand[0], timeout=0.9 if word == "slow" else 30), [{"word": word}])


def test_refused_actions_cannot_go_on_for_ever(by_hand):
    trajectory = played(by_hand[0], iter(dict, None), max_steps=3)
    assert (len(trajectory.moves), trajectory.result.observation.truncated) == (3, True)


def test_a_deskwork_server_is_played_over_its_socket_and_declares_its_rewards(serve):
    url = serve(reward_mode="delta").url
    server = asyncio.run(discover(url))
    assert (server.routes, server.counting, server.reward_range) == (None, "sum", (0.01, 0.99))
    trajectory = played(url, [{"tool": "nothing"}], {"task_id": server.tasks[0].name})
    assert "nothing" in trajectory.result.shown["error"]
    with pytest.raises(InvalidRequestError, match="refused the reset"):
        played(url, [], {"task_id": "no such task"})


def test_a_reset_waits_for_a_full_server_and_outlasts_a_dropped_socket():
    app, sockets = FastAPI(), []

    @app.websocket("/ws")
    async def session(socket: WebSocket):
        await socket.accept()
        sockets.append(await socket.receive_json())
        if len(sockets) == 2:
            await socket.send_json({"type": "error", "data": {"code": "CAPACITY_REACHED"}})
        elif len(sockets) != 3:
            await socket.send_json({"type": "observation", "data": {"observation": {"n": 1}}})
        await socket.close()

    with serving(app, Settings.load(port=0)) as url:
        assert played(url, []).result.shown == {"n": 1}
    assert len(sockets) == 4


def test_what_is_no_environment_is_named():
    with pytest.raises(ConnectionLostError, match="Cannot reach"):
        asyncio.run(discover(unused_url()))
    refused = pytest.raises(ConnectionLostError, match="no OpenEnv server")
    with serving(FastAPI(), Settings.load(port=0)) as url, refused:
        asyncio.run(discover(url))
