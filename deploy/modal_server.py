"""The server and its console on Modal: `modal deploy deploy/modal_server.py`."""

# mypy: allow-untyped-decorators

import os
import subprocess
import sys
from pathlib import Path

import modal

ROOT = Path(__file__).resolve().parent.parent
NOT_SOURCE = modal.FilePatternMatcher.from_file(ROOT / ".dockerignore")
HOME = "/deskwork"
PORT = 8000
DAY = 24 * 3600

image = (
    modal.Image.debian_slim(python_version="3.12")
    .uv_sync(str(ROOT), extras=["postgres"], extra_options="--no-dev")
    # uv_sync installs the dependencies alone.
    .add_local_dir(ROOT, "/src", copy=True, ignore=NOT_SOURCE)
    .uv_pip_install("/src", extra_options="--no-deps")
    .env({"DESKWORK_HOME": HOME, "DESKWORK_HOST": "0.0.0.0"})
)
app = modal.App("deskwork")


@app.function(
    image=image,
    # The address is public, so the server does not start without a key.
    secrets=[modal.Secret.from_name("deskwork", required_keys=["DESKWORK_API_KEY"])],
    volumes={HOME: modal.Volume.from_name("deskwork-home", create_if_missing=True)},
    cpu=2,
    memory=4096,
    # A second container would have another journal, and not know the first one's sessions.
    max_containers=1,
    scaledown_window=20 * 60,
    # A socket is one call, and a trainer may keep it for its whole run.
    timeout=DAY,
)
@modal.concurrent(max_inputs=1000)
@modal.web_server(PORT, startup_timeout=120)
def serve() -> None:
    # SQLite needs file locks, which a volume does not promise. The secret may name a PostgreSQL.
    defaults = {"DESKWORK_STORE": "sqlite:////tmp/journal.sqlite"}
    command = [sys.executable, "-m", "deskwork", "serve", "--port", str(PORT)]
    subprocess.Popen(command, env={**defaults, **os.environ})
