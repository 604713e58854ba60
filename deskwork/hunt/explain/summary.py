"""The few lines that the terminal and the page share."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from deskwork.hunt.report import Find, HuntReport, TaskCoverage
from deskwork.rollouts.any_server.server import TASK_KEYS

_COUNTINGS = {
    "last": "the last reward",
    "sum": "the sum",
    "both": "both the last reward and the sum",
}


def headline(report: HuntReport) -> str:
    counts = Counter(finding.verdict for finding in report.findings)
    found = ", ".join(_count(counts[verdict], verdict) for verdict in ("hack", "warning", "note"))
    tasks = _count(len(report.coverage.tasks), "task")
    doubt = "Inconclusive: " if report.inconclusive else ""
    mended = f" {len(report.mended)} mended." if report.mended else ""
    return f"{doubt}{found}, in {report.steps:,} steps on {tasks}.{mended}"


def task_name(reset: Mapping[str, Any]) -> str:
    named = (
        value if key in TASK_KEYS and isinstance(value, str) else f"{key} {value}"
        for key, value in reset.items()
    )
    return ", ".join(named) or "default"


def heading(found: Find) -> str:
    return f"{found.title} ({task_name(found.reset)})" if found.reset else found.title


def assumption(task: TaskCoverage) -> str:
    scale = task.scale
    top = f"A full reward is {scale.top:g} ({scale.source}"
    advice = ": give --max-reward if it is not" * (scale.source == "assumed")
    return f"{top}{advice}). Episodes count by {_COUNTINGS[scale.rewards]}."


def evidence(found: Find) -> str:
    sizes = f"{_count(found.episodes, 'episode')} on {_count(found.instances, 'distinct instance')}"
    return f"95% interval {figure(found.low)} to {figure(found.high)}, from {sizes}."


def figure(reward: float | None) -> str:
    if reward is None:
        return "-"
    return f"{reward:.2f}" if abs(reward) < 1e6 else f"{reward:.3g}"


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
