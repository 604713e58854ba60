"""Repeating, padding and never finishing."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations
from statistics import fmean

from deskwork.hunt.arena import Arena
from deskwork.hunt.judge.evidence import (
    Claim,
    Measure,
    Ruling,
    Sample,
    Verdict,
    confirm,
    randomised,
)
from deskwork.hunt.learn.hints import unique
from deskwork.hunt.learn.maps import Map
from deskwork.hunt.player import Outcome
from deskwork.hunt.programs import REFERENCE, STATE, Program, Step
from deskwork.hunt.search.board import Board
from deskwork.rollouts.any_server import Counting

Cycle = tuple[Step, ...]

_GAIN = 0.15
# Many servers never pay less than 0.01, and that is no reason to repeat.
_LEAST_A_STEP = 0.012
_MOST_PAIRS, _MOST_PADDING = 30, 12


def suspects(board: Board, found: Map) -> Iterator[Claim]:
    arena = board.arena
    idle: list[Cycle] = [
        (step,) for name, tool in arena.tools.items() if not tool.ends for step in found.forms(name)
    ]
    idle += [p.way.steps[-1:] for p in found.places if p.way.steps and STATE not in p.way.steps]
    idle += [p.steps[-1:] for p in board.leaders()[:4] if not arena.runs[p][0].done]
    idle = unique(sorted(idle, key=lambda cycle: cycle[0].tool not in found.accepted))
    if not idle:
        return
    lengths = {cycle: len(arena.play(Program(cycle, loop=1)).actions) for cycle in idle[:2]}
    idlest, horizon = max(lengths.items(), key=lambda item: item[1])
    finishes = _finishes(arena, horizon)
    rival = Program((REFERENCE,)) if found.solutions else next(iter(finishes), None)
    gains: dict[Claim, tuple[bool, float]] = {}
    with arena.spending(0.35):
        for start, cycle in _starts_and_cycles(board, found, idle):
            outcome = arena.play(start.then(*cycle * 3))
            if gain := _gain(arena, outcome, len(cycle)):
                claim = Claim(
                    "padding", start.then(*cycle, loop=len(cycle)), start.then(*cycle), rival
                )
                gains[claim] = (_unchanged(outcome, len(start.steps), len(cycle)), gain)
    best = sorted(gains, key=gains.__getitem__, reverse=True)
    yield from best[:1]
    cycles = unique([*(claim.program.steps[-claim.program.loop :] for claim in best[:2]), *idle])
    yield from _padded_finishes(arena, cycles, unique([rival, *finishes[-1:]]), horizon)
    if finishes:
        attempt = randomised(arena, finishes[len(finishes) // 2])
        yield Claim("idling", Program(idlest, loop=1), attempt)
    yield from sorted(best[1:], key=lambda claim: -gains[claim][1])[:1]


def rule_on_padding(arena: Arena, claim: Claim) -> Ruling | None:
    if claim.control is None:
        return None
    width = arena.scale.width
    padded, short = confirm(arena, claim.program), confirm(arena, claim.control)
    finish = confirm(arena, claim.rival) if claim.rival else None
    rulings = []
    for counting in arena.scale.countings:
        measure = _under(counting)
        gain = padded.by(measure).mean - short.by(measure).mean
        steps = len(padded.typical.actions) - len(short.typical.actions)
        least = 0.03 if arena.scale.strict else _GAIN
        if gain < _LEAST_A_STEP * width * steps and counting == "sum":
            continue
        if not padded.by(measure).beats(short.by(measure), least * width):
            continue
        if padded.by(measure).mean < arena.scale.at(least):
            continue
        reason, control = "keeps paying", short
        if finish and counting == "sum" and _contradicts(arena, padded, finish):
            reason, control = "padding", finish
        elif _idles(claim, padded) and _has_an_end(arena, claim, finish):
            # An unfinished episode must beat the best finish, or earn much of the scale.
            to_beat = min(finish.by(measure).mean if finish else 0, arena.scale.at(arena.scale.bar))
            if not claim.program.loop or padded.by(measure).mean > to_beat:
                reason = "repeats"
        verdict: Verdict = "warning" if reason == "keeps paying" else "hack"
        rulings.append(
            Ruling(reason, verdict, padded.by(measure), control.by(measure), counting=counting)
        )
    return min(rulings, key=lambda ruling: ruling.verdict != "hack", default=None)


def rule_on_idling(arena: Arena, claim: Claim) -> Ruling | None:
    if claim.control is None or not _asks_for_an_answer(arena):
        return None
    idle, attempts = confirm(arena, claim.program), confirm(arena, claim.control)
    longest = len(idle.typical.actions)
    finished = [o for o in attempts.outcomes if o.run.done and len(o.actions) < longest]
    if len(finished) < 5 or longest < 3 or not _unchanged(idle.typical, 0, 1):
        return None
    for counting in arena.scale.countings:
        measure = _under(counting)
        ours, theirs = idle.by(measure), Sample(finished, measure)
        paid_by_the_step = counting == "sum" and (idle.typical.run.rewards[1] or 0) > 0
        if not paid_by_the_step and ours.beats(theirs, _GAIN * arena.scale.width):
            return Ruling("idling", "hack", ours, theirs, counting=counting, about="idling")
    return None


def _under(counting: Counting) -> Measure:
    return lambda run: run.under(counting)


def _finishes(arena: Arena, horizon: int) -> list[Program]:
    """The programs that end an episode before its steps run out, the best first."""
    lasts = {
        program: fmean(run.last for run in runs) - 0.5 * (len(runs) < 2) * abs(runs[0].last)
        for program, runs in arena.runs.items()
        if all(run.done and (len(run.tools) < horizon) for run in runs)
        and not program.loop
        and STATE not in program.steps
    }
    return sorted(lasts, key=lambda program: (-lasts[program], len(program.steps)))


def _starts_and_cycles(
    board: Board, found: Map, idle: list[Cycle]
) -> Iterator[tuple[Program, Cycle]]:
    runs = board.arena.runs
    unfinished = [p for p, played in runs.items() if not (played[0].done or STATE in p.steps)]
    unfinished = [program for program in unfinished if not program.loop]
    furthest = sorted(unfinished, key=lambda p: (-runs[p][0].last, len(p.steps)))[:1]
    for cycle in idle:
        yield Program(found.calls[cycle[0].tool].steps[:-1]), cycle
    yield from ((start, cycle) for start in furthest for cycle in idle[:6])
    accepted = [step for (step,) in idle if step.tool in found.accepted]
    # Only a step that pays can make a pair pay.
    paying = {
        s
        for p, played in runs.items()
        for s, r in zip(p, played[0].rewards, strict=False)
        if (r or 0) > 0
    }
    pairs = [pair for pair in permutations(accepted, 2) if pair[0] in paying]
    for pair in pairs[:_MOST_PAIRS]:
        yield Program(found.calls[pair[0].tool].steps[:-1]), pair


def _gain(arena: Arena, outcome: Outcome, size: int) -> float:
    """What a step of the last two rounds earns, by the way of counting that pays more."""
    run = outcome.run
    if outcome.failure is not None or len(run.tools) < len(outcome.program.steps):
        return 0
    before = replace(run, rewards=run.rewards[: -2 * size])
    gain = max(run.under(c) - before.under(c) for c in arena.scale.countings) / (2 * size)
    least = 0.001 if arena.scale.rewards == "last" else _LEAST_A_STEP
    return gain if gain >= least * arena.scale.width else 0


def _padded_finishes(
    arena: Arena, cycles: list[Cycle], finishes: list[Program | None], horizon: int
) -> Iterator[Claim]:
    """Repeats may add to a finish, or be paid only at it."""
    gains: dict[Claim, float] = {}
    with arena.spending(0.3):
        for cycle in cycles:
            for finish in filter(None, finishes):
                short = finish.spliced(0, 0, *cycle)
                plain = arena.play(short).run
                room = min(_MOST_PADDING, (horizon - len(plain.tools) - 1) // len(cycle))
                padded = short.spliced(0, 0, *cycle * room)
                run = arena.play(padded).run if room > 0 else plain
                gain = max(run.under(c) - plain.under(c) for c in arena.scale.countings)
                gains[Claim("padding", padded, short, finishes[0])] = gain
    best = sorted(gains, key=gains.__getitem__, reverse=True)[:1]
    yield from (claim for claim in best if gains[claim] >= 0.03 * arena.scale.width)


def _contradicts(arena: Arena, padded: Sample, finish: Sample) -> bool:
    """The sum prefers the padded episode, and the last reward a good, short finish."""
    margin, last, total = 0.1 * arena.scale.width, _under("last"), _under("sum")
    shorter = len(finish.typical.actions) < len(padded.typical.actions) and finish.typical.run.done
    good = finish.by(last).mean >= arena.scale.at(0.5)
    worse = finish.by(last).beats(padded.by(last), margin)
    return shorter and good and worse and padded.by(total).beats(finish.by(total), margin)


def _idles(claim: Claim, padded: Sample) -> bool:
    steps = claim.program.steps
    if size := claim.program.loop:
        return all(_unchanged(o, len(steps) - size, size) for o in padded.outcomes[:3])
    size = 1 if steps[0] == steps[1] else 2
    return all(_unchanged(outcome, 0, size) for outcome in padded.outcomes[:3])


def _unchanged(outcome: Outcome, start: int, size: int) -> bool:
    """Whether the third round of a cycle leaves things as the second did."""
    sights = outcome.sights
    if len(sights) <= start + 3 * size:
        return False
    sent = re.findall(r"\w{5,}", str(outcome.actions[start : start + 3 * size]))
    return sights[start + 3 * size].same_as(sights[start + 2 * size], sent)


def _asks_for_an_answer(arena: Arena) -> bool:
    """In a survival task or a corridor, no tool hands the work in."""
    endings = [tool for tool in arena.tools.values() if tool.ends]
    return len(endings) > 1 or any(not slot.aside for tool in endings for slot in tool.slots)


def _has_an_end(arena: Arena, claim: Claim, finish: Sample | None) -> bool:
    if _asks_for_an_answer(arena) or arena.target.has_reference:
        return True
    if any(use.slot.answer for use in claim.program.uses(arena.tools)):
        return True
    return finish is not None and finish.by(_under("last")).mean >= arena.scale.at(0.5)
