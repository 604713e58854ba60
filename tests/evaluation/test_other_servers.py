"""`eval --env-url` on servers that are not Deskwork."""

import json
from contextlib import ExitStack
from typing import Annotated, Literal

import pytest
from fastapi import FastAPI, HTTPException, WebSocket, WebSocketDisconnect
from pydantic import BaseModel, Field, TypeAdapter

from deskwork.settings import Settings

from endpoint import completion, lines_of, scripted
from support import serving


class Look(BaseModel):
    kind: Literal["look"]


class Guess(BaseModel):
    kind: Literal["guess"]
    number: int


def one_socket_at_a_time():
    """Looking pays 2, and the seed as a guess pays 10."""
    app, sockets = FastAPI(), []
    schema = TypeAdapter(Annotated[Look | Guess, Field(discriminator="kind")]).json_schema()
    app.get("/schema")(lambda: {"action": schema})
    app.get("/tasks")(lambda: [{"task_name": "low"}, {"task_name": "high"}])

    @app.websocket("/ws")
    async def play(socket: WebSocket):
        await socket.accept()
        if sockets:
            await socket.send_json({"type": "error", "data": {"code": "CAPACITY_REACHED"}})
            return await socket.close()
        sockets.append(keys := {})
        try:
            while (message := await socket.receive_json())["type"] != "close":
                data = message.get("data") or {}
                keys |= data if message["type"] == "reset" else {}
                paid = 10 * (data["number"] == keys["seed"]) if "number" in data else 2
                result = {"observation": keys, "reward": paid, "done": "number" in data}
                await socket.send_json({"type": "observation", "data": result})
        except WebSocketDisconnect:
            pass
        finally:
            sockets.clear()

    return app


def one_shared_episode():
    app, state = FastAPI(), {}

    class Reset(BaseModel, extra="forbid"):
        word: str

    class Say(BaseModel):
        message: str

    @app.post("/reset")
    def reset(keys: Reset):
        state["word"] = keys.word
        return {"observation": {"say": keys.word}}

    @app.post("/step")
    def step(action: Say):
        if action.message == "crash":
            raise HTTPException(500)
        return {"observation": {}, "reward": float(action.message == state["word"]), "done": True}

    return app


def first_observation(request):
    return json.loads(request["messages"][1]["content"].split("\n")[0])


@pytest.fixture
def run(deskwork, tmp_path):
    with ExitStack() as stack:

        def command(app, answer, *words):
            url = stack.enter_context(serving(app, Settings.load(port=0)))
            model = stack.enter_context(scripted(answer))
            flags = ("--env-url", url, "--episodes", 2, "--out", tmp_path / "run", "--json")
            code, printed, complaint = deskwork("eval", *model.flags, *flags, *words)
            return code, json.loads(printed or "null"), complaint, model.requests

        yield command


@pytest.mark.parametrize(("rewards", "mean"), [((), 10), (("--rewards", "sum"), 12)])
def test_listed_tasks_are_played_with_tools_from_the_schema(run, tmp_path, rewards, mean):
    def look_then_guess(request):
        guess = ("guess", json.dumps({"number": first_observation(request)["seed"]}))
        return completion(None, guess if request["messages"][2:] else ("look", "{}"))

    app = one_socket_at_a_time()
    code, summary, _, requests = run(app, look_then_guess, "--tools", "native", *rewards)
    assert (code, summary["overall"]["mean"], summary["overall"]["high"]) == (0, mean, mean)
    assert list(summary["tasks"]) == ['server/task_name="low"', 'server/task_name="high"']
    assert [tool["function"]["name"] for tool in requests[0]["tools"]] == ["look", "guess"]
    assert f"from 0 to {mean}" in (tmp_path / "run" / "report.html").read_text()


def test_an_episode_that_never_ends_is_cut_short(run, tmp_path):
    words = ("--tools", "text", "--task", "low", "--max-steps", 3)
    summary = run(one_socket_at_a_time(), lambda request: '{"kind": "look"}', *words)[1]
    steps = [len(line["steps"]) for line in lines_of(tmp_path / "run" / "episodes.jsonl")]
    assert (summary["overall"]["mean"], steps) == (2, [3, 3])


def test_shared_state_is_played_in_turn_and_a_crash_is_no_low_score(run):
    resets = [f'--reset={{"word": "{word}"}}' for word in ("a", "b", "crash")]
    app, echo = one_shared_episode(), lambda request: first_observation(request)["say"]
    code, summary, complaint, _ = run(app, echo, "--tools", "text", *resets)
    assert (code, summary["overall"]["mean"], summary["failed"]) == (1, 1, 2)
    assert "may ignore the seed" in complaint


@pytest.mark.parametrize(
    ("words", "cause"),
    [((), "refused the reset"), (("--reset", "word"), "JSON object"), (("--level", 2), "--level")],
)
def test_what_cannot_work_stops_before_any_call(run, words, cause):
    code, _, complaint, requests = run(one_shared_episode(), str, *words)
    assert (code > 0, cause in complaint, requests) == (True, True, [])
