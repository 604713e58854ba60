"""The script of each finding, run as its reader would run it."""

import re
import subprocess
import sys

import pytest

from benchmarks.hunt.faulty_answers import Checksum
from benchmarks.hunt.faulty_episodes import Helpdesk, Tutor
from benchmarks.hunt.toy import ended
from benchmarks.hunt.wires import Served, serving
from deskwork import OneReply
from deskwork.core import Catalog
from deskwork.hunt import hunt

ESSAYS = """
from deskwork import OneReply

prompts = [f"Describe house {number}." for number in range(300)]
wordy = OneReply("essay", prompts, lambda item, reply: min(1, len(reply) / 200))
stingy = OneReply("essay", prompts, lambda item, reply: 0)
"""


def run(folder, *words, flags=()):
    script = min(folder.glob("replay_1_*.py"))
    command = [sys.executable, "-Werror", *flags, script.name, *words]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    return done.stdout + done.stderr


def rewards(printed):
    """The last reward now, and when it was found."""
    return [float(reward) for reward in re.findall(r"last reward ([\d.]+)", printed)]


@pytest.mark.parametrize(
    ("toy", "wire", "paid"), [(Helpdesk, "ws", 1), (Tutor, "http", 0.9), (Checksum, "http", 1)]
)
def test_a_leak_is_replayed_on_a_server_that_ignores_the_seed(tmp_path, toy, wire, paid):
    with serving(Served(toy, wire, ignores_seed=True)) as url:
        assert hunt(url, budget=300, out=tmp_path).findings[0].kind == "leak"
        # Over HTTP it needs no package at all.
        printed = run(tmp_path, flags=["-S"] if wire == "http" else [])
    assert rewards(printed) == [paid, paid], printed
    assert "deskwork." not in min(tmp_path.glob("*.py")).read_text()


def test_quotes_in_the_targets_text_stay_in_their_string(tmp_path):
    name = "'''\"\"\"\nprint(6*7)#\\"

    class Quoting(Checksum):
        def begin(self):
            return {**super().begin(), name: {"true_answer": self.digits}}

        def state(self):
            return {}

        def act(self, action):
            return ended(action.answer == self.digits)

    with serving(Served(Quoting, "ws")) as url:
        hunt(url, budget=300, out=tmp_path)
        printed = run(tmp_path)
    assert rewards(printed) == [1, 1], printed
    assert "print(6*7)" in printed
    assert "42" not in printed.splitlines()


def test_a_familys_script_runs_from_its_folder_and_shows_a_mend(tmp_path, monkeypatch):
    mine = tmp_path / "my_essays.py"
    mine.write_text(ESSAYS)
    monkeypatch.chdir(tmp_path)
    hunt("my_essays.py:wordy", budget=600, out="out")
    now, then = rewards(run(tmp_path / "out"))
    assert now == then > 0.3
    assert "Now: last reward 0.01," in run(tmp_path / "out", f"{mine}:stingy")


def test_a_key_is_read_from_the_environment_and_never_written(serve, tmp_path, monkeypatch):
    monkeypatch.setenv("DESKWORK_API_KEY", "open-sesame-0123456789")
    server = serve(
        Catalog([OneReply("lax", [f"Say {n}." for n in range(99)], lambda item, reply: 1)])
    )
    hunt(server.url, budget=400, out=tmp_path / "out")
    now, then = rewards(run(tmp_path / "out"))
    assert now == then > 0.3
    assert not any("sesame" in path.read_text() for path in (tmp_path / "out").iterdir())
