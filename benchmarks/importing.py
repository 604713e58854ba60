"""The CPU time of a policy import, beside that of another checkout with its own `.venv`."""

import argparse
import csv
import json
import os
import resource
import subprocess
import sys
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory

SIZES = (5_000, 50_000)
ROOT = Path(__file__).parent.parent


def write_claims(path: Path, count: int) -> None:
    rng = Random(0)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        amounts = [f"amount_{n}" for n in range(8)]
        writer.writerow(["claim_id", *amounts, "days", "receipt", "region", "note", "fraud"])
        for number in range(count):
            sums = [round(rng.uniform(5, 900), 2) for _ in amounts]
            days, receipt = rng.randint(0, 400), rng.choice(["yes", "no"])
            region = rng.choice(["Nord", "Sud", "Zürich"])
            fraud = (sums[0] > 450 and receipt == "no") or (days < 60 and region == "Sud")
            label = "yes" if fraud != (rng.random() < 0.02) else "no"
            writer.writerow([number, *sums, days, receipt, region, f"Lost, in van {number}", label])


def timed_import(python: Path, checkout: Path, table: Path) -> tuple[float, str]:
    """The whole command's CPU seconds, and the pack's digest."""
    words = f"-m deskwork data import policy {table.name} --label fraud --positive yes"
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    printed = subprocess.check_output(
        [python, *words.split(), "--name", "claims", "--replace", "--json"],
        cwd=table.parent,
        env={**os.environ, "DESKWORK_HOME": str(table.parent), "PYTHONPATH": str(checkout)},
    )
    spent = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    return spent, json.loads(printed)["version"]


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--release", type=Path, required=True, help="The other checkout.")
    parser.add_argument("--rounds", type=int, default=5)
    flags = parser.parse_args()
    release = flags.release.resolve()
    sides = [(Path(sys.executable), ROOT.resolve()), (release / ".venv/bin/python", release)]
    slower = False
    with TemporaryDirectory() as folder:
        for size in SIZES:
            write_claims(table := Path(folder, "claims.csv"), size)
            rounds = [[timed_import(*side, table) for side in sides] for _ in range(flags.rounds)]
            ours, theirs = (median(run[0] for run in runs) for runs in zip(*rounds, strict=True))
            pack = "the same pack" if rounds[0][0][1] == rounds[0][1][1] else "another pack"
            print(
                f"{size:,} rows: {ours:.2f} s, the release {theirs:.2f} s: "
                f"{ours / theirs:.2f} times, and {pack}"
            )
            slower |= ours > theirs
    return slower


if __name__ == "__main__":
    sys.exit(main())
