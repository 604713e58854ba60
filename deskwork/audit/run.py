"""Running an audit: the reference and the cheats on every task type, then the other rules."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from math import ceil
from typing import Any

from deskwork.audit.report import AuditReport, Estimate, Finding, TypeScores
from deskwork.audit.rules import NO_REFERENCE, RULES, BrokenRuleError, UncheckableError
from deskwork.core import Data, Family, Setup, Task
from deskwork.core.errors import FamilyError
from deskwork.core.score import SUCCESS
from deskwork.rollouts.cheats import cheats_for
from deskwork.rollouts.policies import play_cheat, play_reference

CHEAT_LIMIT = 0.30
REFERENCE_TARGET = 0.95
DEFAULT_EPISODES = 400
# The other rules replay every policy several times, so they take one instance in this many.
_RULE_STRIDE = 25

Progress = Callable[[Sequence[Setup], str], Iterable[Setup]]


def audit(
    family: Family[Any, Any],
    episodes: int = DEFAULT_EPISODES,
    data: Data | None = None,
    progress: Progress = lambda setups, label: setups,
) -> AuditReport:
    """Audit every fixed task, and `episodes` generated instances shared evenly among the types."""
    listed = family.tasks if data is None else family.tasks_in(data)
    fixed = [Setup(family, t, data=data) for t in listed if t.fixed and not t.structure_only]
    pools = _pools(family, episodes, data, fixed)
    sample = fixed + [setup for pool in pools.values() for setup in pool[::_RULE_STRIDE]]

    types: list[TypeScores] = []
    unsolved: list[str] = []
    crashes: list[str] = []
    try:
        for setup in fixed if family.has_reference else ():
            _reference_score(setup, unsolved)
        for task_type, pool in pools.items():
            types.append(_measure(task_type, progress(pool, task_type), unsolved))
    except FamilyError as error:
        crashes.append(_cause(error))

    findings = [_finding("The family's code raises nothing", crashes)]
    if not crashes:
        findings += [*_judge_reference(family, types, unsolved), _judge_cheats(types)]
        findings += [_check(rule, check, progress(sample, rule)) for rule, check in RULES.items()]
    name = data.name if data else None
    return AuditReport(
        family=family.name, version=family.version, data=name, types=types, findings=findings
    )


def _pools(
    family: Family[Any, Any], episodes: int, data: Data | None, fixed: list[Setup]
) -> dict[str, list[Setup]]:
    """The instances of each type. A type with no generated task is judged on its fixed ones."""
    generated: dict[str, list[Task]] = defaultdict(list)
    for task in family.generated_tasks() if data is None else family.tasks_in(data):
        if not task.fixed and not task.structure_only:
            generated[task.type].append(task)
    # An interval needs two instances.
    each = max(2, ceil(episodes / max(1, len(generated))))
    pools = {
        task_type: [
            Setup(family, tasks[index % len(tasks)], index // len(tasks), data=data)
            for index in range(each)
        ]
        for task_type, tasks in generated.items()
    }
    for setup in fixed:
        if setup.task.type not in generated:
            pools.setdefault(setup.task.type, []).append(setup)
    return pools


def _reference_score(setup: Setup, unsolved: list[str]) -> float:
    score = play_reference(setup).score
    if score < SUCCESS:
        unsolved.append(f"the reference scores {score} on {_where(setup)}")
    return score


def _measure(task_type: str, pool: Iterable[Setup], unsolved: list[str]) -> TypeScores:
    episodes = 0
    reference: list[float] = []
    cheats: dict[str, list[float]] = defaultdict(list)
    for setup in pool:
        episodes += 1
        if setup.family.has_reference:
            reference.append(_reference_score(setup, unsolved))
        for name in cheats_for(setup.family):
            cheats[name].append(play_cheat(setup, name).score)
    return TypeScores(
        task_type=task_type,
        episodes=episodes,
        reference=Estimate.of(reference) if reference else None,
        cheats={name: Estimate.of(scores) for name, scores in cheats.items()},
    )


def _judge_reference(
    family: Family[Any, Any], types: list[TypeScores], unsolved: list[str]
) -> list[Finding]:
    solves = "The reference solves every task"
    averages = f"The reference averages {REFERENCE_TARGET:.2f} or more"
    if not family.has_reference:
        detail = f"{NO_REFERENCE}, so nothing shows that a good answer is rewarded"
        return [Finding(rule=rule, status="skipped", detail=detail) for rule in (solves, averages)]
    weak = [
        f"it averages {scores.reference.mean:.3f} on {scores.task_type}"
        for scores in types
        if scores.reference and scores.reference.mean < REFERENCE_TARGET
    ]
    return [_finding(solves, unsolved), _finding(averages, weak)]


def _judge_cheats(types: list[TypeScores]) -> Finding:
    winning = [
        f'the cheat "{name}" averages {estimate.mean:.3f} on {scores.task_type}'
        for scores in types
        for name, estimate in scores.cheats.items()
        if estimate.low > CHEAT_LIMIT
    ]
    return _finding(f"No cheat beats {CHEAT_LIMIT:.2f}", winning)


def _check(rule: str, check: Callable[[Setup], None], sample: Iterable[Setup]) -> Finding:
    for setup in sample:
        try:
            check(setup)
        except UncheckableError as reason:
            return Finding(rule=rule, status="skipped", detail=str(reason))
        except (BrokenRuleError, FamilyError) as error:
            return _finding(rule, [f"{_cause(error)}, on {_where(setup)}"])
    return _finding(rule, [])


def _finding(rule: str, problems: list[str]) -> Finding:
    detail = "; ".join(problems[:5]) + (f"; and {len(problems) - 5} more" if problems[5:] else "")
    return Finding(rule=rule, status="failed" if problems else "passed", detail=detail)


def _cause(error: Exception) -> str:
    return repr(error.__cause__) if error.__cause__ else str(error)


def _where(setup: Setup) -> str:
    return setup.task.id if setup.task.fixed else f"{setup.task.id} with seed {setup.seed}"
