"""How long warehouse steps take while other sessions keep resetting slow tasks."""

import asyncio
import json
import time
from collections.abc import Sequence
from itertools import chain, count, cycle
from statistics import quantiles

from websockets.asyncio.client import ClientConnection

from benchmarks.serving.rig import Server, scripts

_PLAYERS = 50
_STEPS_A_SECOND = 500
_WARM_RESETS = 12


async def under_resets(server: Server, heavy: Sequence[str], seconds: float) -> dict[str, float]:
    lines = await server.connect(_PLAYERS + len(heavy))
    resetters = list(zip(lines[_PLAYERS:], heavy, strict=True))
    seeds, waits, plays = count(), list[float](), scripts()

    async def reset(line: ClientConnection, task_id: str, until: float, least: int = 0) -> int:
        done = 0
        while done < least or time.perf_counter() < until:
            keys = {"task_id": task_id, "seed": next(seeds)}
            await server.ask(line, json.dumps({"type": "reset", "data": keys}))
            done += 1
        return done

    async def play(place: int, began: float) -> None:
        due = began + place / _STEPS_A_SECOND
        for message in cycle(chain(*plays[place::_PLAYERS])):
            if message.startswith('{"type": "reset"'):
                await server.ask(lines[place], message)
                continue
            if due >= began + seconds:
                return
            await asyncio.sleep(due - time.perf_counter())
            await server.ask(lines[place], message)
            # From when it was due, or a stall would hide the steps that it held back.
            waits.append(1000 * (time.perf_counter() - due))
            due += _PLAYERS / _STEPS_A_SECOND

    await asyncio.gather(*(reset(*pair, until=0, least=_WARM_RESETS) for pair in resetters))
    began = time.perf_counter()
    resetting = asyncio.gather(*(reset(*pair, until=began + seconds) for pair in resetters))
    await asyncio.gather(*(play(place, began) for place in range(_PLAYERS)))
    resets, cuts = sum(await resetting), quantiles(waits, n=100)
    await asyncio.gather(*(line.close() for line in lines))
    return {
        "steps": len(waits),
        "heavy_resets": resets,
        "median_ms": round(cuts[49], 1),
        "p99_ms": round(cuts[98], 1),
        "slowest_ms": round(max(waits), 1),
    }
