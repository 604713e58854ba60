"""What a live session costs in memory, and what finished episodes leave behind."""

import asyncio
import json
import re
from typing import Any

from websockets.asyncio.client import ClientConnection

from benchmarks.serving.rig import Server, scripts

_CALLERS = 50
_SAMPLES = 5
_WARM_SESSIONS = 3
_SOLUTION = {
    "tool": "place_order",
    "args": {"supplier_name": "SupplierA", "product": "bottled_water", "quantity": 200},
}


async def live_sessions(server: Server, count: int) -> dict[str, float]:
    """Each session is one step short of its end. The client has its defaults, but sends no ping."""

    async def almost_play(number: int, line: ClientConnection) -> None:
        for message in scripts()[number % len(scripts())][:-1]:
            await server.ask(line, message)

    (first,) = await server.connect(1)
    for script in scripts():
        await server.play(first, script)
    before, sockets = server.resident_bytes(), list[ClientConnection]()
    while len(sockets) < count:
        joined = await server.connect(min(1000, count - len(sockets)), ping_interval=None)
        await asyncio.gather(*map(almost_play, range(len(joined)), joined))
        sockets += joined
    grown = server.resident_bytes() - before
    # Every one of them must still be able to finish.
    for number, line in enumerate(sockets):
        await server.play(line, scripts()[number % 1000 % len(scripts())][-1:])
    for line in (first, *sockets):
        line.transport.abort()
    return {"idle_mib": round(before / 2**20), "kib_a_session": round(grown / count / 2**10, 1)}


async def oversized_steps(server: Server, count: int) -> dict[str, int]:
    """KiB for each open socket whose episode took 25 steps, with a supplier's name of 1 MB."""
    action = {"tool": "check_supplier_status", "args": {"supplier_name": "x" * 10**6}}
    messages = [scripts()[0][0], *[json.dumps({"type": "step", "data": action})] * 25]
    lines, sizes = await server.connect(_WARM_SESSIONS + count, compression=None), []
    for line in lines:
        for message in messages:
            await server.ask(line, message)
        sizes.append(server.resident_bytes())
    await asyncio.gather(*(line.close() for line in lines))
    return {"kib_a_session": round((sizes[-1] - sizes[_WARM_SESSIONS - 1]) / count / 2**10)}


async def finished_episodes(server: Server, count: int) -> dict[int, int]:
    """MiB by episodes so far. Each has an HTTP session of its own, which nobody ends."""

    async def caller(episodes: int) -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", server.port)

        async def post(path: str, body: dict[str, Any]) -> Any:
            text = json.dumps(body)
            head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(text)}"
            writer.write(f"{head}\r\n\r\n{text}".encode())
            (length,) = re.findall(rb"content-length: (\d+)", await reader.readuntil(b"\r\n\r\n"))
            return json.loads(await reader.readexactly(int(length)))

        for _ in range(episodes):
            session = (await post("/reset", {"task_id": 0}))["metadata"]
            if not (await post("/step", _SOLUTION | session))["done"]:
                raise RuntimeError("The solution did not end its episode.")
        writer.close()

    each = count // _SAMPLES // _CALLERS
    mebibytes = {0: round(server.resident_bytes() / 2**20)}
    for sample in range(1, _SAMPLES + 1):
        await asyncio.gather(*(caller(each) for _ in range(_CALLERS)))
        mebibytes[sample * each * _CALLERS] = round(server.resident_bytes() / 2**20)
    return mebibytes
