"""Each command starts its own servers on loopback, and prints lines of JSON."""

import json
import os
from contextlib import ExitStack
from typing import Annotated, Any

import psutil
import typer
import uvloop

from benchmarks.serving import families, latency, memory, stalls, throughput
from benchmarks.serving.rig import running
from deskwork.families import BUILT_IN
from deskwork.server.run import allow_many_sockets

_PEERS = ("stock", "stock_async", "echo")

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, no_args_is_help=True)


def _report(subject: str, figures: Any) -> None:
    print(json.dumps({subject: figures, "load": round(os.getloadavg()[0], 1)}), flush=True)


@app.command("throughput")
def steps_per_cpu_second(
    rounds: int = 10,
    sessions: Annotated[list[int] | None, typer.Option(show_default="64 and 1000")] = None,
    store: Annotated[str | None, typer.Option(help="Measure this store, with no peers.")] = None,
    database_pid: Annotated[int | None, typer.Option(help="Measure this PostgreSQL too.")] = None,
) -> None:
    """Deskwork against OpenEnv's stock server, and against a bare echo."""
    database = psutil.Process(database_pid) if database_pid else None
    with ExitStack() as stack:
        servers = [stack.enter_context(running("deskwork", *(("--store", store) if store else ())))]
        servers += [stack.enter_context(running(kind)) for kind in _PEERS if not store]
        for count in sessions or (64, 1000):
            figures = uvloop.run(throughput.compare(servers, count, rounds, database))
            _report(f"{count} sessions", figures)


@app.command("sessions")
def memory_of_sessions(count: int = 10_000) -> None:
    """Resident memory for each live WebSocket session."""
    with running("deskwork") as server:
        _report(f"{count} sessions", uvloop.run(memory.live_sessions(server, count)))


@app.command("finished")
def memory_of_finished(count: int = 100_000) -> None:
    """Resident memory as episodes finish."""
    with running("deskwork") as server:
        _report("mib_by_episodes", uvloop.run(memory.finished_episodes(server, count)))


@app.command("oversized")
def memory_after_oversized(count: int = 20) -> None:
    """Resident memory for each session that has taken 25 oversized steps."""
    with running("deskwork") as server:
        _report(f"{count} sessions", uvloop.run(memory.oversized_steps(server, count)))


@app.command("stalls")
def longest_waits(
    rounds: int = 5, only: Annotated[str, typer.Option(help="A pattern for the loads' names.")] = ""
) -> None:
    """The longest that other sessions wait, under each hostile load. It needs Linux."""

    async def measure() -> None:
        async for name, figures in stalls.longest_waits(server, rounds, only):
            _report(name, figures)

    with running("deskwork") as server:
        uvloop.run(measure())


@app.command("latency")
def step_latency(heavy_tasks: list[str], seconds: float = 20) -> None:
    """Warehouse steps at 500 a second, with one session resetting each of these tasks."""
    with running("deskwork") as server:
        _report("latency", uvloop.run(latency.under_resets(server, heavy_tasks, seconds)))


@app.command("families")
def family_times(episodes: int = 50) -> None:
    """The reset and step time of every task type."""
    for family in BUILT_IN:
        for name, figures in families.timings(family, episodes).items():
            _report(name, figures)


if __name__ == "__main__":
    allow_many_sockets()
    app()
