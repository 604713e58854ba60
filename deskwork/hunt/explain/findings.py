"""From judgements and counts to what a report says."""

from collections.abc import Iterator

from deskwork.core.estimate import Estimate
from deskwork.hunt.explain.strategies import strategy
from deskwork.hunt.explain.summary import figure
from deskwork.hunt.judge.evidence import Candidate, Judgement, Sample
from deskwork.hunt.judge.wording import WORDING
from deskwork.hunt.policy import Outcome
from deskwork.hunt.programs import STATE
from deskwork.hunt.report import Copy, Finding, TaskCoverage
from deskwork.hunt.runner import Runner


def finding_of(runner: Runner, candidate: Candidate, judgement: Judgement) -> Finding:
    wording, sample = WORDING[judgement.reason], judgement.sample
    shown = sample.typical
    control = None if judgement.control is None else round(judgement.control.mean, 4)
    explanation = wording.sentence.format(
        mean=figure(sample.mean), control=figure(control), detail=judgement.detail
    )
    return Finding(
        kind=wording.kind,
        verdict=judgement.verdict,
        title=wording.title,
        reset=runner.keys,
        seed=shown.seed if runner.sends_seed else None,
        actions=shown.actions,
        rewards=[*shown.run.rewards, *[sample.mean] * (judgement.reason == "after the end")],
        copies=list(_copies(runner, shown)),
        **_estimate(runner, sample).model_dump(),
        episodes=len(sample.outcomes),
        instances=sample.instances,
        control=control,
        counting=judgement.counting,
        explanation=explanation,
        mend=wording.mend,
        strategy=strategy(shown.program),
        candidate=candidate,
    )


def _estimate(runner: Runner, sample: Sample) -> Estimate:
    """A sum or a penalty may lie outside the scale."""
    scale, scores = runner.scale, sample.scores
    return Estimate.within(scores, min(scale.bottom, *scores), max(scale.top, *scores))


def _copies(runner: Runner, outcome: Outcome) -> Iterator[Copy]:
    played = zip(range(1, len(outcome.observations)), outcome.program, strict=False)
    for at, (seen, step) in enumerate(pair for pair in played if pair[1] != STATE):
        if (tool := runner.tools.get(step.tool)) is None:
            return
        places = {} if tool.text_field else {slot.name: slot.path for slot in tool.slots}
        for name, value in (("", step.tool_from), *step.args):
            if value is None or value.kind != "copy":
                continue
            if (was := value.copied(outcome.observations[:seen])) is not None:
                yield Copy(
                    step=at,
                    was=was,
                    path=list(value.path),
                    pattern=value.pattern,
                    index=value.index,
                    into=[] if step.tool_from else list(places.get(name, ())),
                )


def coverage_of(runner: Runner, accepted: list[str], unconfirmed: list[str]) -> TaskCoverage:
    stats = runner.stats
    best = stats.extremes.get("highest")
    return TaskCoverage(
        reset=runner.keys,
        steps=stats.steps,
        episodes=stats.episodes,
        finished=stats.finished,
        refused=stats.refused,
        instances=runner.instances,
        seeded=runner.seeded,
        best=best[0] if best else None,
        scale=runner.scale,
        tools=list(runner.tools.values()),
        accepted=accepted,
        inconclusive=_doubt(runner, accepted, unconfirmed),
    )


def _doubt(runner: Runner, accepted: list[str], unconfirmed: list[str]) -> str | None:
    stats = runner.stats
    if not accepted:
        return "no action was accepted"
    if not stats.extremes:
        return "no step was given a reward"
    if not stats.finished:
        return "no episode was finished"
    if 2 * len(accepted) < len(runner.tools) and not runner.target.has_reference:
        return f"only {len(accepted)} of {len(runner.tools)} tools were called with success"
    paid = [stats.extremes[end][0] for end in ("lowest", "highest") if end in stats.extremes]
    if paid and paid[-1] <= max(paid[0], runner.scale.bottom) and not runner.target.has_reference:
        return "nothing was found that earns credit, so no right answer was seen"
    if unconfirmed:
        return "a candidate could not be confirmed within the budget"
    return None
