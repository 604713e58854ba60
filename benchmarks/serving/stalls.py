"""The longest that other sessions wait while some callers send the worst that they can."""

import asyncio
import json
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from functools import partial
from itertools import cycle
from pathlib import Path
from statistics import median
from typing import Any

import httpx

from benchmarks.serving.rig import Server, script, scripts
from deskwork.families import BUILT_IN
from deskwork.packs import Packs

Load = Callable[[], Awaitable[object]]

# More than the server has threads.
_CALLERS = 6
_SIZE = 1_000_000
_KEYS = {f"{number:x}": 0 for number in range(90_000)}
_PACK = "mine"


def _call(tool: str, **arguments: Any) -> dict[str, Any]:
    return {"tool": tool, "args": arguments}


def _rule(size: int) -> dict[str, Any]:
    rule = {"rule_domain": "x", "new_rule": "x", "scope": ["x"]}
    return _call("propose_new_rule", **rule, justification="because " * (size // 8))


_LONG_NAME = _call("check_supplier_status", supplier_name="x" * _SIZE)
_ACTIONS: dict[str, tuple[str, dict[str, Any]]] = {
    "newlines": ("case_law/holding", {"text": "The answer is B." + "\n" * (_SIZE // 2) + "Done."}),
    "quotes": ("case_law/entail", {"text": "supports\nEvidence: " + "“" * (_SIZE // 3)}),
    "open brackets": ("0", {"text": "{[(" * (_SIZE // 3)}),
    "10 kB of brackets": ("cards/hard", {"text": "{a:" * 3333}),
    "450 brackets": ("cards/hard", {"text": "{" * 450}),
    "10,000 calls": ("0", {"actions": [{"tool": "get_market_pricez"}] * 10_000}),
    "a justification at the limit": ("policy/task_medium", _rule(99_000)),
    "a justification of 1 MB": ("policy/task_medium", _rule(_SIZE)),
    "a name of 1 MB": ("0", _LONG_NAME),
    "90,000 arguments": ("0", _call("get_inventory", **_KEYS)),
    "empty lists": ("0", _call("place_order", product=[[]] * (_SIZE // 3))),
    "escapes": ("0", {"text": "\\u" * (_SIZE // 3)}),
}


def _json(body: Any) -> bytes:
    return json.dumps(body, ensure_ascii=False, separators=(",", ":")).encode()


class _Callers:
    """Each method is one caller's work. Bodies are encoded beforehand, so that we stay prompt."""

    def __init__(self, server: Server, http: httpx.AsyncClient) -> None:
        self._server, self._http = server, http

    def loads(self) -> dict[str, Load]:
        loads: dict[str, Load] = {}
        for name, (task_id, action) in _ACTIONS.items():
            call = {"name": action.get("tool", "answer"), "arguments": action.get("args", action)}
            rpc = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
            step, item = {"type": "step", "data": action}, {"task_id": task_id, "action": action}
            loads[f"{name}, HTTP"] = partial(self._in_session, task_id, "/step", _json(action))
            loads[f"{name}, socket"] = partial(self._on_socket, task_id, _json(step))
            loads[f"{name}, MCP"] = partial(self._in_session, task_id, "/mcp", _json(rpc))
            loads[f"{name}, /grader"] = partial(self._post, "/grader", _json(item))
        item = {"task_id": "cards/easy", "data": _PACK, "action": "none"}
        listing = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
        return loads | {
            "/reset with 90,000 keys": partial(self._post, "/reset", _json(_KEYS), 422),
            "/num_tasks with 90,000 keys": partial(
                self._post, "/cards/num_tasks", _json(_KEYS), 422
            ),
            "/grader with 1,000 items of a pack": partial(
                self._post, "/grader", _json([item] * 1000)
            ),
            "an MCP batch of 1,000": partial(self._post, "/mcp", _json([listing] * 1000)),
            "5,000 messages sent ahead": partial(self._on_socket, "0", b"{}", 5000),
            "a fork after 8 names of 1 MB": partial(self._fork_after, 8, _json(_LONG_NAME)),
        }

    async def _post(self, path: str, body: bytes, status: int = 200, **query: str) -> bytes:
        response = await self._http.post(path, content=body, params=query)
        if response.status_code != status:
            raise RuntimeError(f"{path} answered {response.text[:300]}")
        return response.content

    async def _in_session(self, task_id: str, path: str, body: bytes) -> dict[str, str]:
        opened = await self._post("/reset", _json({"task_id": task_id}))
        session: dict[str, str] = json.loads(opened)["metadata"]
        await self._post(path, body, 200, **session)
        return session

    async def _fork_after(self, steps: int, body: bytes) -> None:
        session = await self._in_session("0", "/step", body)
        for _ in range(steps - 1):
            await self._post("/step", body, 200, **session)
        await self._post("/fork", b"", 200, **session)

    async def _on_socket(self, task_id: str, message: bytes, times: int = 1) -> None:
        (line,) = await self._server.connect(1, compression=None, max_queue=None)
        await self._server.ask(line, json.dumps({"type": "reset", "data": {"task_id": task_id}}))
        for _ in range(times):
            line.protocol.send_text(message)
        line.transport.writelines(line.protocol.data_to_send())
        for _ in range(times):
            await line.recv(decode=False)
        await line.close()


async def longest_waits(
    server: Server, rounds: int, only: str
) -> AsyncIterator[tuple[str, dict[str, float]]]:
    """In milliseconds of the server's CPU: the median and the worst of the rounds."""
    cards = Path(__file__).parents[2] / "examples" / "cards"
    Packs(server.home).build(BUILT_IN.family("cards"), [cards], _PACK)
    async with httpx.AsyncClient(base_url=f"http://127.0.0.1:{server.port}", timeout=200) as http:
        for name, load in _Callers(server, http).loads().items():
            if not re.search(only, name):
                continue
            # A family's first call loads its data, once in a server's life.
            await _watched(server, [load])
            callers = 1 if "1,000" in name else _CALLERS
            waits = [await _watched(server, [load] * callers) for _ in range(rounds)]
            yield name, {"median_ms": round(median(waits), 1), "worst_ms": round(max(waits), 1)}


async def _watched(server: Server, loads: Sequence[Load]) -> float:
    """Two sessions play meanwhile: one on the event loop, and one whose steps may need a thread."""
    plays = scripts()[0], script(task_id="policy/task_medium", seed=1)
    lines, waits = await server.connect(len(plays)), [0.0]
    busy = asyncio.ensure_future(asyncio.gather(*(load() for load in loads)))

    async def play(place: int) -> None:
        for message in cycle(plays[place]):
            if busy.done():
                break
            before = server.own_cpu_seconds()
            await server.ask(lines[place], message)
            # A slow reset waits for a helper process, which the server's CPU does not measure.
            if message is not plays[1][0]:
                waits.append(server.own_cpu_seconds() - before)
            await asyncio.sleep(0.001)
        await lines[place].close()

    await asyncio.gather(busy, *map(play, range(len(plays))))
    return 1000 * max(waits)
