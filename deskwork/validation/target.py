"""What is being validated, and how a check reports on it."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import httpx
import yaml

from deskwork.core import Catalog
from deskwork.families import BUILT_IN

# A family may build its data at its first reset.
CALL_SECONDS = 30.0
_START_SECONDS = 45.0
# Built once: it takes longer than most calls do.
_TLS = httpx.create_ssl_context()


class CheckFailedError(Exception):
    """What is wrong. The check itself knows the fix."""


class CheckSkippedError(Exception):
    """Why the check cannot run here."""


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise CheckFailedError(otherwise)


@dataclass(frozen=True)
class Target:
    """An environment's folder, and a server that runs it."""

    root: Path
    url: str
    deadline: float
    """On the monotonic clock. No check waits past it."""
    catalog: Catalog = BUILT_IN

    @property
    def headers(self) -> dict[str, str]:
        key = os.getenv("DESKWORK_API_KEY", "").strip()
        return {"X-API-Key": key} if key else {}

    @property
    def manifest(self) -> dict[str, Any]:
        manifest = yaml.safe_load((self.root / "openenv.yaml").read_text(encoding="utf-8"))
        return manifest if isinstance(manifest, dict) else {}

    def seconds_left(self, most: float = float("inf")) -> float:
        left = self.deadline - time.monotonic()
        require(left > 0, "the time for validation ran out")
        return min(left, most)

    def call(self, method: str, path: str, body: Any = None) -> Any:
        url = self.url.rstrip("/") + path
        timeout = self.seconds_left(CALL_SECONDS)
        response = httpx.request(
            method, url, json=body, headers=self.headers, timeout=timeout, verify=_TLS
        )
        problem = f"{method} {path} answered {response.status_code}: {response.text[:200]}"
        require(response.status_code == 200, problem)
        return response.json()

    def run(
        self, *command: str, env: dict[str, str] | None = None
    ) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            command,
            cwd=self.root,
            env=env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=self.seconds_left(),
        )


def last_lines(output: str) -> str:
    return " | ".join(line.strip() for line in output.strip().splitlines()[-6:])


@contextmanager
def own_server(root: Path, *program: str) -> Iterator[str]:
    """Run `python -m PROGRAM` on a free port, with default settings and a journal of its own."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    env = {name: value for name, value in os.environ.items() if not name.startswith("DESKWORK_")}
    with TemporaryDirectory() as home, Path(home, "log").open("w") as log:
        command = [sys.executable, "-m", *program, "--port", str(port)]
        env["DESKWORK_HOME"] = home
        server = subprocess.Popen(command, cwd=root, env=env, stdout=log, stderr=log)
        try:
            give_up = time.monotonic() + _START_SECONDS
            while not _answers(url):
                if server.poll() is not None or time.monotonic() > give_up:
                    output = Path(log.name).read_text(encoding="utf-8", errors="replace")
                    raise CheckFailedError(f"the server did not start: {last_lines(output)}")
                time.sleep(0.1)
            yield url
        finally:
            server.kill()
            server.wait()


def _answers(url: str) -> bool:
    try:
        return httpx.get(f"{url}/health", timeout=1, trust_env=False, verify=_TLS).is_success
    except httpx.TransportError:
        return False
