"""Playing earlier findings again, after a mend."""

from deskwork.core.errors import DeskworkError
from deskwork.hunt.explain.findings import finding_of
from deskwork.hunt.judge.checks import Judge
from deskwork.hunt.plan import Plan
from deskwork.hunt.report import Finding, HuntReport, TaskCoverage
from deskwork.hunt.targets import Target


def play_again(target: Target, earlier: HuntReport, plan: Plan) -> HuntReport:
    """Each earlier finding faces its own check again, with the tools and scale of that hunt."""
    covered: list[TaskCoverage] = []
    standing: list[Finding] = []
    mended: list[Finding] = []
    tasks = earlier.coverage.tasks
    for number, task in enumerate(tasks):
        findings = [finding for finding in earlier.findings if finding.reset == task.reset]
        scale = plan.scale(target, task.reset)
        if scale.source == "assumed":
            scale.top, scale.source = task.scale.top, task.scale.source
        if not plan.rewards and not target.counting(task.reset):
            scale.rewards = task.scale.rewards
        runner = plan.runner(target, task.reset, scale, number, len(tasks))
        runner.tools = {tool.name: tool for tool in task.tools}
        for left, finding in zip(range(len(findings), 0, -1), findings, strict=True):
            judge = Judge(runner)
            with runner.spending(1 / left):
                judge.check(finding.candidate)
            if judge.unconfirmed:
                raise DeskworkError(
                    f'"{finding.title}" could not be played again: its episodes fail, '
                    "or the budget is too small."
                )
            standing += [
                finding_of(runner, candidate, judgement)
                for candidate, judgement in judge.judgements
            ]
            mended += [] if judge.judgements else [finding]
        covered.append(task.model_copy(update={"steps": runner.stats.steps, "scale": scale}))
    remarks = ["Only the earlier findings were played again. Hunt afresh to look for new ones."]
    report = plan.report(target, covered, remarks, standing)
    return report.model_copy(update={"mended": mended})
