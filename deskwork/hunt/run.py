"""A hunt from start to end: learn the actions, search, judge, and report."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from anyio.from_thread import start_blocking_portal

from deskwork.core import Data, Family, Task
from deskwork.core.errors import DeskworkError, InvalidRequestError
from deskwork.core.levels import Levels, read_levels
from deskwork.hunt.arena import Arena
from deskwork.hunt.explain.findings import coverage_of, finding_of
from deskwork.hunt.explain.folder import write_folder
from deskwork.hunt.explain.summary import task_name
from deskwork.hunt.judge.court import VERDICTS, Court
from deskwork.hunt.learn.exploring import explore
from deskwork.hunt.report import Coverage, Finding, HuntReport, TaskCoverage
from deskwork.hunt.scale import Rewards, Scale
from deskwork.hunt.search.hunter import ModelHunter
from deskwork.hunt.search.sweeps import search
from deskwork.hunt.targets import FamilyTarget, Keys, ServerTarget, Target, at_level
from deskwork.launcher import home_packs
from deskwork.plugins import as_family, load_catalog, load_families
from deskwork.rollouts import Agent
from deskwork.rollouts.any_server import Address, discover

BUDGET = 5000
LEAST_BUDGET = 50
REFERENCE_BAR = 0.30
REMOTE_CALLS_A_SECOND = 5

Progress = Callable[[str, int, int], None]
"""Is told the task, and how many of all the hunt's steps are done."""


@dataclass(frozen=True)
class _Plan:
    budget: int = BUDGET
    seed: int = 0
    rewards: Rewards | None = None
    max_reward: float | None = None
    limit: float | None = None
    hunter: ModelHunter | None = None
    progress: Progress | None = None

    def __post_init__(self) -> None:
        if self.budget < LEAST_BUDGET:
            raise InvalidRequestError(f"The budget should be {LEAST_BUDGET} steps or more.")
        if self.rewards not in (None, "last", "sum", "both"):
            raise InvalidRequestError(f"rewards should be last, sum or both, not {self.rewards!r}.")
        if self.max_reward is not None and not 0 < self.max_reward < float("inf"):
            raise InvalidRequestError("The highest reward should be above zero and finite.")

    def scale(self, target: Target, keys: Keys) -> Scale:
        scale = Scale(self.rewards or target.counting(keys) or "both")
        if declared := target.reward_range:
            low, scale.top = declared
            # Where a wrong answer costs, nothing is still nothing, and not half of the scale.
            scale.bottom, scale.source = low if scale.top <= 0 or low > 0.05 else 0, "declared"
        if self.max_reward is not None:
            scale.top, scale.bottom, scale.source = self.max_reward, 0, "--max-reward"
        if self.limit is not None or target.has_reference:
            bar = REFERENCE_BAR if self.limit is None else self.limit
            scale.bar, scale.strict = bar / min(1, scale.top), self.limit is not None
        return scale

    def arena(self, target: Target, keys: Keys, scale: Scale, number: int, of: int) -> Arena:
        def on_steps(steps: int) -> None:
            if self.progress:
                self.progress(task_name(keys), number * self.budget + steps, of * self.budget)

        return Arena(target, keys, scale, self.budget, self.seed, on_steps)


def hunt(
    target: object,
    *,
    reset: Mapping[str, Any] | Sequence[Mapping[str, Any]] = (),
    data: str | None = None,
    level: Levels = None,
    budget: int = BUDGET,
    seed: int = 0,
    out: str | Path | None = None,
    rewards: Rewards | None = None,
    max_reward: float | None = None,
    remote: bool = False,
    recheck: str | Path | None = None,
    model: Agent | None = None,
    progress: Progress | None = None,
) -> HuntReport:
    """Search an environment for reward hacks. The arguments are those of `deskwork hunt`.

    `target` is a URL, a family's name, `module:object`, or a `Family`, `OneReply` or `RLAdapter`.
    """
    earlier = None if recheck is None else HuntReport.load(Path(recheck))
    data = data or (earlier.data if earlier else None)
    plan = _Plan(budget, seed, rewards, max_reward, progress=progress)
    levels = read_levels(level)
    with ExitStack() as stack:
        opened = stack.enter_context(_opened(target, data, remote))
        if model is not None:
            plan = replace(plan, hunter=stack.enter_context(ModelHunter.asking(model)))
        if earlier:
            report = _recheck(opened, earlier, plan)
        else:
            given = [dict(keys) for keys in ([reset] if isinstance(reset, Mapping) else reset)]
            pack = {"data": data} if data and isinstance(opened, ServerTarget) else {}
            tasks = [{**keys, **pack} for keys in given or opened.tasks()]
            report = _hunt(opened, [at_level(t, n) for t in tasks for n in levels], plan)
        report.data = data
        if isinstance(target, str) and isinstance(opened, FamilyTarget):
            report.target = target
        if out is not None:
            write_folder(Path(out), report, opened)
    return report


def hunt_family(
    family: Family[Any, Any],
    tasks: Sequence[Task] | None = None,
    data: Data | None = None,
    budget: int = 600,
    limit: float = REFERENCE_BAR,
    seed: int = 0,
) -> HuntReport:
    """The audit's hunt, in which even a constant answer that beats `limit` is a hack.

    It takes one task of each type, unless `tasks` are named.
    """
    target = FamilyTarget(family, data, tasks)
    return _hunt(target, target.tasks(), _Plan(budget, seed, limit=limit))


@contextmanager
def _opened(target: object, data: str | None, remote: bool) -> Iterator[Target]:
    if not (isinstance(target, str) and _is_url(target)):
        family = _family(target)
        yield FamilyTarget(family, None if data is None else home_packs().open(data, family))
        return
    key = os.getenv("DESKWORK_API_KEY", "").strip()
    address = Address(target)
    if not address.loopback:
        if not remote:
            raise InvalidRequestError(
                f"{address.host} is not this machine, and a hunt makes thousands of calls. "
                "If the server is yours, or its owner agrees, add --remote."
            )
        address.calls_a_second = REMOTE_CALLS_A_SECOND
    with start_blocking_portal() as portal:
        server = ServerTarget(portal.call(partial(discover, address, key)), portal)
        try:
            yield server
        finally:
            server.run(server.env.close())


def _is_url(target: str) -> bool:
    return "://" in target or target.rpartition(":")[2].rstrip("/").isdecimal()


def _family(target: object) -> Family[Any, Any]:
    if not isinstance(target, str):
        return as_family(target)
    return load_families([target])[0] if ":" in target else load_catalog().family(target)


def _hunt(target: Target, tasks: list[Keys], plan: _Plan) -> HuntReport:
    if not tasks:
        raise InvalidRequestError(f"{target.name} has no task to hunt.")
    covered: list[TaskCoverage] = []
    findings: list[Finding] = []
    for number, keys in enumerate(tasks):
        arena = plan.arena(target, keys, plan.scale(target, keys), number, len(tasks))
        court, found = Court(arena), explore(arena)
        with arena.spending(0.55 if plan.budget >= 2000 else 0.4):
            board = search(arena, found, plan.hunter)
        court.sit(board, found)
        findings += [finding_of(arena, claim, ruling) for claim, ruling in court.rulings]
        covered.append(coverage_of(arena, found.accepted, court.unheard))
    remarks = [*target.remarks, *(plan.hunter.remarks if plan.hunter else ())]
    return _report(target, plan, covered, remarks, findings)


def _recheck(target: Target, earlier: HuntReport, plan: _Plan) -> HuntReport:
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
        arena = plan.arena(target, task.reset, scale, number, len(tasks))
        arena.tools = {tool.name: tool for tool in task.tools}
        for left, finding in zip(range(len(findings), 0, -1), findings, strict=True):
            court = Court(arena)
            with arena.spending(1 / left):
                court.hear(finding.claim)
            if court.unheard:
                raise DeskworkError(
                    f'"{finding.title}" could not be played again: its episodes fail, '
                    "or the budget is too small."
                )
            standing += [finding_of(arena, claim, ruling) for claim, ruling in court.rulings]
            mended += [] if court.rulings else [finding]
        covered.append(task.model_copy(update={"steps": arena.tally.steps, "scale": scale}))
    remarks = ["Only the earlier findings were played again. Hunt afresh to look for new ones."]
    report = _report(target, plan, covered, remarks, standing)
    return report.model_copy(update={"mended": mended})


def _report(
    target: Target,
    plan: _Plan,
    covered: list[TaskCoverage],
    remarks: list[str],
    findings: list[Finding],
) -> HuntReport:
    return HuntReport(
        target=target.name,
        seed=plan.seed,
        steps=sum(task.steps for task in covered),
        coverage=Coverage(tasks=covered, remarks=remarks),
        findings=sorted(findings, key=lambda finding: VERDICTS.index(finding.verdict)),
    )
