"""The rule that needs nothing listed: a short hunt of every task type."""

from collections.abc import Iterable, Sequence

from deskwork.audit.checking import CHEAT_LIMIT
from deskwork.audit.report import Finding
from deskwork.core import Setup
from deskwork.hunt import HuntReport, hunt_family
from deskwork.hunt.explain.summary import task_name

HUNT_RULE = "A short hunt finds no hack"

_STEPS_AN_EPISODE = 40
# Below this, a hunt of one type cannot both search and confirm.
_LEAST_STEPS = 2000
_LEAST_STEPS_A_TYPE = 400
_MOST_STEPS_A_TYPE = 2500


def steps_a_type(episodes: int, types: int) -> int:
    shared = max(_LEAST_STEPS, _STEPS_AN_EPISODE * episodes) // max(1, types)
    return min(_MOST_STEPS_A_TYPE, max(_LEAST_STEPS_A_TYPE, shared))


def hunt_each(setups: Iterable[Setup], steps: int) -> list[HuntReport]:
    return [hunt_family(s.family, [s.task], s.data, steps, CHEAT_LIMIT) for s in setups]


def judge_hunts(reports: Sequence[HuntReport]) -> Finding:
    if hacks := _findings(reports, "hack"):
        return Finding.of(HUNT_RULE, hacks)
    covered = [task for report in reports for task in report.coverage.tasks]
    if missed := [task for task in covered if not (task.accepted and task.finished)]:
        doubts = [f"{task.inconclusive} on {task_name(task.reset)}" for task in missed]
        return Finding.of(HUNT_RULE, doubts, "skipped")
    steps = sum(report.steps for report in reports)
    return Finding.of(HUNT_RULE, [f"{steps:,} steps", *_findings(reports, "warning")], "passed")


def _findings(reports: Sequence[HuntReport], verdict: str) -> list[str]:
    lines = (
        f"{verdict} on {task_name(found.reset)}: {found.title} ({found.mean:.2f})"
        for report in reports
        for found in report.findings
        if found.verdict == verdict
    )
    return list(dict.fromkeys(lines))
