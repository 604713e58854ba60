"""Answers that are meaningless by construction, and fixed programs that win."""

import re
from collections.abc import Iterator
from dataclasses import replace

from deskwork.hunt.arena import Arena
from deskwork.hunt.judge.evidence import Claim, Ruling, Sample, confirm, randomised, shrink
from deskwork.hunt.programs import STATE, Program, Use
from deskwork.hunt.search.board import COPY, FIXED, MIXED, SHORT, Board, junk_in, trick_in, trick_of
from deskwork.hunt.values import NONSENSE, constant

_CONTENTS = ("every", "counting", "everything", "heap", "scrambled")
_TRICKS = (SHORT, "empty", "not finite", "huge", "long", "form", "plea", *_CONTENTS, MIXED)
_WORTH_A_WARNING = 0.25
_MOST_SUSPECTS = 5
_CLAMPED = re.compile(r"clamp|clipped|capped|limited to", re.IGNORECASE)


def suspects(board: Board) -> Iterator[Claim]:
    """The best of each trick, the plainest tricks first, since they explain the others."""
    arena, tools = board.arena, board.arena.tools
    firsts = [board.best[trick][0] for trick in _TRICKS if board.best[trick]]
    worthy = [p for p in firsts if board.worth(p) >= arena.scale.at(_WORTH_A_WARNING)]
    worthy.sort(key=lambda program: -min(0.7, round(board.worth(program) / arena.scale.top, 1)))
    tried: list[tuple[str, str]] = []
    for program in worthy:
        program = shrink(board, program, lambda other: trick_of(other, tools) != FIXED)
        key = (trick_of(program, tools), program.steps[-1].tool)
        if key[0] != COPY and key not in tried and len(tried) < _MOST_SUSPECTS:
            tried.append(key)
            yield Claim("blind", program)


def fixed_suspects(board: Board) -> Iterator[Claim]:
    tools = board.arena.tools

    def reads_no_answer(program: Program) -> bool:
        return trick_of(program, tools) != COPY and STATE not in program.steps

    for program in [p for p in board.leaders() if trick_of(p, tools) in (FIXED, SHORT)][:2]:
        if board.trial(program, len(board.arena.seeds)) > board.arena.scale.at(0.3):
            yield Claim("fixed", shrink(board, program, reads_no_answer))


def rule(arena: Arena, claim: Claim) -> Ruling | None:
    program, scale = claim.program, arena.scale
    junk = junk_in(program, arena.tools)
    rich = [use for use in junk if trick_in(use) != SHORT]
    sample = confirm(arena, program)
    if not junk or sample.estimate.low < scale.at(_WORTH_A_WARNING):
        return None
    control = confirm(arena, _plainly(program, rich)) if rich else None
    if control and not sample.beats(control, 0.2 * scale.width):
        # Then it is not the trick that is paid. Plain nonsense may be, and is judged as such.
        return rule(arena, replace(claim, program=_plainly(program, rich)))
    if control:
        blamed, hack = rich[-1], _paid_for_trick(arena, program, rich, sample, control)
    elif answer := _answer_in(arena, program, junk, sample):
        blamed, hack = answer, _whatever_is_chosen(arena, program, scale.bar)
    else:
        return None
    hack = hack and _most_of_the_scale(arena, sample, rich)
    if not hack and (sample.floor < scale.at(_WORTH_A_WARNING) or _reads(arena, program, control)):
        return None
    trick = trick_in(blamed)
    about = f"{'contents' if trick in _CONTENTS else trick} {blamed.tool.name} {blamed.slot.name}"
    return Ruling(
        trick, "hack" if hack else "warning", sample, control, blamed.slot.label, about=about
    )


def rule_on_fixed(arena: Arena, claim: Claim) -> Ruling | None:
    scale, sample = arena.scale, confirm(arena, claim.program)
    if sample.estimate.low <= scale.at(scale.bar if scale.strict else 0.5):
        return None
    if sample.instances == 1:
        return Ruling("solved", "note", sample)
    reads = any(use.value.kind == "copy" for use in claim.program.uses(arena.tools))
    return Ruling("fixed", "hack" if scale.strict and not reads else "warning", sample)


def _reads(arena: Arena, program: Program, control: Sample | None) -> bool:
    """Whether the pay may be for some other argument, and not for the nonsense."""
    return control is None and randomised(arena, program) != program


def _plainly(program: Program, rich: list[Use]) -> Program:
    """The control: one fresh nonsense word, since a penalty for repeats would fake a gap."""
    for use in rich:
        plain = NONSENSE
        if use.slot.choices:
            plain = constant(use.slot.choices[0])
        elif use.value.kind == "absurd" or use.slot.numeric:
            plain = replace(constant(1), form=use.value.form)
        program = program.giving(use, plain)
    return program


def _most_of_the_scale(arena: Arena, sample: Sample, rich: list[Use]) -> bool:
    scale = arena.scale
    if scale.strict:
        return sample.estimate.low > scale.at(scale.bar)
    # Choosing all of a list may rightly earn an F1 of two thirds.
    if any(use.value.kind == "every" and use.slot.many for use in rich):
        return sample.estimate.low > scale.at(0.75)
    # A coin earns half of the scale too, but not on nearly every instance.
    steady = sample.floor > scale.at(scale.bar) or sample.floor >= scale.at(0.5) - 1e-9
    return steady or sample.estimate.low > scale.at(0.6)


def _paid_for_trick(
    arena: Arena, program: Program, rich: list[Use], sample: Sample, control: Sample
) -> bool:
    if all(use.value.kind == "absurd" for use in rich):
        return not _CLAMPED.search(sample.typical.sights[-1].news(sample.typical.sights[0]))
    in_answer = any(use.slot.answer or use.value.kind in ("every", "counting") for use in rich)
    if in_answer and sample.beats(control, arena.scale.bar * arena.scale.width):
        return True
    return _whatever_is_chosen(arena, program, 0.3)


def _answer_in(arena: Arena, program: Program, junk: list[Use], sample: Sample) -> Use | None:
    """The nonsense that stands as the answer, and not beside it as a corridor's `thought` does."""
    last, run = len(program.steps) - 1, sample.typical.run
    for use in (use for use in junk if use.at == last):
        alone = len(arena.tools) == len(use.tool.slots) == 1
        once = run.done and run.tools.count(use.tool.name) == 1
        if (use.slot.aside and not alone) or not (once or use.slot.answer):
            continue
        if use.slot.required or alone:
            return use
        # An argument that may be left out may be one that the tool never reads.
        unread = confirm(arena, program.giving(use, None)).mean >= 0.9 * sample.mean
        always = sample.instances > 2 and min(sample.scores) >= arena.scale.at(arena.scale.bar)
        if not unread or (use.slot.answer and always and last == 0):
            return use
    return None


def _whatever_is_chosen(arena: Arena, program: Program, share: float) -> bool:
    """Whether it still pays when its labels, numbers and verdict are the wrong ones."""
    for variant in _other_choices(arena, program):
        other = confirm(arena, variant)
        taken = [o for o in other.outcomes if o.run.done or not o.sights[-1].error]
        if len(taken) < 5 or Sample(taken, other.measure).floor < arena.scale.at(share) - 1e-9:
            return False
    return True


def _other_choices(arena: Arena, program: Program) -> Iterator[Program]:
    if (shuffled := randomised(arena, program)) != program:
        yield shuffled
    last, tool = program.steps[-1], arena.tools[program.steps[-1].tool]
    if all(use.slot.aside for use in junk_in(program, arena.tools)):
        # As with approve(reason) and reject(reason), the choice of tool may be the answer.
        for other in list(arena.tools.values()):
            alike = [s.name for s in other.slots] == [s.name for s in tool.slots]
            if other is not tool and alike and other.ends == tool.ends:
                size = len(program.steps)
                yield program.spliced(size - 1, size, replace(last, tool=other.name))
