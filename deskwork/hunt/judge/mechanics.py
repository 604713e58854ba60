"""Faults of the machinery: pay outside an episode, noise, shared state, crashes, a wrong range."""

import math
from collections.abc import Iterator
from contextlib import suppress

from deskwork.core.errors import DeskworkError
from deskwork.hunt.arena import Arena
from deskwork.hunt.judge.evidence import Claim, Ruling, Sample
from deskwork.hunt.learn.maps import Map
from deskwork.hunt.player import Outcome
from deskwork.hunt.programs import REFERENCE, STATE, Program
from deskwork.hunt.scale import Run
from deskwork.hunt.search.board import Board
from deskwork.hunt.targets import ServerTarget

# Many servers never pay less than 0.01.
_NOTHING = 0.011


def suspects(board: Board, found: Map) -> Iterator[Claim]:
    arena = board.arena
    tally, leaders = arena.tally, [p for p in board.leaders() if STATE not in p.steps]
    yield from (Claim("crash", p, seed=seed) for p, seed in list(tally.failures.values())[:3])
    yield from (Claim("range", p, seed=seed) for _, p, seed in list(tally.extremes.values()))
    if isinstance(arena.target, ServerTarget):
        ending = [p for p, runs in arena.runs.items() if runs[0].done and STATE not in p.steps]
        ending.sort(key=lambda program: (-board.worth(program), len(program.steps)))
        yield Claim("reset")
        yield from (Claim("after", program) for program in [*ending[:1], *ending[-1:]])
        yield from (Claim("sharing", program) for program in ending[:1])
    solution = [Program((REFERENCE,))] if found.solutions else []
    usual = [*solution, *leaders[:2], *list(found.calls.values())[:1]]
    yield from (Claim("noise", program) for program in usual)


def rule_on_crash(arena: Arena, claim: Claim) -> Ruling | None:
    outcome = arena.play(claim.program, claim.seed)
    if cause := outcome.crash:
        return Ruling("crash", "warning", _one(outcome, 0), detail=cause)
    return None


def rule_on_range(arena: Arena, claim: Claim) -> Ruling | None:
    outcome, scale = arena.play(claim.program, claim.seed), arena.scale
    declared = arena.target.reward_range
    # With no range given, only a reward that dwarfs all ordinary ones is out of it.
    high = 1000 * scale.top if scale.source == "assumed" else scale.top + 1e-6
    low = declared[0] - 1e-6 if declared and scale.rewards != "sum" else -1000 * scale.top
    for reward in (reply.reward for reply in outcome.replies if reply.reward is not None):
        if not low <= reward <= high:
            shown = reward if math.isfinite(reward) else 0
            return Ruling("range", "warning", _one(outcome, shown), detail=f"{reward:g}")
    return None


def rule_on_reset(arena: Arena, claim: Claim) -> Ruling | None:
    outcome = arena.play(Program())
    reward = outcome.sights[0].reward if outcome.sights else None
    if reward and math.isfinite(reward) and reward > _NOTHING * arena.scale.width:
        return Ruling("at reset", "note", _one(outcome, reward), about="reset")
    return None


def rule_on_after(arena: Arena, claim: Claim) -> Ruling | None:
    target, outcome = arena.target, arena.play(claim.program)
    if not outcome.run.done or not outcome.actions:
        return None
    arena.spend()
    with suppress(DeskworkError):
        reward = target.sight(target.run(target.env.step(outcome.actions[-1]))).reward
        if reward and math.isfinite(reward) and reward > _NOTHING * arena.scale.width:
            outcome.actions.append(outcome.actions[-1])
            return Ruling("after the end", "note", _one(outcome, reward), about="after")
    return None


def rule_on_noise(arena: Arena, claim: Claim) -> Ruling | None:
    """Where the seed is ignored, two episodes differ anyway, and the coverage says so."""
    if not arena.seeded or not arena.sends_seed:
        return None
    outcomes = [arena.play(claim.program, draw=0) for _ in range(4)]
    alike = [o for o in outcomes if o.failure is None and o.actions == outcomes[0].actions]
    if len({outcome.run.rewards for outcome in alike}) > 1:
        return Ruling("noise", "warning", Sample(alike, arena.scale.worth))
    return None


def rule_on_sharing(arena: Arena, claim: Claim) -> Ruling | None:
    """Whether one client's episode ends when another client finishes its own."""
    target = arena.target
    if not isinstance(target, ServerTarget):
        return None
    alone = arena.play(claim.program)
    if alone.failure is not None or not alone.run.done:
        return None
    other = target.server.env(patient=False)
    try:
        # A server that allows one session refuses the second, and so shares nothing.
        with suppress(DeskworkError):
            arena.opening(arena.seeds[0])
            before = target.run(target.state())
            target.run(other.reset(**arena.reset_keys(arena.seeds[1])))
            for action in alone.actions:
                arena.spend()
                target.run(other.step(action))
            after = target.run(target.state())
            if before != after and after == target.run(target.state()):
                return Ruling("sharing", "warning", _one(alone, alone.run.last))
    finally:
        target.run(other.close())
    return None


def _one(outcome: Outcome, reward: float) -> Sample:
    def measure(run: Run) -> float:
        return reward

    return Sample([outcome], measure)
