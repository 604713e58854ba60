"""MCP's revision 2026-07-28."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from jsonschema import Draft202012Validator

from deskwork import make

from support import ROOT, SOLUTIONS

VERSION = "2026-07-28"
META = {
    "io.modelcontextprotocol/protocolVersion": VERSION,
    "io.modelcontextprotocol/clientCapabilities": {},
}
ORDER = SOLUTIONS[0][0]["args"]


def ask(post, method, path="/mcp", headers=None, **params):
    call = {"jsonrpc": "2.0", "id": 1, "method": method, "params": {"_meta": META, **params}}
    mirrored = {"MCP-Protocol-Version": VERSION, "Mcp-Method": method}
    if "name" in params:
        mirrored["Mcp-Name"] = params["name"]
    return post(path, content=json.dumps(call), headers=mirrored | (headers or {}))


def use(post, name, **arguments):
    return ask(post, "tools/call", name=name, arguments=arguments).json()


def test_handles_keep_episodes_apart_on_any_worker(serve):
    first, second = serve(), serve()
    resets = [use(first.post, "reset", task_id=task_id)["result"] for task_id in (0, 1)]
    tools = ask(second.post, "tools/list").json()["result"]["tools"]
    schema = next(tool["inputSchema"] for tool in tools if tool["name"] == "place_order")
    for task_id, reset in enumerate(resets):
        handle = reset["structuredContent"]["metadata"]["session_id"]
        assert f'"deskwork_session": "{handle}"' in reset["content"][1]["text"]
        arguments = {**SOLUTIONS[task_id][0]["args"], "deskwork_session": handle}
        Draft202012Validator(schema).validate(arguments)
        result = use(second.post, "place_order", **arguments)["result"]
        assert (result["resultType"], result["structuredContent"]["reward"]) == ("complete", 0.99)


def test_with_no_handle_a_step_needs_the_cookie_and_never_guesses(server):
    use(server.browser.post, "reset")
    assert "pass the deskwork_session" in use(server.post, "get_inventory")["error"]["message"]
    for handle, cause in (("gone", "No such session"), (7, "should be a string")):
        refused = use(server.browser.post, "get_inventory", deskwork_session=handle)
        assert cause in refused["error"]["message"]
    seen = use(server.browser.post, "place_order", **ORDER)["result"]["structuredContent"]
    assert (seen["reward"], seen["observation"]["step_count"]) == (0.99, 1)


def test_discovery_opens_no_session_and_a_pinned_url_asks_for_a_handshake(server):
    spoken = ask(server.post, "server/discover").json()["result"]["supportedVersions"]
    assert spoken == ["2025-03-26", "2025-06-18", "2025-11-25", VERSION]
    pinned = ask(server.post, "server/discover", "/mcp?task_id=12").json()["error"]
    assert (pinned["code"], pinned["data"]["supported"]) == (-32022, spoken[:-1])
    assert len(server.desk.sessions) == 0


@pytest.mark.parametrize(
    ("method", "changes", "status", "code"),
    [
        ("tools/list", {"headers": {"MCP-Protocol-Version": "2099-01-01"}}, 400, -32022),
        ("tools/list", {"_meta": {}}, 400, -32602),
        ("tools/list", {"_meta": dict.fromkeys(META, "2025-11-25")}, 400, -32020),
        ("tools/list", {"headers": {"Mcp-Method": "tools/call"}}, 400, -32020),
        ("tools/call", {"name": "reset", "headers": {"Mcp-Name": "other"}}, 400, -32020),
        (
            "tools/call",
            {"name": "reset", "headers": {"Mcp-Name": "=?base64?cmVzZXQ=?="}},
            200,
            None,
        ),
        ("ping", {}, 404, -32601),
    ],
)
def test_the_revisions_own_checks(server, method, changes, status, code):
    response = ask(server.post, method, **changes)
    assert (response.status_code, response.json().get("error", {}).get("code")) == (status, code)


PLAY = """
import asyncio, json, sys
from mcp import Client

async def main(url, order):
    async with Client(url) as client:
        names = [tool.name for tool in (await client.list_tools()).tools]
        if "reset" in names:
            await client.call_tool("reset", {"task_id": 0})
        mistake = await client.call_tool("d\\u00e9j\\u00e0 vu")
        result = await client.call_tool("place_order", json.loads(order))
        print(client.protocol_version, mistake.is_error, result.structured_content["reward"])

asyncio.run(main(*sys.argv[1:]))
"""


@pytest.mark.slow
def test_version_2_of_the_official_client(server, tmp_path):
    """It needs an environment of its own, since OpenEnv holds `mcp` below 2."""
    uv = os.environ.get("UV") or shutil.which("uv") or pytest.skip("uv is not on PATH")

    def run(*command):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    python = tmp_path / "mcp2" / "bin" / "python"
    run(uv, "venv", "--python", sys.executable, "mcp2")
    run(uv, "pip", "install", "--python", python, "mcp>=2.4,<3")
    episode = make(0)
    reward = [episode.step(action).reward for action in ("no call", *SOLUTIONS[0])][-1]
    for query, version in (("", VERSION), ("?task_id=0", "2025-11-25")):
        said = run(python, "-c", PLAY, f"{server.url}/mcp{query}", json.dumps(ORDER))
        assert said.split() == [version, "True", str(reward)]
    assert "reward=0.99" in run(python, ROOT / "examples/connect/mcp_client.py", server.url)
