"""Runs `inference.py` against a scripted endpoint, so that its log can be checked with no key."""

import json
import os
import re
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import cycle

from deskwork.core import Setup
from deskwork.rollouts.loop import reply_of
from deskwork.rollouts.policies import play_reference
from deskwork.validation.target import Target, last_lines, require

_START = re.compile(r"\[START\] task=\S+ env=\S+ model=\S+")
_STEP = re.compile(
    r"\[STEP\] step=(\d+) action=\{.*\} reward=(\d\.\d\d) done=(?:true|false) error=.+"
)
_END = re.compile(r"\[END\] success=(?:true|false) steps=(\d+) score=0\.\d{3} rewards=(\S*)")


def log_format(target: Target) -> str:
    task = target.catalog.tasks()[0]
    solved = play_reference(Setup(target.catalog.family(task.family), task))
    replies = [
        "Two lines,\nand no action.",
        *(reply_of(move).text for move in solved.moves),
    ]
    with _scripted_endpoint(replies) as endpoint:
        # API_KEY comes first among the keys, so the user's own is never sent.
        settings = {"API_BASE_URL": endpoint, "MODEL_NAME": "scripted", "API_KEY": "none"}
        env = {**os.environ, **settings, "ENV_BASE_URL": target.url}
        run = target.run(sys.executable, "inference.py", task.id, env=env)
    require(run.returncode == 0, f"it exited with {run.returncode}: {last_lines(run.stderr)}")
    lines = run.stdout.splitlines()
    require(len(lines) >= 3, f"it printed {len(lines)} lines, too few for a block")
    _match(_START, lines[0])
    steps = [_match(_STEP, line) for line in lines[1:-1]]
    count, rewards = _match(_END, lines[-1]).groups()
    numbers = [int(step[1]) for step in steps]
    require(numbers == list(range(1, int(count) + 1)), f"[END] counts {count} steps, not {numbers}")
    require(rewards.split(",") == [step[2] for step in steps], "[END] lists other rewards")
    return f"{len(lines)} lines, from a scripted endpoint"


def _match(pattern: re.Pattern[str], line: str) -> re.Match[str]:
    found = pattern.fullmatch(line)
    require(found, f"this line is out of format or out of place: {line[:200]!r}")
    assert found is not None
    return found


@contextmanager
def _scripted_endpoint(replies: Sequence[str]) -> Iterator[str]:
    script = cycle(replies)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            self.rfile.read(int(self.headers["Content-Length"]))
            message = {"role": "assistant", "content": next(script)}
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": message}]}).encode())

        def log_message(self, format: str, *args: object) -> None:
            """The report is the only output."""

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()
