"""Steps for each second of a server's CPU time, resets included."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from statistics import median

import psutil
from websockets.asyncio.client import ClientConnection

from benchmarks.serving.rig import Server, cpu_seconds, scripts

_EPISODES_A_ROUND = 512


async def compare(
    servers: Sequence[Server], sessions: int, rounds: int, database: psutil.Process | None
) -> dict[str, float]:
    """Medians over rounds in which the servers take turns. The first server is Deskwork."""
    # Uncompressed for all, although the stock server would accept the slower, compressed kind.
    lines = [await each.connect(sessions, compression=None, ping_interval=None) for each in servers]
    rates: defaultdict[str, list[float]] = defaultdict(list)
    for number in range(1 + rounds):
        for server, sockets in zip(servers, lines, strict=True):
            watched = {server.kind: server.process}
            if database and server is servers[0]:
                watched["database"] = database
            before = {name: cpu_seconds(process) for name, process in watched.items()}
            steps = await _round(server, sockets)
            # The first round only warms up.
            for name, process in watched.items() if number else ():
                rates[name].append(steps / (cpu_seconds(process) - before[name]))
    await asyncio.gather(*(line.close() for sockets in lines for line in sockets))
    figures: dict[str, float] = {name: round(median(each)) for name, each in rates.items()}
    for peer in servers[1:]:
        pairs = zip(rates[servers[0].kind], rates[peer.kind], strict=True)
        figures[f"times_{peer.kind}"] = round(median(ours / theirs for ours, theirs in pairs), 2)
    return figures


async def _round(server: Server, sockets: list[ClientConnection]) -> int:
    episodes = max(_EPISODES_A_ROUND, len(sockets))
    plays = [scripts()[number % len(scripts())] for number in range(episodes)]

    async def player(place: int) -> None:
        for script in plays[place :: len(sockets)]:
            await server.play(sockets[place], script)

    await asyncio.gather(*map(player, range(len(sockets))))
    return sum(len(script) - 1 for script in plays)
