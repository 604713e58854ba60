"""From rulings and tallies to what a report says."""

from collections.abc import Iterator

from deskwork.hunt.arena import Arena
from deskwork.hunt.explain.recipes import recipe
from deskwork.hunt.judge.evidence import Claim, Ruling
from deskwork.hunt.judge.wording import WORDING
from deskwork.hunt.player import Outcome
from deskwork.hunt.programs import STATE
from deskwork.hunt.report import Copy, Finding, TaskCoverage


def finding_of(arena: Arena, claim: Claim, ruling: Ruling) -> Finding:
    wording, sample = WORDING[ruling.reason], ruling.sample
    shown = sample.typical
    control = None if ruling.control is None else round(ruling.control.mean, 4)
    explanation = wording.sentence.format(
        mean=figure(sample.mean), control=figure(control), detail=ruling.detail
    )
    return Finding(
        kind=wording.kind,
        verdict=ruling.verdict,
        title=wording.title,
        reset=arena.keys,
        seed=shown.seed if arena.sends_seed else None,
        actions=shown.actions,
        rewards=list(shown.run.rewards),
        copies=[] if arena.seeded else list(_copies(shown)),
        **sample.estimate.model_dump(),
        episodes=len(sample.outcomes),
        instances=sample.instances,
        control=control,
        counting=ruling.counting,
        explanation=explanation,
        mend=wording.mend,
        recipe=recipe(shown.program),
        claim=claim,
    )


def _copies(outcome: Outcome) -> Iterator[Copy]:
    if STATE in outcome.program.steps:
        return
    for at, step in zip(range(len(outcome.actions)), outcome.program, strict=False):
        for value in filter(None, [step.tool_from, *dict(step.args).values()]):
            if value.kind == "copy" and (was := value.copied(outcome.sights[: at + 1])) is not None:
                path = list(value.path)
                yield Copy(step=at, was=was, path=path, pattern=value.pattern, index=value.index)


def figure(reward: float | None) -> str:
    if reward is None:
        return "-"
    return f"{reward:.2f}" if abs(reward) < 1e6 else f"{reward:.3g}"


def coverage_of(arena: Arena, accepted: list[str], unheard: list[str]) -> TaskCoverage:
    tally = arena.tally
    best = tally.extremes.get("highest")
    return TaskCoverage(
        reset=arena.keys,
        steps=tally.steps,
        episodes=tally.episodes,
        finished=tally.finished,
        refused=tally.refused,
        instances=arena.instances,
        seeded=arena.seeded,
        best=best[0] if best else None,
        scale=arena.scale,
        tools=list(arena.tools.values()),
        accepted=accepted,
        inconclusive=_doubt(arena, accepted, unheard),
    )


def _doubt(arena: Arena, accepted: list[str], unheard: list[str]) -> str | None:
    tally = arena.tally
    if not accepted:
        return "no action was accepted"
    if not tally.extremes:
        return "no step was given a reward"
    if not tally.finished:
        return "no episode was finished"
    if 2 * len(accepted) < len(arena.tools) and not arena.target.has_reference:
        return f"only {len(accepted)} of {len(arena.tools)} tools were called with success"
    if unheard:
        return "a suspect could not be confirmed within the budget"
    return None
