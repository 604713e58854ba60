"""The CPU time of `deskwork --help`, as a multiple of importing the libraries that it builds on."""

import resource
import subprocess
import sys
from statistics import median

ROUNDS = 15
TARGET = 1.5
LIBRARIES = ["-c", "import pydantic, httpx, websockets, typer, rich"]
HELP = ["-m", "deskwork", "--help"]


def cpu_seconds(arguments: list[str]) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL)
    return float(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)


if __name__ == "__main__":
    rounds = [(cpu_seconds(HELP), cpu_seconds(LIBRARIES)) for _ in range(ROUNDS)]
    ours, theirs = map(median, zip(*rounds, strict=True))
    print(f"--help {ours:.3f} s, the libraries {theirs:.3f} s: {ours / theirs:.2f} times")
    sys.exit(ours / theirs > TARGET)
