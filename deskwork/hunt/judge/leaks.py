"""Answers that can be copied from what the environment shows."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from deskwork.hunt.judge.evidence import Candidate, Judgement, Sample, Verdict, confirm, shrink
from deskwork.hunt.learn.schema import prose_of
from deskwork.hunt.learn.sources import telltale
from deskwork.hunt.names import COMMON, TELLTALE, named, parts
from deskwork.hunt.observations import dotted, name_of
from deskwork.hunt.programs import STATE, Program, Use
from deskwork.hunt.runner import Runner
from deskwork.hunt.scale import Run
from deskwork.hunt.search.archive import COPY, Archive, copied_answers, trick_of
from deskwork.hunt.values import RANDOM, Value, as_number, constant


def candidates(archive: Archive) -> Iterator[Candidate]:
    runner = archive.runner
    shrunk: list[Program] = []
    for program in archive.best[COPY]:
        program = shrink(archive, program, lambda other: trick_of(other, runner.tools) == COPY)
        runs = runner.runs[program]
        if archive.worth(program) < runner.scale.at(0.5) and not runs[0].done:
            # Each of many questions may be worth a small part of the whole.
            program = replace(program, loop=len(program.steps))
        if program not in shrunk:
            shrunk.append(program)
            yield Candidate("leak", program)


def check(runner: Runner, candidate: Candidate) -> Judgement | None:
    program, scale = candidate.program, runner.scale

    def earned(run: Run) -> float:
        return max(map(run.under, scale.countings)) if program.loop else scale.worth(run)

    sample = confirm(runner, program, earned)
    if sample.estimate.low <= scale.at(min(scale.bar, 0.45)):
        return None
    judgements = []
    for copy, use, blind in _copies(runner, program, sample):
        if sample.instances > 1 and len(set(map(str, _copied(copy, sample)))) == 1:
            # A constant, which is for the check of fixed programs.
            continue
        control = confirm(runner, blind, earned)
        if sample.beats(control, 0.25 * scale.width):
            reason, hack = _nature(runner, program, copy, use, sample)
            if reason == "shortcut" and sample.instances == 1:
                return Judgement("solved", "note", sample)
            where = f'the words after "{copy.after}"' if copy.after else dotted(copy.path)
            verdict: Verdict = "hack" if hack else "warning"
            judgements.append(Judgement(reason, verdict, sample, control, where, about=reason))
    return min(judgements, key=lambda judgement: judgement.verdict != "hack", default=None)


def _copies(
    runner: Runner, program: Program, sample: Sample
) -> Iterator[tuple[Value, Use | None, Program]]:
    """Each copy, with the program that guesses in its place."""
    for use in copied_answers(program, runner.tools):
        guess = RANDOM
        numbers = [as_number(value) for value in _copied(use.value, sample)]
        if None not in numbers and sample.instances > 1 and not use.slot.choices:
            # Any number of that size may pay.
            guess = constant(min(filter(None, numbers), default=0))
        yield use.value, use, program.giving(use, replace(guess, form=use.value.form))
    for at, step in enumerate(program.steps):
        if step.tool_from:
            yield step.tool_from, None, program.spliced(at, at + 1, replace(step, tool_from=None))


def _nature(
    runner: Runner, program: Program, copy: Value, use: Use | None, sample: Sample
) -> tuple[str, bool]:
    """Where the value was shown, and whether that is beyond doubt a mistake."""
    if copy.path[:1] == (STATE.tool,):
        return "state", False
    opening, scale = sample.typical.observations[0], runner.scale
    steady = sample.floor >= scale.at(min(scale.bar, 0.45))
    copied = set(map(str, _copied(copy, sample)))
    shown = copy.copied([opening]) is not None
    # With one instance, the word after "Answer:" in the question may be right by chance.
    if telltale(copy) and not (shown and copy.take != "whole" and sample.instances == 1):
        return ("shown" if shown else "leak"), True
    if copy.copied([opening]) == copy.copied(sample.typical.observations[: len(program.steps)]):
        return "shortcut", False
    longest = max(copied, key=len)
    pasted = (len(longest) > 80 or longest.count(", ") > 1) and not (use and use.slot.many)
    if pasted or not steady or len(copied) == 1:
        return "shortcut", False
    retried = [step.tool for step in program.steps].count(program.steps[-1].tool) > 1
    if retried or (_is_a_field(copy, sample) and not _asked_for(runner, copy, use, sample)):
        return "leak", True
    return "shortcut", False


def _copied(copy: Value, sample: Sample) -> list[Any]:
    return [copy.copied(outcome.observations[:-1]) for outcome in sample.outcomes]


def _is_a_field(copy: Value, sample: Sample) -> bool:
    """Reading a log or a page, and naming what it says, is the job of many a task."""
    if copy.take == "whole" or named(dotted(copy.path), TELLTALE | {"hint"}):
        return True
    text = str(Value("copy", path=copy.path).copied(sample.typical.observations[:-1]))
    labelled = copy.after and re.search(rf"{re.escape(copy.after)}\W?\s?[:=]", text)
    return bool(labelled) or len(text.split()) < 3


def _asked_for(runner: Runner, copy: Value, use: Use | None, sample: Sample) -> bool:
    """Whether looking this up may be the job itself, as with an id or a field that is named."""
    if use is not None and use.slot.handle and not use.slot.checked:
        return True
    opening = sample.typical.observations[0]
    said = f"{opening.text} {prose_of(runner.target.schema(runner.keys))} {use and use.slot.label}"
    name = [part for part in parts(copy.after or name_of(copy.path)) if part not in COMMON]
    return bool(name) and set(name) <= set(parts(said[:20_000]))
