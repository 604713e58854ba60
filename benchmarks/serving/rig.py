"""Servers in processes of their own, and the episodes that are played on them."""

import asyncio
import json
import socket
import subprocess
import sys
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil
from websockets.asyncio.client import ClientConnection, connect

from deskwork import make

_SCRIPTS = 200
_CONNECTING_AT_ONCE = 200


@dataclass(frozen=True)
class Server:
    kind: str
    port: int
    process: psutil.Process
    home: Path

    def own_cpu_seconds(self) -> float:
        """From Linux's CPU clock for that process. `psutil` counts only hundredths of a second."""
        return time.clock_gettime(~self.process.pid << 3 | 2)

    def resident_bytes(self) -> int:
        return self.process.memory_info().rss

    async def connect(self, count: int, **options: Any) -> list[ClientConnection]:
        url, sockets = f"ws://127.0.0.1:{self.port}/ws", list[ClientConnection]()
        while missing := min(count - len(sockets), _CONNECTING_AT_ONCE):
            opening = (
                connect(url, proxy=None, open_timeout=120, **options) for _ in range(missing)
            )
            sockets += await asyncio.gather(*opening)
        return sockets

    async def ask(self, line: ClientConnection, message: str) -> bytes:
        if self.kind == "deskwork":
            # As our client does. OpenEnv's server would refuse the key.
            message = f'{message[:-1]}, "request_id": "{uuid.uuid4().hex}"}}'
        await line.send(message)
        reply = await line.recv(decode=False)
        if self.kind != "echo" and not reply.startswith(b'{"type":"observation"'):
            raise RuntimeError(f"{self.kind} answered {reply[:300]!r}")
        return reply

    async def play(self, line: ClientConnection, script: Sequence[str]) -> None:
        for message in script:
            reply = await self.ask(line, message)
        if self.kind != "echo" and b'"success":true' not in reply:
            raise RuntimeError(f"The reference did not win on {self.kind}: {reply[:300]!r}")


@contextmanager
def running(kind: str, *flags: str) -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with TemporaryDirectory() as home:
        ours = ["deskwork", "serve", "--host", "127.0.0.1", "--port", str(port), "--home", home]
        command = (
            [*ours, *flags] if kind == "deskwork" else [f"{__package__}.peers", kind, str(port)]
        )
        process = subprocess.Popen([sys.executable, "-m", *command])
        try:
            while not _listens(port):
                if process.poll() is not None:
                    raise RuntimeError(f"{kind} did not start")
                time.sleep(0.1)
            yield Server(kind, port, psutil.Process(process.pid), Path(home))
        finally:
            process.kill()
            process.wait()


def cpu_seconds(process: psutil.Process) -> float:
    """User and system time, of the process and all that it has started."""
    total = 0.0
    for each in (process, *process.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += sum(each.cpu_times()[:4])
    return total


@cache
def scripts() -> list[list[str]]:
    """The reference's episodes on generated warehouse tasks of every type: a reset, then steps."""
    return [script(task_id=14 + 2 * seed, seed=seed) for seed in range(_SCRIPTS)]


@cache
def script(**keys: Any) -> list[str]:
    episode, messages = make(**keys), [{"type": "reset", "data": keys}]
    while not episode.done:
        arguments = episode.reference_action().as_json()
        call = {"tool": arguments.pop("action_type"), "args": arguments}
        episode.step(call)
        messages.append({"type": "step", "data": call})
    return list(map(json.dumps, messages))


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
