"""The tutorial's code, run as a reader would run it."""

import re
import shlex
import subprocess
import sys

from endpoint import question, scripted
from support import ROOT

TUTORIAL = (ROOT / "docs" / "tutorial.md").read_text()


def giving_change(request):
    paid, bill = map(int, re.findall(r"\d+", question(request)))
    return f"${paid - bill}.00"


def save(file, code):
    """A later block takes the place of the reward function."""
    if file.exists():
        old = file.read_text()
        code = old[: old.index("def reward")] + code + old[old.index("task = ") :]
    file.write_text(code)


def run(line, folder):
    words = [sys.executable, "-m", *shlex.split(line, comments=True)]
    ended = subprocess.run(words, cwd=folder, input="Sand\n", capture_output=True, text=True)
    assert ended.returncode == line.endswith("# fails"), ended.stdout + ended.stderr
    return ended.stdout


def test_every_command_does_what_the_page_says(tmp_path):
    shown = []
    with scripted(giving_change) as model:
        page = TUTORIAL.replace("http://localhost:11434/v1", model.url).replace("\\\n", "")
        for language, code in re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL):
            if language == "python":
                save(tmp_path / "change.py", code)
            elif language == "text":
                assert code in shown[-1]
            else:
                shown += [run(line, tmp_path) for line in code.splitlines()]
    assert "Solved" in shown[0]
    assert re.search(r"change/change +20/20 +0\.990", shown[-1])
    assert (tmp_path / "runs/change/report.html").exists()
