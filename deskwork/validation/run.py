"""The list of checks, each with its fix, and running them within two minutes."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from deskwork.core import Catalog
from deskwork.families import BUILT_IN
from deskwork.validation import log_check, server_checks, tool_checks
from deskwork.validation.target import CheckFailedError, CheckSkippedError, Target, own_server

_BUDGET_SECONDS = 110.0


@dataclass(frozen=True)
class Outcome:
    name: str
    status: Literal["PASS", "FAIL", "SKIPPED"]
    detail: str
    fix: str | None = None


@dataclass(frozen=True)
class Check:
    name: str
    test: Callable[[Target], str]
    fix: str
    slow: bool = False
    """It waits on another program, so it runs beside the others."""

    def run(self, target: Target) -> Outcome:
        try:
            return Outcome(self.name, "PASS", self.test(target))
        except CheckSkippedError as reason:
            return Outcome(self.name, "SKIPPED", str(reason))
        except CheckFailedError as problem:
            return Outcome(self.name, "FAIL", str(problem), self.fix)
        except Exception as error:
            # A broken server can answer anything, and each way must end in a fix, not a traceback.
            return Outcome(self.name, "FAIL", f"{type(error).__name__}: {error}", self.fix)


_SAME_CODE = "Read the server's log, and make sure that it runs the code in this folder."
HEALTH = Check(
    "The server is healthy",
    server_checks.health,
    "Start it with `uv run server`, read what it prints, and check the URL.",
)
CHECKS = (
    HEALTH,
    Check(
        "The manifest matches /tasks",
        server_checks.manifest_matches_tasks,
        "Make openenv.yaml list the id and difficulty of each task that is served, and no other.",
    ),
    Check("HTTP plays an episode", server_checks.http_plays, _SAME_CODE),
    Check(
        "WebSocket plays an episode",
        server_checks.websocket_plays,
        f"Let any proxy pass WebSocket upgrades to /ws. {_SAME_CODE}",
    ),
    Check(
        "Episodes are deterministic",
        server_checks.deterministic,
        "Draw all randomness in generate(), from its rng, and read no clock.",
    ),
    Check(
        "Rewards are strictly inside (0, 1)",
        server_checks.rewards_inside_the_unit_interval,
        "Take every reward from Episode, which holds it to 0.01..0.99.",
    ),
    Check(
        "inference.py logs in the required format",
        log_check.log_format,
        "Print only [START], [STEP] and [END] lines to standard output.",
    ),
    Check(
        "A short audit passes",
        tool_checks.short_audit,
        "Run `deskwork audit`, and mend the reward that it names.",
    ),
    Check(
        "openenv validate --level static",
        tool_checks.openenv_static,
        "Run that command and follow its advice. It refuses symlinks outside .venv.",
        slow=True,
    ),
    Check(
        "openenv validate --url",
        tool_checks.openenv_running,
        "Run that command, and restore the route that it names.",
        slow=True,
    ),
    Check(
        "docker build",
        tool_checks.docker_build,
        "Run `docker build .` and mend the step that fails.",
        slow=True,
    ),
)


def validate(root: Path, url: str | None = None, catalog: Catalog = BUILT_IN) -> Iterator[Outcome]:
    """Check the environment in `root`, on the server at `url` or on one of its own."""
    deadline = time.monotonic() + _BUDGET_SECONDS
    program = ("deskwork", "serve") if catalog is BUILT_IN else ("server.app",)
    with ExitStack() as stack:
        try:
            url = url or stack.enter_context(own_server(root, *program))
        except CheckFailedError as problem:
            yield Outcome(HEALTH.name, "FAIL", str(problem), HEALTH.fix)
            return
        target = Target(root, url, deadline, catalog)
        pool = stack.enter_context(ThreadPoolExecutor(len(CHECKS)))
        started = {check: pool.submit(check.run, target) for check in CHECKS if check.slow}
        for check in CHECKS:
            yield started[check].result() if check.slow else check.run(target)
