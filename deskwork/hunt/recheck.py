"""Playing earlier findings again, after a mend."""

from collections.abc import Iterable
from dataclasses import replace

from deskwork.core.errors import DeskworkError, InvalidRequestError
from deskwork.hunt.explain.findings import coverage_of, finding_of
from deskwork.hunt.explain.summary import task_name
from deskwork.hunt.judge.checks import Judge
from deskwork.hunt.learn.explorer import explore
from deskwork.hunt.plan import Plan
from deskwork.hunt.report import Finding, HuntReport, TaskCoverage
from deskwork.hunt.runner import Runner
from deskwork.hunt.scale import Scale
from deskwork.hunt.targets import Target
from deskwork.hunt.tools import Tool


def play_again(target: Target, earlier: HuntReport, plan: Plan) -> HuntReport:
    """Each earlier finding, mended or not, faces its own check with that hunt's tools and scale."""
    covered: list[TaskCoverage] = []
    standing: list[Finding] = []
    mended: list[Finding] = []
    remarks = [f"Only what was found on {earlier.target} was played. Hunt afresh for new faults."]
    tasks = earlier.coverage.tasks
    for number, task in enumerate(tasks):
        findings = [f for f in (*earlier.findings, *earlier.mended) if f.reset == task.reset]
        scale = _scale(target, task, plan)
        runner = plan.runner(target, task.reset, scale, number, len(tasks))
        runner.tools = {tool.name: tool for tool in task.tools}
        gone = []
        for left, finding in zip(range(len(findings), 0, -1), findings, strict=True):
            with runner.spending(1 / left):
                holds = _judged_again(runner, finding)
                standing += holds
                gone += [] if holds else [finding]
        if gone:
            fresh = plan.runner(target, task.reset, replace(scale), number, len(tasks))
            remarks += _changed_actions(fresh, task)
        mended += gone
        coverage = coverage_of(runner, task.accepted, [])
        covered.append(coverage.model_copy(update={"inconclusive": None}))
    report = plan.report(target, covered, remarks, standing)
    return report.model_copy(update={"mended": mended})


def _scale(target: Target, task: TaskCoverage, plan: Plan) -> Scale:
    scale = replace(plan.scale(target, task.reset), running=task.scale.running)
    if scale.source == "assumed" or (task.scale.source == "--max-reward" and not plan.max_reward):
        scale.top, scale.bottom, scale.source = task.scale.top, task.scale.bottom, task.scale.source
    scale.rewards = plan.rewards or task.scale.rewards
    return scale


def _judged_again(runner: Runner, finding: Finding) -> list[Finding]:
    judge = Judge(runner)
    judge.check(finding.candidate)
    if judge.unconfirmed:
        raise DeskworkError(
            f'"{finding.title}" could not be played again: its episodes fail, '
            "or the budget is too small."
        )
    return [finding_of(runner, candidate, judgement) for candidate, judgement in judge.judgements]


def _changed_actions(runner: Runner, task: TaskCoverage) -> list[str]:
    """A hack also stops paying on the wrong server, or once its tools have other names."""
    accepted = explore(runner).accepted
    if not _arguments(task.tools) & _arguments(runner.tools.values()):
        raise InvalidRequestError(
            f"{runner.target.name} has none of the actions of the earlier hunt, so a recheck "
            "proves nothing. Name the same environment, or hunt afresh."
        )
    if lost := [name for name in task.accepted if name not in accepted]:
        return [f"No longer accepted on {task_name(task.reset)}: {', '.join(lost)}."]
    return []


def _arguments(tools: Iterable[Tool]) -> set[tuple[str, str]]:
    return {(tool.name, name) for tool in tools for name in [s.name for s in tool.slots] or [""]}
