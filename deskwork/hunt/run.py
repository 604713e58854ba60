"""A hunt from start to end: learn the actions, search, judge, and report."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from anyio.from_thread import start_blocking_portal

from deskwork.core import Data, Family, Task
from deskwork.core.errors import DeskworkError, InvalidRequestError
from deskwork.core.levels import Levels, read_levels
from deskwork.hunt.explain.findings import coverage_of, finding_of
from deskwork.hunt.explain.folder import check_folder, write_folder
from deskwork.hunt.judge.checks import Judge
from deskwork.hunt.learn.explorer import explore
from deskwork.hunt.model import ModelHunter
from deskwork.hunt.plan import BUDGET, REFERENCE_BAR, Plan, Progress
from deskwork.hunt.recheck import play_again
from deskwork.hunt.report import Finding, HuntReport, TaskCoverage
from deskwork.hunt.runner import Runner
from deskwork.hunt.scale import Rewards
from deskwork.hunt.search.sweeps import search
from deskwork.hunt.targets import FamilyTarget, Keys, ServerTarget, Target, at_level
from deskwork.launcher import home_packs
from deskwork.plugins import as_family, load_catalog, load_families
from deskwork.rollouts import Agent
from deskwork.rollouts.any_server import Address, discover

REMOTE_CALLS_A_SECOND = 5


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
    if earlier and (reset or level is not None or model is not None):
        raise InvalidRequestError(
            "A recheck plays the earlier hunt's tasks. Leave out --reset, --level and --model."
        )
    data = data or (earlier.data if earlier else None)
    plan = Plan(budget, seed, rewards, max_reward, progress=progress)
    levels = read_levels(level)
    with ExitStack() as stack:
        opened = stack.enter_context(_opened(target, data, remote))
        if out is not None:
            check_folder(Path(out))
        if model is not None:
            plan = replace(plan, hunter=stack.enter_context(ModelHunter.asking(model)))
        if earlier:
            report = play_again(opened, earlier, plan)
        else:
            given = [dict(keys) for keys in ([reset] if isinstance(reset, Mapping) else reset)]
            pack = {"data": data} if data and isinstance(opened, ServerTarget) else {}
            tasks = [{**keys, **pack} for keys in given or opened.tasks()]
            report = hunt_tasks(opened, [at_level(t, n) for t in tasks for n in levels], plan)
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
    return hunt_tasks(target, target.tasks(), Plan(budget, seed, limit=limit))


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


def hunt_tasks(target: Target, tasks: list[Keys], plan: Plan) -> HuntReport:
    if not tasks:
        raise InvalidRequestError(f"{target.name} has no task to hunt.")
    covered: list[TaskCoverage] = []
    findings: list[Finding] = []
    for number, keys in enumerate(tasks):
        try:
            runner = plan.runner(target, keys, plan.scale(target, keys), number, len(tasks))
            coverage, found = _hunt_task(runner, plan)
        except DeskworkError as error:
            if not any(finding.verdict == "hack" for finding in findings):
                raise
            target.remarks.append(f"The hunt stopped after {number} of {len(tasks)} tasks: {error}")
            break
        covered.append(coverage)
        findings += found
    remarks = [*target.remarks, *(plan.hunter.remarks if plan.hunter else ())]
    return plan.report(target, covered, remarks, findings)


def _hunt_task(runner: Runner, plan: Plan) -> tuple[TaskCoverage, list[Finding]]:
    judge, found = Judge(runner), explore(runner)
    # Confirming costs the same whatever the budget, so a small one leaves it a larger share.
    with runner.spending(0.55 if plan.budget >= 2000 else 0.4):
        archive = search(runner, found, plan.hunter.propose if plan.hunter else None)
    judge.check_all(archive, found)
    findings = [finding_of(runner, *judged) for judged in judge.judgements]
    return coverage_of(runner, found.accepted, judge.unconfirmed), findings
