import asyncio
import json
import runpy
from contextlib import asynccontextmanager
from typing import Literal

import pytest
from jsonschema import Draft202012Validator
from mcp import ClientSession, McpError, types
from mcp.client.streamable_http import streamable_http_client
from openenv.core.env_server.mcp_types import CallToolAction, ListToolsAction
from openenv.core.mcp_client import MCPToolClient
from pydantic import BaseModel
from websockets.sync.client import connect

from deskwork import make
from deskwork.core import Action, Catalog, Task
from deskwork.families import BUILT_IN

from quiz import Crashing, Judged, Quiz, right_answer
from support import ROOT, SOLUTIONS, after

WAREHOUSE_TOOLS = list(BUILT_IN.family("supply_chain").toolbox.actions)
ORDER = SOLUTIONS[0][0]["args"]


class Working(BaseModel):
    total: int
    parts: list["Working"] = []


class WorkedAnswer(Action):
    """Give the sum, with your working."""

    action_type: Literal["answer"] = "answer"
    answer: int
    working: Working


class Exam(Quiz):
    """Its `answer` is not the quiz's."""

    name = "exam"
    actions = WorkedAnswer
    tasks = (Task("exam", "paper", "sum", "easy", "Add two numbers."),)

    def mark(self, world):
        return float(str(world.given) == world.truth)


@asynccontextmanager
async def official(url, **options):
    async with (
        streamable_http_client(url) as (read, write, _),
        ClientSession(read, write, **options) as session,
    ):
        session.greeting = await session.initialize()
        yield session


def with_client(server, play, query="", **options):
    async def run():
        async with official(f"{server.url}/mcp{query}", **options) as session:
            return await play(session)

    return asyncio.run(run())


async def tool_names(session):
    return [tool.name for tool in (await session.list_tools()).tools]


async def refusal(call):
    with pytest.raises(McpError) as raised:
        await call
    return raised.value.error


def message(method, **params):
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


def begin(server, **keys):
    """The headers of an initialized session, reset with `keys`."""
    session_id = server.post("/mcp", message("initialize")).headers["mcp-session-id"]
    headers = {"Mcp-Session-Id": session_id}
    server.post("/mcp", message("tools/call", name="reset", arguments=keys), headers=headers)
    return headers


def test_the_official_client_plays_the_same_episode_as_make(server):
    keys = {"task_id": 10, "reward_mode": "delta", "episode_id": "same"}

    async def play(session):
        results = [await session.call_tool("reset", keys)]
        assert await tool_names(session) == ["reset", *WAREHOUSE_TOOLS]
        return results + [await session.call_tool(a["tool"], a["args"]) for a in SOLUTIONS[10]]

    results = with_client(server, play)
    episode = make(**keys)
    for result, wanted in zip(
        results, [episode.result, *map(episode.step, SOLUTIONS[10])], strict=True
    ):
        assert result.structuredContent | {"metadata": {}} == wanted.model_dump(mode="json")
        assert (result.content[0].text, result.isError) == (wanted.observation.text, False)
    assert sum(result.structuredContent["reward"] for result in results) == pytest.approx(0.99)
    assert len(server.desk.sessions) == 0


def test_the_tools_listed_before_any_reset_play_every_family(serve):
    server = serve(BUILT_IN)

    async def play(session):
        schemas = {tool.name: tool.inputSchema for tool in (await session.list_tools()).tools}
        for family in BUILT_IN:
            keys = {"task_id": family.tasks[0].id, "seed": 1}
            episode = make(**keys)
            await session.call_tool("reset", keys)
            while not episode.done:
                arguments = episode.reference_action().as_json()
                episode.step(arguments)
                tool = arguments.pop("action_type")
                Draft202012Validator(schemas[tool]).validate(arguments)
                outcome = (await session.call_tool(tool, arguments)).structuredContent
            assert (outcome["reward"], outcome["done"]) == (episode.result.reward, True)
            assert outcome["observation"]["success"]

    with_client(server, play)


def test_a_reset_announces_that_the_tools_changed(server):
    heard = []

    async def listen(news):
        heard.append(type(news.root))

    with_client(server, lambda s: s.call_tool("reset", {"task_id": "sum"}), message_handler=listen)
    assert heard == [types.ToolListChangedNotification]


def test_families_that_share_a_tool_name(serve):
    server = serve(Catalog([Quiz(), Exam()]))
    worked = {"answer": 3, "working": {"total": 3, "parts": [{"total": 1}]}}

    async def play(session):
        (_, merged) = (await session.list_tools()).tools
        question = await session.call_tool("reset", {"task_id": "paper"})
        (_, own) = (await session.list_tools()).tools
        total = right_answer(question.content[0].text)
        return merged, own, await session.call_tool("answer", {**worked, "answer": total})

    merged, own, result = with_client(server, play)
    assert merged.description == "In quiz: Give the sum.\nIn exam: Give the sum, with your working."
    assert result.structuredContent["reward"] == 0.99
    answers = [worked, {"answer": "3"}, {"answer": 3, "working": {"total": "x"}}, {}]
    for tool, accepted in ((merged, answers[:2]), (own, answers[:1])):
        assert list(filter(Draft202012Validator(tool.inputSchema).is_valid, answers)) == accepted
    for_schema = Draft202012Validator(server.get("/schema").json()["action"])
    assert [a for a in answers if for_schema.is_valid({"action_type": "answer", **a})] == answers[
        :2
    ]


def test_a_tool_list_is_the_same_for_every_episode_of_a_family(server):
    lists = [
        server.post("/mcp", message("tools/list"), headers=begin(server, task_id=task_id)).json()
        for task_id in (0, 12, 200, "sum")
    ]
    assert lists[0] == lists[1] == lists[2] != lists[3]


def test_a_task_pinned_in_the_url_starts_at_once_and_cannot_be_reset(server):
    async def play(session):
        assert session.greeting.instructions == make(12).observation.text
        assert await tool_names(session) == WAREHOUSE_TOOLS
        return await session.call_tool("reset", {"task_id": 0})

    seen = with_client(server, play, "?task_id=12").structuredContent["observation"]
    assert (seen["task_id"], seen["step_count"]) == ("supply_chain/12", 1)
    assert "Unknown tool 'reset'" in seen["error"]
    mistyped = server.post("/mcp?task=12", message("initialize")).json()
    assert "Nearest: task_id" in mistyped["error"]["message"]


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("dance", {}, "Unknown tool 'dance'"),
        ("answer", {"answer": "7"}, "Unknown tool 'answer'"),
        ("place_order", None, "supplier_name is missing"),
        ("place_order", {**ORDER, "quantity": "lots"}, "whole number"),
        ("place_order", [1], "should be an object"),
    ],
)
def test_a_mistake_is_feedback_and_costs_a_step(server, name, arguments, cause):
    call = message("tools/call", name=name, arguments=arguments)
    reply = server.post("/mcp", call, headers=begin(server)).json()
    result = types.CallToolResult.model_validate(reply["result"])
    assert result.isError
    assert cause in result.content[0].text
    assert result.structuredContent["observation"]["step_count"] == 1


def test_a_call_out_of_order_or_a_bad_reset_is_an_error_and_changes_nothing(server):
    async def play(session):
        early = await refusal(session.call_tool("place_order", ORDER))
        await session.call_tool("reset")
        mistyped = await refusal(session.call_tool("reset", {"task_id": "nope"}))
        solved = await session.call_tool("place_order", ORDER)
        assert solved.structuredContent["reward"] == 0.99
        return early, mistyped, await refusal(session.call_tool("get_inventory"))

    reasons = [error.data["reason"] for error in with_client(server, play)]
    assert reasons == ["out_of_order", "unknown_task", "out_of_order"]


@pytest.mark.parametrize(
    ("family", "reason"), [(Crashing(), "family_error"), (Judged(int), "judge_error")]
)
def test_our_failure_is_an_error_without_a_reward_or_the_truth(serve, family, reason):
    async def play(session):
        question = await session.call_tool("reset", {"task_id": "sum"})
        error = await refusal(session.call_tool("answer", {"answer": "boom"}))
        return error, right_answer(question.content[0].text)

    error, truth = with_client(serve(Catalog([family])), play)
    assert (error.code, error.data) == (types.INTERNAL_ERROR, {"reason": reason})
    assert truth not in error.message


def test_the_session_id_is_that_of_the_other_routes(server):
    headers = begin(server, task_id=5)
    first, second = SOLUTIONS[5]
    server.post("/step", {"action": first, "session_id": headers["Mcp-Session-Id"]})
    call = message("tools/call", name=second["tool"], arguments=second["args"])
    outcome = server.post("/mcp", call, headers=headers).json()["result"]["structuredContent"]
    assert outcome["reward"] == after(5, first, second).reward


def test_any_worker_serves_the_session(serve):
    workers = [serve(workers=2), serve(workers=2)]
    greeted = workers[0].post("/mcp", message("initialize"))
    headers = {"Mcp-Session-Id": greeted.headers["mcp-session-id"]}
    actions = [{"tool": "reset", "args": {"task_id": 10}}, *SOLUTIONS[10]]
    for turn, action in enumerate(actions, 1):
        call = message("tools/call", name=action["tool"], arguments=action["args"])
        reply = workers[turn % 2].post("/mcp", call, headers=headers).json()
    assert reply["result"]["structuredContent"]["reward"] == 0.99


def test_a_call_sent_twice_with_one_request_id_is_applied_once(server):
    headers = begin(server)
    call = message("tools/call", name="get_inventory", _meta={"request_id": "a"})
    first, second = (server.post("/mcp", call, headers=headers).json() for _ in range(2))
    assert first == second
    assert second["result"]["structuredContent"]["observation"]["step_count"] == 1


def test_an_ended_session_is_a_404_and_never_a_new_episode(server):
    headers = begin(server)
    assert server.call("DELETE", "/mcp", headers=headers).status_code == 204
    reset = message("tools/call", name="reset")
    assert server.post("/mcp", reset, headers=headers).status_code == 404
    assert server.call("DELETE", "/mcp", headers=headers).status_code == 404
    assert server.call("DELETE", "/mcp").status_code == 422
    assert len(server.desk.sessions) == 0


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ({**message("tools/call"), "params": []}, "params should be a JSON object"),
        (message("tools/call", name=7), "name should be"),
        (message("tools/call", name="reset", arguments="0"), "arguments should be"),
        (message("tools/call", name="x", _meta={"request_id": []}), "request_id should be"),
        (message("tools/list", session_id=["a"]), "session_id should be"),
        (message("tools/list", session_id="gone"), "No such session"),
        (message("openenv/session/close"), "Name the session"),
        (message("tools/call", name="x", arguments=json.loads("[" * 70 + "]" * 70)), "64 levels"),
        ([], "one object"),
    ],
)
def test_a_broken_message_is_told_its_cause(server, call, cause):
    assert cause in server.post("/mcp", call).json()["error"]["message"]


def test_the_transport_follows_the_specification(serve):
    server = serve(max_sessions=1)
    greeted = server.post("/mcp", message("initialize", protocolVersion="2025-06-18")).json()
    assert types.InitializeResult(**greeted["result"]).protocolVersion == "2025-06-18"
    full = server.post("/mcp", message("initialize")).json()
    assert full["error"]["data"] == {"reason": "server_full"}
    ready = server.post("/mcp", {"jsonrpc": "2.0", "method": "notifications/initialized"})
    assert (ready.status_code, ready.content) == (202, b"")
    unknown = {"MCP-Protocol-Version": "1999-01-01"}
    assert server.post("/mcp", message("ping"), headers=unknown).status_code == 400
    assert server.get("/mcp").status_code == 405
    assert server.post("/mcp", content="x" * (2**20 + 1)).status_code == 413


def test_a_batch_runs_in_order_and_only_in_the_revision_that_has_batches(serve):
    server = serve(max_batch=5)
    ready = {"jsonrpc": "2.0", "method": "notifications/initialized"}
    batch = [
        ready,
        message("tools/call", name="reset", arguments={"task_id": 0}),
        message("initialize"),
        7,
        message("tools/call", name="place_order", arguments=ORDER) | {"id": "last"},
    ]
    for headers in ({}, begin(server, task_id=5) | {"MCP-Protocol-Version": "2025-03-26"}):
        _, greeting, broken, last = server.post("/mcp", batch, headers=headers).json()
        assert "by itself" in greeting["error"]["message"]
        assert broken["error"]["code"] == types.INVALID_REQUEST
        assert (last["id"], last["result"]["structuredContent"]["reward"]) == ("last", 0.99)
    assert [server.post("/mcp", [ready] * n).status_code for n in (5, 6)] == [202, 413]
    assert server.post("/mcp", batch[-1:], headers={"Mcp-Session-Id": "gone"}).status_code == 404
    later = server.post("/mcp", batch, headers={"MCP-Protocol-Version": "2025-06-18"}).json()
    assert later["error"]["code"] == types.INVALID_REQUEST


def test_json_rpc_on_a_socket_shares_the_sockets_episode(server):
    with connect(server.socket_url) as socket:

        def ask(kind, data=None):
            socket.send(json.dumps({"type": kind, "data": data}))
            return json.loads(socket.recv())["data"]

        ask("mcp", message("tools/call", name="reset", arguments={"task_id": 0}))
        ask("mcp", message("tools/call", name="place_order", arguments=ORDER))
        assert ask("state")["current_score"] == 0.99
        assert "socket" in ask("mcp", message("openenv/session/close"))["error"]["message"]


@pytest.mark.parametrize("over_http", [True, False])
def test_openenvs_client_plays_an_episode(server, over_http):
    async def play():
        env = MCPToolClient(server.url)
        env.use_production_mode = over_http
        async with env:
            assert {"answer", *WAREHOUSE_TOOLS} <= {tool.name for tool in await env.list_tools()}
            await env.reset(task_id=5)
            listed = (await env.step(ListToolsAction())).observation.tools
            assert [tool.name for tool in listed] == WAREHOUSE_TOOLS
            assert "Unknown tool" in (await env.call_tool("dance"))["observation"]["error"]
            first, last = SOLUTIONS[5]
            await env.call_tool(first["tool"], **first["args"])
            result = await env.step(CallToolAction(tool_name=last["tool"], arguments=last["args"]))
            assert (await env.state()).step_count == 3
            with pytest.raises(RuntimeError, match="has ended"):
                await env.call_tool("get_inventory")
            return result

    result = asyncio.run(play())
    assert (result.reward, result.done) == (after(5, "dance", *SOLUTIONS[5]).reward, True)
    assert result.observation.tool_name == "place_order"


@pytest.mark.parametrize("example", ["mcp_client.py", "openenv_mcp.py"])
def test_the_example(server, capsys, example):
    asyncio.run(runpy.run_path(ROOT / "examples/connect" / example)["main"](server.url))
    assert capsys.readouterr().out.splitlines()[-1] == "reward=0.99 done=True"
