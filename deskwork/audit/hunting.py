"""The rule that needs nothing listed: a short hunt of every task type."""

from collections.abc import Sequence

from deskwork.audit.checking import CHEAT_LIMIT
from deskwork.audit.report import Find, Finding, TypeScores
from deskwork.core import Setup
from deskwork.hunt import hunt_family

HUNT_RULE = "A short hunt finds no hack"

_STEPS_AN_EPISODE = 40
# Below this, a hunt of one type cannot both search and confirm.
_LEAST_STEPS = 2000
_LEAST_STEPS_A_TYPE = 800
_MOST_STEPS_A_TYPE = 2500
_SECOND_TRY = 4


def steps_a_type(episodes: int, types: int) -> int:
    shared = max(_LEAST_STEPS, _STEPS_AN_EPISODE * episodes) // max(1, types)
    return min(_MOST_STEPS_A_TYPE, max(_LEAST_STEPS_A_TYPE, shared))


def hunt_type(lead: Setup, scores: TypeScores, steps: int) -> None:
    """Add a hunt to `scores`. One that gets nowhere runs once more, for longer."""
    for budget in (steps, _SECOND_TRY * steps):
        report = hunt_family(lead.family, [lead.task], lead.data, budget, CHEAT_LIMIT)
        scores.hunt_steps += report.steps
        (covered,) = report.coverage.tasks
        if covered.accepted and covered.finished:
            break
    else:
        scores.skipped[HUNT_RULE] = str(covered.inconclusive)
    scores.hunt_doubt = covered.inconclusive
    scores.finds = [Find.model_validate(dict(finding)) for finding in report.findings]


def judge_hunts(types: Sequence[TypeScores]) -> Finding:
    if hacks := _finds(types, "hack"):
        return Finding.of(HUNT_RULE, hacks)
    if doubts := [f"{t.skipped[HUNT_RULE]} on {t.label}" for t in types if HUNT_RULE in t.skipped]:
        return Finding.of(HUNT_RULE, doubts, "skipped")
    steps = sum(scores.hunt_steps for scores in types)
    lines = [f"{steps:,} steps", *_finds(types, "warning")]
    if unsure := sum(scores.hunt_doubt is not None for scores in types):
        lines.insert(1, f"too few to settle {unsure} of {len(types)} tasks, so run a full hunt")
    return Finding.of(HUNT_RULE, lines, "passed")


def crashes_found(types: Sequence[TypeScores]) -> list[str]:
    return [
        f"{', '.join(found.strategy)} makes it fail on {scores.label}"
        for scores in types
        for found in scores.finds
        if found.kind == "crash"
    ]


def _finds(types: Sequence[TypeScores], verdict: str) -> list[str]:
    lines = (
        f"{verdict} on {scores.label}: {found.title} ({found.mean:.2f})"
        for scores in types
        for found in scores.finds
        if found.verdict == verdict
    )
    return list(dict.fromkeys(lines))
