"""Hunt in every environment of the benchmark: `python -m benchmarks.hunt [NAME]...`.

Each hunt is a process of its own, so its CPU time and memory leave the servers out. They include
start-up, and a target that is played in process.
"""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.hunt.cases import CASES, Case, Finding

_RSS_UNIT = 1 if sys.platform == "darwin" else 1024
# A child inherits its parent's peak memory, and ours holds OpenEnv's server. So a small process
# stands between the two, and does the measuring.
_MEASURED = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:])
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(f"\\n{used.ru_utime + used.ru_stime} {used.ru_maxrss}")
"""


@dataclass(frozen=True)
class Run:
    case: Case
    findings: list[Finding]
    cpu_seconds: float
    """For each task."""
    megabytes: float

    def row(self) -> str:
        case = self.case
        wrong = [f"missed: {name}" for name in case.missed(self.findings)]
        wrong += [f"false alarm: {kind}" for kind in case.false_alarms(self.findings)]
        result = "; ".join(wrong) or ("found" if case.faults else "no hack")
        said = ", ".join(sorted({f"{f['kind']} ({f['verdict']})" for f in self.findings}))
        cost = f"{self.cpu_seconds:.1f} | {self.megabytes:.0f}"
        return f"| {case.name} | {case.wire} | {result} | {said} | {cost} |"


def measure(case: Case, flags: list[str]) -> Run:
    with case.target() as target:
        command = [sys.executable, "-m", "deskwork", "hunt", target, "--json", *flags]
        ran = subprocess.run(
            [sys.executable, "-c", _MEASURED, *command], capture_output=True, text=True, check=True
        )
    report, _, usage = ran.stdout.rstrip().rpartition("\n")
    if not report.strip():
        raise SystemExit(f"The hunt could not run on {case.name}: {ran.stderr}")
    seconds, peak = map(float, usage.split())
    return Run(case, json.loads(report)["findings"], seconds / case.tasks, peak * _RSS_UNIT / 1e6)


def main(
    names: Annotated[list[str] | None, typer.Argument(help="Default: all.")] = None,
    seed: int = 0,
    budget: Annotated[int | None, typer.Option(help="Default: the hunt's own.")] = None,
    out: Annotated[Path | None, typer.Option(help="Keep each hunt's report here.")] = None,
) -> None:
    known = {case.name: case for case in CASES}
    if unknown := set(names or ()) - known.keys():
        raise typer.BadParameter(f"{', '.join(unknown)}: choose from {', '.join(known)}.")
    flags = ["--seed", str(seed), *(["--budget", str(budget)] if budget else [])]
    print(
        "| Environment | Reached by | Result | Findings | CPU-s a task | MB |\n" + "|---" * 6 + "|"
    )
    runs = []
    for name in names or known:
        kept = ["--out", str(out / name.replace(":", "_"))] if out else []
        runs.append(measure(known[name], flags + kept))
        print(runs[-1].row(), flush=True)

    planted = sum(len(run.case.faults) for run in runs)
    missed = sum(len(run.case.missed(run.findings)) for run in runs)
    alarms = [bool(run.case.false_alarms(run.findings)) for run in runs if not run.case.faults]
    print(
        f"\nFound {planted - missed} of {planted} faults. "
        f"Called {sum(alarms)} of {len(alarms)} sound environments hacked. "
        f"At most {max(run.cpu_seconds for run in runs):.1f} CPU-seconds a task, "
        f"and {max(run.megabytes for run in runs):.0f} MB."
    )


if __name__ == "__main__":
    typer.run(main)
