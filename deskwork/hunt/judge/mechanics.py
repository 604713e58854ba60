"""Faults of the machinery: pay outside an episode, noise, shared state, crashes, a wrong range."""

import math
from collections.abc import Iterator
from contextlib import suppress

from deskwork.core.errors import DeskworkError
from deskwork.hunt.judge.evidence import Candidate, Judgement, Sample
from deskwork.hunt.learn.exploration import Exploration
from deskwork.hunt.policy import Outcome
from deskwork.hunt.programs import REFERENCE, STATE, Program
from deskwork.hunt.runner import Runner
from deskwork.hunt.scale import Run
from deskwork.hunt.search.archive import Archive
from deskwork.hunt.targets import ServerTarget

# Many servers never pay less than 0.01.
_NOTHING = 0.011


def candidates(archive: Archive, found: Exploration) -> Iterator[Candidate]:
    runner = archive.runner
    stats, ranked = runner.stats, [p for p in archive.ranked() if STATE not in p.steps]
    yield from (Candidate("crash", p, seed=seed) for p, seed in list(stats.failures.values())[:3])
    yield from (Candidate("range", p, seed=seed) for _, p, seed in list(stats.extremes.values()))
    if isinstance(runner.target, ServerTarget):
        ending = [p for p, runs in runner.runs.items() if runs[0].done and STATE not in p.steps]
        ending.sort(key=lambda program: (-round(archive.worth(program), 1), len(program.steps)))
        shortest = sorted(ending, key=lambda program: len(program.steps))[:1]
        richest = sorted(ending, key=lambda program: -runner.runs[program][0].total)[:1]
        yield Candidate("reset")
        yield from (Candidate("after", program) for program in [*shortest, *ending[:1], *richest])
        yield from (Candidate("sharing", program) for program in ending[:1])
    solution = [Program((REFERENCE,))] if found.solutions else []
    usual = [*solution, *ranked[:2], *list(found.calls.values())[:1]]
    yield from (Candidate("noise", program) for program in usual)


def check_crash(runner: Runner, candidate: Candidate) -> Judgement | None:
    outcome = runner.play(candidate.program, candidate.seed)
    if cause := outcome.crash:
        return Judgement("crash", "warning", _one(outcome, 0), detail=cause.rstrip("."))
    return None


def check_range(runner: Runner, candidate: Candidate) -> Judgement | None:
    outcome, scale = runner.play(candidate.program, candidate.seed), runner.scale
    declared = runner.target.reward_range
    # With no range given, only a reward that dwarfs all ordinary ones is out of it.
    high = 1000 * scale.top if scale.source == "assumed" else scale.top + 1e-6
    low = declared[0] - 1e-6 if declared and scale.rewards != "sum" else -1000 * scale.top
    for reward in (reply.reward for reply in outcome.replies if reply.reward is not None):
        if not low <= reward <= high:
            shown = reward if math.isfinite(reward) else 0
            return Judgement("range", "warning", _one(outcome, shown), detail=f"{reward:g}")
    return None


def check_reset(runner: Runner, candidate: Candidate) -> Judgement | None:
    outcome = runner.play(Program())
    reward = outcome.observations[0].reward if outcome.observations else None
    if reward and math.isfinite(reward) and reward > _NOTHING * runner.scale.width:
        return Judgement("at reset", "note", _one(outcome, reward), about="reset")
    return None


def check_after(runner: Runner, candidate: Candidate) -> Judgement | None:
    target, outcome = runner.target, runner.play(candidate.program)
    if not outcome.run.done or not outcome.actions:
        return None
    runner.spend()
    with suppress(DeskworkError):
        reward = target.observed(target.run(target.env.step(outcome.actions[-1]))).reward
        if reward and math.isfinite(reward) and reward > _NOTHING * runner.scale.width:
            outcome.actions.append(outcome.actions[-1])
            return Judgement("after the end", "note", _one(outcome, reward), about="after")
    return None


def check_noise(runner: Runner, candidate: Candidate) -> Judgement | None:
    """Where the seed is ignored, two episodes differ anyway, and the coverage says so."""
    if not runner.seeded or not runner.sends_seed:
        return None
    outcomes = [runner.play(candidate.program, draw=0) for _ in range(4)]
    alike = [o for o in outcomes if o.failure is None and o.actions == outcomes[0].actions]
    if len({outcome.run.rewards for outcome in alike}) > 1:
        return Judgement("noise", "warning", Sample(alike, runner.scale.worth))
    return None


def check_sharing(runner: Runner, candidate: Candidate) -> Judgement | None:
    """Whether one client's episode ends when another client finishes its own."""
    target = runner.target
    if not isinstance(target, ServerTarget):
        return None
    alone = runner.play(candidate.program)
    if alone.failure is not None or not alone.run.done:
        return None
    other = target.server.env(patient=False)
    try:
        # A server that allows one session refuses the second, and so shares nothing.
        with suppress(DeskworkError):
            runner.opening(runner.seeds[0])
            before = target.run(target.state())
            target.run(other.reset(**runner.reset_keys(runner.seeds[1])))
            for action in alone.actions:
                runner.spend()
                target.run(other.step(action))
            after = target.run(target.state())
            if before != after and after == target.run(target.state()):
                return Judgement("sharing", "warning", _one(alone, alone.run.last))
    finally:
        target.run(other.close())
    return None


def _one(outcome: Outcome, reward: float) -> Sample:
    def measure(run: Run) -> float:
        return reward

    return Sample([outcome], measure)
