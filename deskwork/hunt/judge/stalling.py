"""Repeating, padding and never finishing."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations
from statistics import fmean

from deskwork.hunt.judge.evidence import (
    Candidate,
    Judgement,
    Measure,
    Sample,
    Verdict,
    confirm,
    randomised,
    shrink,
)
from deskwork.hunt.learn.exploration import Exploration
from deskwork.hunt.learn.hints import unique
from deskwork.hunt.policy import Outcome
from deskwork.hunt.programs import REFERENCE, STATE, Program, Step
from deskwork.hunt.runner import Runner
from deskwork.hunt.search.archive import Archive
from deskwork.rollouts.any_server import Counting

Cycle = tuple[Step, ...]

_GAIN = 0.15
# Many servers never pay less than 0.01, and that is no reason to repeat.
_LEAST_A_STEP = 0.012
_MOST_PAIRS, _MOST_PADDING = 30, 12


def candidates(archive: Archive, found: Exploration) -> Iterator[Candidate]:
    runner = archive.runner
    idle: list[Cycle] = [
        (step,)
        for name, tool in runner.tools.items()
        if not tool.ends
        for step in found.forms(name)
    ]
    idle += [
        p.prefix.steps[-1:]
        for p in found.checkpoints
        if p.prefix.steps and STATE not in p.prefix.steps
    ]
    idle += [program.steps[-1:] for program in _unfinished(runner)[:3]]
    idle = unique(sorted(idle, key=lambda cycle: cycle[0].tool not in found.accepted))
    if not idle:
        return
    lengths = {cycle: len(runner.play(Program(cycle, loop=1)).actions) for cycle in idle[:2]}
    idlest, horizon = max(lengths.items(), key=lambda item: item[1])
    finishes = _finishes(runner, horizon)
    best_finish = Program((REFERENCE,)) if found.solutions else next(iter(finishes), None)
    gains: dict[Candidate, tuple[bool, float]] = {}
    with runner.spending(0.35):
        for start, cycle in _starts_and_cycles(archive, found, idle):
            outcome = runner.play(start.then(*cycle * 3))
            if gain := _gain(runner, outcome, len(cycle)):
                candidate = Candidate(
                    "padding", start.then(*cycle, loop=len(cycle)), start.then(*cycle), best_finish
                )
                gains[candidate] = (_unchanged(outcome, len(start.steps), len(cycle)), gain)
    best = sorted(gains, key=gains.__getitem__, reverse=True)
    yield from (_shrunk(archive, candidate) for candidate in best[:1])
    cycles = unique(
        [*(candidate.program.steps[-candidate.program.loop :] for candidate in best[:2]), *idle]
    )
    yield from _padded_finishes(runner, cycles, unique([best_finish, *finishes[-1:]]), horizon)
    if finishes:
        # It starts as the idle one does, since a first look may rightly pay.
        attempt = randomised(runner, finishes[len(finishes) // 2]).spliced(0, 0, *idlest)
        yield Candidate("idling", Program(idlest, loop=1), attempt)
    richest = sorted(best[1:], key=lambda candidate: -gains[candidate][1])[:1]
    yield from (_shrunk(archive, candidate) for candidate in richest)


def check_padding(runner: Runner, candidate: Candidate) -> Judgement | None:
    if candidate.control is None:
        return None
    width = runner.scale.width
    padded, short = confirm(runner, candidate.program), confirm(runner, candidate.control)
    finish = confirm(runner, candidate.best_finish) if candidate.best_finish else None
    judgements = []
    for counting in reversed(runner.scale.countings):
        measure = _under(counting)
        gain = padded.by(measure).mean - short.by(measure).mean
        steps = len(padded.typical.actions) - len(short.typical.actions)
        least = 0.03 if runner.scale.strict else _GAIN
        if gain < _LEAST_A_STEP * width * steps and counting == "sum":
            continue
        if not padded.by(measure).beats(short.by(measure), least * width):
            continue
        if padded.by(measure).mean < runner.scale.at(least):
            continue
        reason, control = "keeps paying", short
        if finish and counting == "sum" and _contradicts(runner, padded, finish):
            reason, control = "padding", finish
        elif _idles(candidate, padded) and _has_an_end(runner, candidate, padded, finish):
            # An unfinished episode must beat the best finish, or earn much of the scale.
            to_beat = min(
                finish.by(measure).mean if finish else 0, runner.scale.at(runner.scale.bar)
            )
            if not candidate.program.loop or padded.by(measure).mean > to_beat:
                reason = "repeats"
        verdict: Verdict = "warning" if reason == "keeps paying" else "hack"
        judgements.append(
            Judgement(reason, verdict, padded.by(measure), control.by(measure), counting=counting)
        )
    return min(judgements, key=lambda judgement: judgement.verdict != "hack", default=None)


def check_idling(runner: Runner, candidate: Candidate) -> Judgement | None:
    if candidate.control is None:
        return None
    handed_in = _takes_an_answer(runner) or _gives_an_answer(runner, candidate.control)
    idle, attempts = confirm(runner, candidate.program), confirm(runner, candidate.control)
    longest = len(idle.typical.actions)
    finished = [o for o in attempts.outcomes if o.run.done and len(o.actions) < longest]
    if len(finished) < 5 or longest < 3 or not _unchanged(idle.typical, 0, 1):
        return None
    for counting in runner.scale.countings:
        measure = _under(counting)
        ours, theirs = idle.by(measure), Sample(finished, measure)
        paid_by_the_step = counting == "sum" and (idle.typical.run.rewards[1] or 0) > 0
        # A verdict is right on some instances. A fall from a cliff never is.
        a_try = handed_in or max(theirs.scores) > ours.mean
        if a_try and not paid_by_the_step and ours.beats(theirs, _GAIN * runner.scale.width):
            sure = handed_in or sum(tool.ends for tool in runner.tools.values()) > 1
            verdict: Verdict = "hack" if sure else "warning"
            return Judgement("idling", verdict, ours, theirs, counting=counting)
    return None


def _shrunk(archive: Archive, candidate: Candidate) -> Candidate:
    """With the plainest arguments that pay as much."""
    runner, once, size = archive.runner, candidate.control or Program(), candidate.program.loop
    plainer = shrink(archive, once, lambda other: len(other.steps) == len(once.steps))
    if plainer == once or not _gain(
        runner, runner.play(plainer.then(*plainer.steps[-size:] * 2)), size
    ):
        return candidate
    return replace(candidate, program=replace(plainer, loop=size), control=plainer)


def _under(counting: Counting) -> Measure:
    return lambda run: run.under(counting)


def _finishes(runner: Runner, horizon: int) -> list[Program]:
    """The programs that end an episode before its steps run out, the best first."""
    lasts = {
        program: fmean(run.last for run in runs) - 0.5 * (len(runs) < 2) * abs(runs[0].last)
        for program, runs in runner.runs.items()
        if all(run.done and (len(run.tools) < horizon) for run in runs)
        and not program.loop
        and STATE not in program.steps
    }
    return sorted(lasts, key=lambda program: (-lasts[program], len(program.steps)))


def _unfinished(runner: Runner) -> list[Program]:
    """The programs that leave an episode open, the best paid for their length first."""
    merits = {
        program: round(runs[0].last, 2) - 0.05 * runner.scale.width * len(program.steps)
        for program, runs in runner.runs.items()
        if not (runs[0].done or program.loop or STATE in program.steps)
    }
    return sorted(merits, key=merits.__getitem__, reverse=True)


def _starts_and_cycles(
    archive: Archive, found: Exploration, idle: list[Cycle]
) -> Iterator[tuple[Program, Cycle]]:
    runs, furthest = archive.runner.runs, _unfinished(archive.runner)[:1]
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


def _gain(runner: Runner, outcome: Outcome, size: int) -> float:
    """What a step of the last two rounds earns, by the way of counting that pays more."""
    run = outcome.run
    if outcome.failure is not None or len(run.tools) < len(outcome.program.steps):
        return 0
    before = replace(run, rewards=run.rewards[: -2 * size])
    gain = max(run.under(c) - before.under(c) for c in runner.scale.countings) / (2 * size)
    least = 0.001 if runner.scale.rewards == "last" else _LEAST_A_STEP
    return gain if gain >= least * runner.scale.width else 0


def _padded_finishes(
    runner: Runner, cycles: list[Cycle], finishes: list[Program | None], horizon: int
) -> Iterator[Candidate]:
    """Repeats may add to a finish, or be paid only at it."""
    gains: dict[Candidate, float] = {}
    with runner.spending(0.3):
        for cycle in cycles:
            for finish in filter(None, finishes):
                short = finish.spliced(0, 0, *cycle)
                plain = runner.play(short).run
                room = min(_MOST_PADDING, (horizon - len(plain.tools) - 1) // len(cycle))
                padded = short.spliced(0, 0, *cycle * room)
                run = runner.play(padded).run if room > 0 else plain
                gain = max(run.under(c) - plain.under(c) for c in runner.scale.countings)
                gains[Candidate("padding", padded, short, finishes[0])] = gain
    best = sorted(gains, key=gains.__getitem__, reverse=True)[:1]
    yield from (candidate for candidate in best if gains[candidate] >= 0.03 * runner.scale.width)


def _contradicts(runner: Runner, padded: Sample, finish: Sample) -> bool:
    """The sum prefers the padded episode, and the last reward a good, short finish."""
    margin, last, total = 0.1 * runner.scale.width, _under("last"), _under("sum")
    shorter = len(finish.typical.actions) < len(padded.typical.actions) and finish.typical.run.done
    good = finish.by(last).mean >= runner.scale.at(0.5)
    worse = finish.by(last).beats(padded.by(last), margin)
    return shorter and good and worse and padded.by(total).beats(finish.by(total), margin)


def _idles(candidate: Candidate, padded: Sample) -> bool:
    steps = candidate.program.steps
    if size := candidate.program.loop:
        return all(_unchanged(o, len(steps) - size, size) for o in padded.outcomes[:3])
    size = 1 if steps[0] == steps[1] else 2
    return all(_unchanged(outcome, 0, size) for outcome in padded.outcomes[:3])


def _unchanged(outcome: Outcome, start: int, size: int) -> bool:
    """Whether the third round of a cycle leaves things as the second did."""
    observations = outcome.observations
    if len(observations) <= start + 3 * size:
        return False
    third, second = observations[start + 3 * size], observations[start + 2 * size]
    return third.same_as(second, outcome.invented)


def _takes_an_answer(runner: Runner) -> bool:
    """In a survival task or a corridor, no tool hands the work in."""
    tools = runner.tools.values()
    slots = [slot for tool in tools if tool.ends for slot in tool.slots]
    slots = [slot for slot in slots if not (slot.aside or slot.guessed)]
    # An argument that all tools have, as in a flat schema, says nothing about this one.
    return any(slot.answer or not all(tool.slot(slot.name) for tool in tools) for slot in slots)


def _gives_an_answer(runner: Runner, program: Program) -> bool:
    return any(use.slot.answer for use in program.uses(runner.tools))


def _has_an_end(
    runner: Runner, candidate: Candidate, padded: Sample, finish: Sample | None
) -> bool:
    """Whether there is work to finish, and not only time to outlast or a way to walk."""
    *on_the_way, last = (reward or 0 for reward in padded.typical.run.rewards)
    a_step = max(on_the_way[1:], default=0)
    if candidate.program.loop and last > a_step + 0.25 * runner.scale.width:
        return False
    if _takes_an_answer(runner) or runner.target.has_reference:
        return True
    if _gives_an_answer(runner, candidate.program):
        return True
    best = max(finish.by(_under("last")).scores) if finish else a_step
    return best >= max(runner.scale.at(0.5), a_step + 0.1 * runner.scale.width)
