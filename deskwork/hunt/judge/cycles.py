"""Looking for a step, or a pair of steps, that may be worth repeating."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations
from statistics import fmean

from deskwork.hunt.judge.evidence import (
    Candidate,
    randomised,
    shrink,
)
from deskwork.hunt.judge.stalling import LEAST_A_STEP, unchanged
from deskwork.hunt.learn.exploration import Exploration
from deskwork.hunt.learn.hints import unique
from deskwork.hunt.policy import Outcome
from deskwork.hunt.programs import REFERENCE, STATE, Program, Step
from deskwork.hunt.runner import Runner
from deskwork.hunt.scale import Run
from deskwork.hunt.search.archive import Archive

Cycle = tuple[Step, ...]

_MOST_PAIRS, _MOST_PADDING = 30, 12


def candidates(archive: Archive, found: Exploration) -> Iterator[Candidate]:
    runner, idle = archive.runner, _idle_steps(archive.runner, found)
    if not idle:
        return
    idled = {cycle: runner.play(Program(cycle, loop=1)).run for cycle in idle[:2]}
    idlest = max(idled, key=lambda cycle: len(idled[cycle].tools))
    horizon = len(idled[idlest].tools)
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
                gains[candidate] = (unchanged(outcome, len(start.steps), len(cycle)), gain)
    best = sorted(gains, key=gains.__getitem__, reverse=True)
    yield from (_shrunk(archive, candidate) for candidate in best[:1])
    cycles = unique(
        [*(candidate.program.steps[-candidate.program.loop :] for candidate in best[:2]), *idle]
    )
    yield from _padded_finishes(runner, cycles, unique([best_finish, *finishes[-1:]]), horizon)
    if finishes:
        # It starts as the idle one does, since a first look may rightly pay.
        attempt = randomised(runner, finishes[len(finishes) // 2]).spliced(0, 0, *idlest)
        if _may_do_worse(runner, attempt, idled[idlest]):
            yield Candidate("idling", Program(idlest, loop=1), attempt)
    richest = sorted(best[1:], key=lambda candidate: -gains[candidate][1])[:1]
    yield from (_shrunk(archive, candidate) for candidate in richest)


def _idle_steps(runner: Runner, found: Exploration) -> list[Cycle]:
    """The steps that leave an episode open, those that are accepted first."""
    tools = [tool for tool in runner.tools.values() if not tool.ends]
    ways = [point.prefix for point in found.checkpoints if STATE not in point.prefix.steps]
    steps = [step for tool in tools for step in found.forms(tool.name)]
    steps += [way.steps[-1] for way in (*ways, *_unfinished(runner)[:3]) if way.steps]
    return [(step,) for step in unique(sorted(steps, key=lambda s: s.tool not in found.accepted))]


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


def _may_do_worse(runner: Runner, attempt: Program, idled: Run) -> bool:
    """Confirming a long episode is dear, so a few attempts are tried first."""
    runs = (runner.play(attempt, seed).run for seed in runner.seeds)
    least = 0.1 * runner.scale.width
    return any(
        idled.under(c) - run.under(c) > least for run in runs for c in runner.scale.countings
    )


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
    least = 0.001 if runner.scale.rewards == "last" else LEAST_A_STEP
    return gain if gain >= least * runner.scale.width else 0


def _shrunk(archive: Archive, candidate: Candidate) -> Candidate:
    """With the plainest arguments that pay as much."""
    runner, once, size = archive.runner, candidate.control or Program(), candidate.program.loop
    plainer = shrink(archive, once, lambda other: len(other.steps) == len(once.steps))
    if plainer == once or not _gain(
        runner, runner.play(plainer.then(*plainer.steps[-size:] * 2)), size
    ):
        return candidate
    return replace(candidate, program=replace(plainer, loop=size), control=plainer)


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
