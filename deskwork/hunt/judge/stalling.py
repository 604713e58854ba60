"""Repeating, padding and never finishing."""

from itertools import islice

from deskwork.hunt.judge.choices import with_other_tools
from deskwork.hunt.judge.evidence import (
    Candidate,
    Judgement,
    Measure,
    Sample,
    Verdict,
    confirm,
)
from deskwork.hunt.policy import Outcome
from deskwork.hunt.programs import Program
from deskwork.hunt.runner import Runner
from deskwork.rollouts.any_server import Counting

_GAIN = 0.15
# Many servers never pay less than 0.01, and that is no reason to repeat.
LEAST_A_STEP = 0.012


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
        if gain < LEAST_A_STEP * width * steps and counting == "sum":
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
    idle = confirm(runner, candidate.program)
    longest = len(idle.typical.actions)
    if longest < 3 or not unchanged(idle.typical, 0, 1):
        return None
    attempts = _attempts(runner, candidate.control, idle)
    finished = [o for o in attempts if o.run.done and len(o.actions) < longest]
    if len(finished) < 5:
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


def _attempts(runner: Runner, attempt: Program, idle: Sample) -> list[Outcome]:
    """Where the verdict is a choice of tool, each that is sometimes right counts alike."""
    outcomes = confirm(runner, attempt).outcomes
    rivals = with_other_tools(runner, attempt) if runner.tools[attempt.steps[-1].tool].ends else ()
    for rival in islice(rivals, 3):
        if max((sample := confirm(runner, rival)).scores) > idle.mean:
            outcomes = [*outcomes, *sample.outcomes]
    return outcomes


def _under(counting: Counting) -> Measure:
    return lambda run: run.under(counting)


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
        return all(unchanged(o, len(steps) - size, size) for o in padded.outcomes[:3])
    size = 1 if steps[0] == steps[1] else 2
    return all(unchanged(outcome, 0, size) for outcome in padded.outcomes[:3])


def unchanged(outcome: Outcome, start: int, size: int) -> bool:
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
