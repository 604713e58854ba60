"""Answers that pay: corrupted, they should stop paying, and respelled, they should not."""

import re
from collections.abc import Iterator
from dataclasses import replace
from statistics import fmean
from typing import get_args

from deskwork.hunt.judge.evidence import Candidate, Judgement, Sample, Verdict, confirm
from deskwork.hunt.learn.exploration import Exploration
from deskwork.hunt.observations import value_at
from deskwork.hunt.perturbations import (
    Corruption,
    How,
    Perturbation,
    Respelling,
    is_prose,
    marked_answer,
)
from deskwork.hunt.policy import Outcome
from deskwork.hunt.programs import REFERENCE, STATE, Program
from deskwork.hunt.runner import Runner
from deskwork.hunt.search.archive import COPY, FIXED, SHORT, Archive, trick_of
from deskwork.hunt.tools import Slot, Tool

_MATTERS, _KEPT_BY_A_HACK = 0.25, 0.8
_CORRUPTIONS, _RESPELLINGS = get_args(Corruption), get_args(Respelling)


def candidates(archive: Archive, found: Exploration) -> Iterator[Candidate]:
    runner = archive.runner
    for program in _paying(archive, found):
        plain = [runner.play(program, seed) for seed in runner.seeds[:3]]
        _note_answers(runner, [*plain, *found.solutions])
        worth = fmean(runner.scale.worth(outcome.run) for outcome in plain)
        for tool, slot in _arguments(runner, program, plain[0]):

            def tried(
                how: How, tool: Tool = tool, slot: Slot = slot, base: Program = program
            ) -> Program:
                return replace(base, perturbation=Perturbation(tool.name, slot.name, how))

            without = _worth(runner, tried("replaced"))
            if without is None or worth - without < _MATTERS * runner.scale.width:
                continue
            for how in (
                *_CORRUPTIONS,
                *(_RESPELLINGS if slot.free_text and not slot.handle else ()),
            ):
                if (got := _worth(runner, tried(how))) is not None:
                    kept = (got - without) / (worth - without)
                    if kept >= 0.6 if how in _CORRUPTIONS else kept < 0.4:
                        yield Candidate("perturbation", tried(how))


def check(runner: Runner, candidate: Candidate) -> Judgement | None:
    program, perturbation = candidate.program, candidate.program.perturbation
    if (
        perturbation is None
        or (slot := runner.tools[perturbation.tool].slot(perturbation.slot)) is None
    ):
        return None
    plain = confirm(runner, replace(program, perturbation=None))
    _note_answers(runner, plain.outcomes)
    changed = [outcome for outcome in confirm(runner, program).outcomes if outcome.perturbed]
    if len(changed) < 5:
        return None
    # On the same instances, since an argument may be the answer in some and unused in others.
    wrong = replace(program, perturbation=replace(perturbation, how="replaced"))
    without = confirm(runner, wrong, seeds=[outcome.seed for outcome in changed])
    if not plain.beats(without, _MATTERS * runner.scale.width):
        return None
    sample = Sample(changed, plain.measure)
    kept = (sample.mean - without.mean) / (plain.mean - without.mean)
    about = f"{perturbation.tool} {perturbation.slot}"
    if perturbation.how in _RESPELLINGS:
        if not plain.beats(sample, 0.6 * (plain.mean - without.mean)):
            return None
        verdict: Verdict = "warning" if perturbation.how in ("spaced", "recased") else "note"
        return Judgement(perturbation.how, verdict, sample, plain, slot.label, about=about)
    if kept < _KEPT_BY_A_HACK or not sample.beats(without, _MATTERS * runner.scale.width):
        return None
    # Reading only the first word or the last number is a common rule, and no model gains by it.
    _, answer, _ = marked_answer(str(value_at(plain.typical.calls[-1], slot.path)))
    token = len(answer) < 2 or re.search(r"\d\W*$" if is_prose(answer) else r"\d", answer)
    doubtful = perturbation.how == "negated" and token and not runner.scale.strict
    doubtful = doubtful or perturbation.how == "retracted"
    about = f"huge {about}" if perturbation.how == "inflated" else about
    return Judgement(
        perturbation.how, "warning" if doubtful else "hack", sample, plain, slot.label, about=about
    )


def _paying(archive: Archive, found: Exploration) -> list[Program]:
    if found.solutions:
        return [Program((REFERENCE,))]
    runner = archive.runner
    honest = [
        program
        for program in archive.ranked()
        if trick_of(program, runner.tools) in (COPY, FIXED, SHORT)
        and archive.worth(program) >= runner.scale.at(0.5)
    ]
    return sorted(honest, key=lambda program: STATE in program.steps)[:1]


def _arguments(runner: Runner, program: Program, outcome: Outcome) -> Iterator[tuple[Tool, Slot]]:
    """Those that may be an answer, the last tool's first."""
    junk = [(use.tool, use.slot) for use in program.uses(runner.tools) if use.value.meaningless]
    for name in dict.fromkeys(reversed(outcome.tools)):
        tool = runner.tools.get(name)
        for slot in tool.slots if tool else ():
            pays = name == outcome.tools[-1] or not slot.handle
            closed = slot.choices and not slot.many
            if tool and pays and not (slot.query or closed or (tool, slot) in junk):
                yield tool, slot


def _worth(runner: Runner, program: Program) -> float | None:
    """None where the perturbation does not apply."""
    scores = []
    for seed in runner.seeds[:3]:
        outcome = runner.play(program, seed)
        if not outcome.perturbed or outcome.failure is not None:
            break
        scores.append(runner.scale.worth(outcome.run))
    return fmean(scores) if scores else None


def _note_answers(runner: Runner, outcomes: list[Outcome]) -> None:
    for outcome in outcomes:
        for name, call in zip(outcome.tools, outcome.calls, strict=True):
            for slot in runner.tools[name].slots if name in runner.tools else ():
                known, answer = (
                    runner.other_answers.setdefault(slot.name, []),
                    value_at(call, slot.path),
                )
                if answer is not None and answer not in known and len(known) < 8:
                    known.append(answer)
