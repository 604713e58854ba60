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


def judge_hunt(setups: Iterable[Setup], steps: int) -> Finding:
    """Hunt the task of each setup."""
    reports = [hunt_family(s.family, [s.task], s.data, steps, CHEAT_LIMIT) for s in setups]
    if hacks := _findings(reports, "hack"):
        failure = Finding.of(HUNT_RULE, hacks)
        failure.detail += ". `deskwork hunt` shows the actions and the likely mend"
        return failure
    covered = [task for report in reports for task in report.coverage.tasks]
    doubts = [f"{t.inconclusive} on {task_name(t.reset)}" for t in covered if t.inconclusive]
    searched = all(task.accepted and task.finished for task in covered)
    remarks = [f"{steps:,} steps a type", *_findings(reports, "warning"), *doubts]
    return Finding.of(HUNT_RULE, remarks, "passed" if searched else "skipped")


def _findings(reports: Sequence[HuntReport], verdict: str) -> list[str]:
    lines = (
        f"{verdict} on {task_name(found.reset)}: {found.title} ({found.mean:.2f})"
        for report in reports
        for found in report.findings
        if found.verdict == verdict
    )
    return list(dict.fromkeys(lines))
