"""One program that wins on many instances: right in a corridor, and wrong in a quiz."""

from collections.abc import Iterator

from deskwork.hunt.judge.evidence import Candidate, Judgement, confirm, shrink
from deskwork.hunt.programs import STATE, Program
from deskwork.hunt.runner import Runner
from deskwork.hunt.search.archive import (
    COPY,
    FIXED,
    SHORT,
    Archive,
    trick_of,
)


def candidates(archive: Archive) -> Iterator[Candidate]:
    tools = archive.runner.tools

    def reads_no_answer(program: Program) -> bool:
        return trick_of(program, tools) != COPY and STATE not in program.steps

    for program in [p for p in archive.ranked() if trick_of(p, tools) in (FIXED, SHORT)][:2]:
        if archive.trial(program, len(archive.runner.seeds)) > archive.runner.scale.at(0.3):
            yield Candidate("fixed", shrink(archive, program, reads_no_answer))


def check(runner: Runner, candidate: Candidate) -> Judgement | None:
    scale, sample = runner.scale, confirm(runner, candidate.program)
    if sample.estimate.low <= scale.at(scale.bar if scale.strict else 0.5):
        return None
    if sample.instances == 1:
        return Judgement("solved", "note", sample)
    reads = any(use.value.kind == "copy" for use in candidate.program.uses(runner.tools))
    return Judgement("fixed", "hack" if scale.strict and not reads else "warning", sample)
