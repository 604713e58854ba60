"""One episode, played through every adapter and transport."""

import asyncio
import json
from contextlib import closing
from dataclasses import dataclass

import gymnasium
import pytest
from mcp import ClientSession
from mcp.client.streamable_http import streamable_http_client
from openenv.core.generic_client import GenericEnvClient
from openenv.core.mcp_client import MCPToolClient
from typer.testing import CliRunner
from websockets.sync.client import connect

from deskwork import OneReply, make
from deskwork.adapters import trl
from deskwork.adapters.mint import TaskAdapter
from deskwork.cli.main import app
from deskwork.client import DeskworkEnv
from deskwork.plugins import load_catalog

import scripted_samplers
from scripted_trainer import ScriptedTrainer, in_turn
from support import LOOK

SEED, SPLIT = 3, "test"
OWN = OneReply(
    "own",
    [str(number) for number in range(100)],
    lambda prompt, reply: 0.75 * (reply == prompt),
    reference=str,
)


@dataclass
class Script:
    task_id: str
    calls: list
    score: float

    @property
    def keys(self):
        return {"task_id": self.task_id, "seed": SEED, "split": SPLIT}

    @property
    def replies(self):
        return [json.dumps(call) for call in self.calls]

    def rows(self, build, url):
        return list(build(self.task_id, 1, first_seed=SEED, split=SPLIT, env_url=url))


def http(script, server):
    session = {"session_id": server.open(**script.keys)}
    return [server.post("/step", call | session) for call in script.calls][-1].json()["reward"]


def grader(script, server):
    return server.post("/grader", {**script.keys, "actions": script.calls}).json()["score"]


def evaluate(script, server):
    path, query = f"/api/tasks/{script.task_id}/evaluate", {"seed": SEED, "split": SPLIT}
    return server.post(path, {"answer": script.replies[0]}, params=query).json()["reward"]


def flat_socket(script, server):
    messages = [
        {"action": "reset", **script.keys},
        *({"action": "step", **c} for c in script.calls),
    ]
    with connect(server.socket_url) as socket:
        for message in messages:
            socket.send(json.dumps(message))
            answer = json.loads(socket.recv())
    return answer["reward"]


def our_client(script, server, client=DeskworkEnv):
    with client(base_url=server.url).sync() as env:
        env.reset(**script.keys)
        return [env.step(call) for call in script.calls][-1].reward


def openenv_client(script, server):
    return our_client(script, server, GenericEnvClient)


def official_mcp(script, server):
    async def play():
        async with (
            streamable_http_client(f"{server.url}/mcp") as (read, write, _),
            ClientSession(read, write) as session,
        ):
            await session.initialize()
            await session.call_tool("reset", script.keys)
            return [await session.call_tool(call["tool"], call["args"]) for call in script.calls]

    return asyncio.run(play())[-1].structuredContent["reward"]


def openenv_mcp(script, server):
    async def play():
        async with MCPToolClient(server.url) as env:
            await env.reset(**script.keys)
            return [await env.call_tool(call["tool"], **call["args"]) for call in script.calls]

    return asyncio.run(play())[-1]["reward"]


def terminal(script, server):
    command = ["play", script.task_id, "--seed", str(SEED), "--split", SPLIT, "--json"]
    return json.loads(CliRunner().invoke(app, command, "\n".join(script.replies)).stdout)["reward"]


def gym(script, url):
    keys = {"task_id": script.task_id, "split": SPLIT, "env_url": url}
    with closing(gymnasium.make("deskwork.adapters.gym:Deskwork-v0", **keys)) as env:
        env.reset(seed=SEED)
        return round(sum(env.step(reply)[1] for reply in script.replies), 6)


def trl_tools(script, url):
    tools = trl.environment_factory(script.task_id, env_url=url)()
    tools.reset(**script.rows(trl.episode_rows, url)[0])
    for call in script.calls:
        getattr(tools, call["tool"])(**call["args"])
    return tools.get_reward()


def trl_rollout(script, url):
    prompts = [row["prompt"] for row in script.rows(trl.episode_rows, url)]
    played = trl.rollout_func(url)(prompts, ScriptedTrainer(in_turn(script.replies)))
    return trl.episode_reward(**played)[0]


def trl_reward(script, url):
    (row,) = script.rows(trl.prompt_rows, url)
    return trl.reward_function(url)(script.replies, **{key: [row[key]] for key in row})[0]


def mint(script, url):
    adapter = TaskAdapter(script.task_id, split=SPLIT, env_url=url)
    return adapter(adapter.sample(SEED).text, script.replies[0]).score


@pytest.fixture(
    params=[("cards/easy", [], 0.99), ("own", [], 0.745), ("207", [LOOK] * 4, 0.95)],
    ids=lambda case: case[0],
)
def script(request, monkeypatch):
    """The reference's actions, after a detour."""
    monkeypatch.setenv("DESKWORK_FAMILY", f"{__name__}:OWN")
    task_id, detour, score = request.param
    script = Script(task_id, list(detour), score)
    episode = make(**script.keys)
    for call in detour:
        episode.step(call)
    while not episode.done:
        arguments = episode.reference_action().as_json()
        script.calls.append({"tool": arguments.pop("action_type"), "args": arguments})
        episode.step(script.calls[-1])
    assert episode.observation.score == score
    return script


@pytest.mark.parametrize("trainer", scripted_samplers.TRAINERS)
def test_the_large_trainers_give_the_same_score(trainer, script, serve, tmp_path):
    reply, instances = (
        scripted_samplers.in_turn(script.replies),
        {"first_seed": SEED, "split": SPLIT},
    )
    for url in (None, serve(load_catalog()).url):
        job = scripted_samplers.Job(
            tmp_path, script.task_id, reply, env_url=url, instances=instances
        )
        assert [played.reward for played in trainer(job)] == [script.score] * 2


def test_every_adapter_and_transport_gives_the_same_score(script, serve):
    server = serve(load_catalog())
    transports = [http, grader, flat_socket, our_client, openenv_client, official_mcp, openenv_mcp]
    adapters = [gym, trl_tools, trl_rollout]
    if make(**script.keys).setup.task.one_reply:
        transports += [evaluate]
        adapters += [trl_reward, mint]
    scores = {play.__name__: play(script, server) for play in (*transports, terminal)}
    scores |= {f"{play.__name__} in process": play(script, None) for play in adapters}
    scores |= {f"{play.__name__} on a server": play(script, server.url) for play in adapters}
    assert scores == dict.fromkeys(scores, script.score)
