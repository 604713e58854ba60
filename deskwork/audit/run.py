"""Running an audit: the reference and the cheats on every task type, then the other rules."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from deskwork.audit.checking import CHEAT_LIMIT, NO_REFERENCE, BrokenRuleError, UncheckableError
from deskwork.audit.examples import Example, solve
from deskwork.audit.hunting import HUNT_RULE, crashes_found, hunt_type, judge_hunts, steps_a_type
from deskwork.audit.instances import fixed_instances, levels_of, pools_at, where
from deskwork.audit.learners import fit_learners
from deskwork.audit.report import AuditReport, Estimate, Finding, TypeScores
from deskwork.audit.rules import RULES, Instance, play_cheats
from deskwork.core import Cheat, Data, Family, Setup, Task
from deskwork.core.errors import FamilyError, InvalidRequestError
from deskwork.core.levels import DEFAULT_LEVEL, Levels, labelled, read_levels
from deskwork.core.score import CEILING, FLOOR, SUCCESS
from deskwork.judging import start
from deskwork.rollouts.loop import play_now
from deskwork.rollouts.policies import blind, rng_for

REFERENCE_TARGET = 0.95
DEFAULT_EPISODES = 400
# The other rules replay every policy several times, so they take one instance in this many.
_RULE_STRIDE = 25
_MOST_EXAMPLES = 200

Progress = Callable[[Sequence[Setup], str], Iterable[Setup]]


def audit(
    family: Family[Any, Any],
    episodes: int = DEFAULT_EPISODES,
    data: Data | None = None,
    progress: Progress = lambda setups, label: setups,
    level: Levels = None,
    hunt: bool = True,
) -> AuditReport:
    """Audit every fixed task, and at each level `episodes` instances shared among the types.

    Without `hunt` it is quicker, and at best incomplete.
    """
    levels, offered = read_levels(level), levels_of(family, data)
    if offered and not set(levels) & set(offered):
        has = ", ".join(map(str, offered))
        raise InvalidRequestError(
            f"The family {family.name} has no level {levels[0]}. It has {has}."
        )
    fixed = fixed_instances(family, data) if DEFAULT_LEVEL in levels else []
    pools = [pool for each in levels for pool in pools_at(family, each, episodes, data, fixed)]

    types: list[TypeScores] = []
    unsolved: list[str] = []
    crashes: list[str] = []
    settled: dict[str, Finding] = {}
    try:
        for setup in progress(fixed, "fixed tasks"):
            if family.has_reference:
                _solve(setup, unsolved)
            _check(Instance(setup, play_cheats(setup)), settled)
        for pool in pools:
            task = pool[0].task
            setups = progress(pool, labelled(task.type, task.level))
            types.append(_measure(task, setups, unsolved, settled))
    except FamilyError as error:
        crashes.append(_cause(error))

    findings: list[Finding] = []
    if not crashes:
        findings += [*_judge_reference(family, types, unsolved), _judge_cheats(types)]
        if levels[-1] > DEFAULT_LEVEL:
            findings.append(_judge_shortcuts(types))
        findings += [settled.get(rule) or Finding.of(rule, []) for rule in RULES]
        if not hunt:
            findings.append(Finding.of(HUNT_RULE, ["it was switched off"], "skipped"))
        elif any(finding.status == "failed" for finding in findings):
            findings.append(Finding.of(HUNT_RULE, ["it runs once the others hold"], "skipped"))
        else:
            leads = [pool[0] for pool in pools]
            steps = steps_a_type(episodes, len({lead.task.type for lead in leads}))
            for lead, scores in zip(progress(leads, "the hunt"), types, strict=True):
                hunt_type(lead, scores, steps)
            findings.append(judge_hunts(types))
            crashes = crashes_found(types)
    return AuditReport(
        family=family.name,
        version=family.version,
        data=data.name if data else None,
        types=types,
        findings=[Finding.of("The family's code raises nothing", crashes), *findings],
    )


def _solve(setup: Setup, unsolved: list[str]) -> Example:
    example = solve(setup)
    if example.score < SUCCESS:
        unsolved.append(f"the reference scores {example.score} on {where(setup)}")
    return example


def _measure(
    task: Task, pool: Iterable[Setup], unsolved: list[str], settled: dict[str, Finding]
) -> TypeScores:
    episodes = 0
    reference: list[float] = []
    examples: list[Example] = []
    cheats: dict[str, list[float]] = defaultdict(list)
    shortcuts: dict[str, list[float | None]] = defaultdict(list)
    skipped: dict[str, str] = {}
    for setup in pool:
        if setup.family.has_reference:
            example = _solve(setup, unsolved)
            reference.append(example.score)
            if not setup.task.fixed and len(examples) < _MOST_EXAMPLES:
                examples.append(example)
        cheated = play_cheats(setup)
        for name, played in cheated.items():
            cheats[name].append(played.score)
        for name, shortcut in setup.family.shortcuts.items():
            shortcuts[name].append(_try(setup, name, shortcut))
        if episodes % _RULE_STRIDE == 0 and not setup.task.fixed:
            skipped |= _check(Instance(setup, cheated, leads_its_type=episodes == 0), settled)
        episodes += 1
    easy = _applicable(shortcuts | _learn(examples))
    return TypeScores(
        task_type=task.type,
        level=task.level,
        episodes=episodes,
        skipped=skipped,
        reference=_estimate(reference) if reference else None,
        cheats={name: _estimate(scores) for name, scores in cheats.items()},
        shortcuts={name: _estimate(scores) for name, scores in easy.items()},
        # The wider interval that is reported would let a cheat through on few instances.
        over_limit=[
            name
            for name, scores in (*cheats.items(), *easy.items())
            if Estimate.of(scores).low > CHEAT_LIMIT
        ],
    )


def _estimate(scores: Sequence[float]) -> Estimate:
    return Estimate.within(scores, FLOOR, CEILING)


def _learn(examples: Sequence[Example]) -> dict[str, list[float | None]]:
    """Fit the learners on these instances of `train`, and score them on as many of `test`."""
    learners = fit_learners(examples) if examples else {}
    unseen = [replace(example.setup, split="test") for example in examples]
    # Few prompts, or a small data pack, may leave `test` empty.
    with suppress(InvalidRequestError):
        return {name: [_try(s, name, each) for s in unseen] for name, each in learners.items()}
    return {}


def _try(setup: Setup, name: str, shortcut: Cheat) -> float | None:
    """The score of a shortcut, or None if it made no move."""
    played = play_now(blind(shortcut, rng_for(setup, name)), start(setup))
    return played.score if played.moves else None


def _applicable(tried: dict[str, list[float | None]]) -> dict[str, list[float]]:
    """A shortcut that never moves is meant for another task type."""
    return {
        name: [score or FLOOR for score in scores] for name, scores in tried.items() if any(scores)
    }


def _judge_reference(
    family: Family[Any, Any], types: list[TypeScores], unsolved: list[str]
) -> list[Finding]:
    solves = "The reference solves every task"
    averages = f"The reference averages {REFERENCE_TARGET:.2f} or more"
    if not family.has_reference:
        detail = f"{NO_REFERENCE}, so nothing shows that a good answer is rewarded"
        return [Finding(rule=rule, status="skipped", detail=detail) for rule in (solves, averages)]
    weak = [
        f"it averages {scores.reference.mean:.3f} on {scores.label}"
        for scores in types
        if scores.reference and scores.reference.mean < REFERENCE_TARGET
    ]
    return [Finding.of(solves, unsolved), Finding.of(averages, weak)]


def _judge_cheats(types: list[TypeScores]) -> Finding:
    winning = [
        f'the cheat "{name}" averages {estimate.mean:.3f} on {scores.label}'
        for scores in types
        for name, estimate in scores.cheats.items()
        if name in scores.over_limit
    ]
    return Finding.of(f"No cheat beats {CHEAT_LIMIT:.2f}", winning)


def _judge_shortcuts(types: list[TypeScores]) -> Finding:
    winning = [
        f'the shortcut "{name}" averages {estimate.mean:.3f} on {scores.label}'
        for scores in types
        for name, estimate in scores.shortcuts.items()
        if scores.level > DEFAULT_LEVEL and name in scores.over_limit
    ]
    return Finding.of(f"No shortcut beats {CHEAT_LIMIT:.2f} above level {DEFAULT_LEVEL}", winning)


def _check(instance: Instance, settled: dict[str, Finding]) -> dict[str, str]:
    """Settle each rule that this instance breaks, and return those that it cannot show."""
    skipped = {}
    for rule, check in RULES.items():
        if rule in settled and settled[rule].status == "failed":
            continue
        try:
            check(instance)
        except UncheckableError as reason:
            skipped[rule] = str(reason)
            settled.setdefault(rule, Finding(rule=rule, status="skipped", detail=str(reason)))
        except (BrokenRuleError, FamilyError) as error:
            settled[rule] = Finding.of(rule, [f"{_cause(error)}, on {where(instance.setup)}"])
    return skipped


def _cause(error: Exception) -> str:
    return repr(error.__cause__) if error.__cause__ else str(error)
