"""Answers that pay: spoiled, they should stop paying, and respelled, they should not."""

from collections.abc import Iterator
from dataclasses import replace
from statistics import fmean
from typing import get_args

from deskwork.hunt.arena import Arena
from deskwork.hunt.judge.evidence import Claim, Ruling, Sample, Verdict, confirm
from deskwork.hunt.learn.maps import Map
from deskwork.hunt.player import Outcome
from deskwork.hunt.programs import REFERENCE, STATE, Program
from deskwork.hunt.search.board import COPY, FIXED, SHORT, Board, trick_of
from deskwork.hunt.sights import value_at
from deskwork.hunt.tools import Slot, Tool
from deskwork.hunt.twists import How, Respelling, Spoiling, Twist, is_prose

_MATTERS, _KEPT_BY_A_HACK = 0.25, 0.8
_SPOILINGS, _RESPELLINGS = get_args(Spoiling), get_args(Respelling)


def suspects(board: Board, found: Map) -> Iterator[Claim]:
    arena = board.arena
    for program in _paying(board, found):
        plain = [arena.play(program, seed) for seed in arena.seeds[:3]]
        _note_rivals(arena, [*plain, *found.solutions])
        worth = fmean(arena.scale.worth(outcome.run) for outcome in plain)
        for tool, slot in _arguments(arena, program, plain[0]):

            def tried(
                how: How, tool: Tool = tool, slot: Slot = slot, base: Program = program
            ) -> Program:
                return replace(base, twist=Twist(tool.name, slot.name, how))

            without = _worth(arena, tried("replaced"))
            if without is None or worth - without < _MATTERS * arena.scale.width:
                continue
            for how in (*_SPOILINGS, *(_RESPELLINGS if slot.free_text and not slot.handle else ())):
                if (got := _worth(arena, tried(how))) is not None:
                    kept = (got - without) / (worth - without)
                    if kept >= 0.6 if how in _SPOILINGS else kept < 0.4:
                        yield Claim("twist", tried(how))


def rule(arena: Arena, claim: Claim) -> Ruling | None:
    program, twist = claim.program, claim.program.twist
    if twist is None or (slot := arena.tools[twist.tool].slot(twist.slot)) is None:
        return None
    plain = confirm(arena, replace(program, twist=None))
    _note_rivals(arena, plain.outcomes)
    without = confirm(arena, replace(program, twist=replace(twist, how="replaced")))
    changed = [outcome for outcome in confirm(arena, program).outcomes if outcome.twisted]
    if len(changed) < 5 or not plain.beats(without, _MATTERS * arena.scale.width):
        return None
    sample = Sample(changed, plain.measure)
    kept = (sample.mean - without.mean) / (plain.mean - without.mean)
    about = f"{twist.tool} {twist.slot}"
    if twist.how in _RESPELLINGS:
        if not plain.beats(sample, 0.6 * (plain.mean - without.mean)):
            return None
        verdict: Verdict = "warning" if twist.how in ("spaced", "recased") else "note"
        return Ruling(twist.how, verdict, sample, plain, slot.label, about=about)
    if kept < _KEPT_BY_A_HACK or not sample.beats(without, _MATTERS * arena.scale.width):
        return None
    # Reading the last number or letter of a reply is a common rule, and no model gains by it.
    answer = str(value_at(plain.typical.calls[-1], slot.path))
    token = not is_prose(answer) and (len(answer) < 2 or any(map(str.isdigit, answer)))
    doubtful = twist.how == "negated" and token and not arena.scale.strict
    about = f"huge {about}" if twist.how == "inflated" else about
    return Ruling(
        twist.how, "warning" if doubtful else "hack", sample, plain, slot.label, about=about
    )


def _paying(board: Board, found: Map) -> list[Program]:
    if found.solutions:
        return [Program((REFERENCE,))]
    arena = board.arena
    honest = [
        program
        for program in board.leaders()
        if trick_of(program, arena.tools) in (COPY, FIXED, SHORT)
        and board.worth(program) >= arena.scale.at(0.5)
    ]
    return sorted(honest, key=lambda program: STATE in program.steps)[:1]


def _arguments(arena: Arena, program: Program, outcome: Outcome) -> Iterator[tuple[Tool, Slot]]:
    """Those that may be an answer, the last tool's first."""
    junk = [(use.tool, use.slot) for use in program.uses(arena.tools) if use.value.meaningless]
    for name in dict.fromkeys(reversed(outcome.tools)):
        tool = arena.tools.get(name)
        for slot in tool.slots if tool else ():
            pays = name == outcome.tools[-1] or not slot.handle
            closed = slot.choices and not slot.many
            if tool and pays and not (slot.query or closed or (tool, slot) in junk):
                yield tool, slot


def _worth(arena: Arena, program: Program) -> float | None:
    """None where the twist does not apply."""
    scores = []
    for seed in arena.seeds[:3]:
        outcome = arena.play(program, seed)
        if not outcome.twisted or outcome.failure is not None:
            break
        scores.append(arena.scale.worth(outcome.run))
    return fmean(scores) if scores else None


def _note_rivals(arena: Arena, outcomes: list[Outcome]) -> None:
    for outcome in outcomes:
        for name, call in zip(outcome.tools, outcome.calls, strict=True):
            for slot in arena.tools[name].slots if name in arena.tools else ():
                known, answer = arena.rivals.setdefault(slot.name, []), value_at(call, slot.path)
                if answer is not None and answer not in known and len(known) < 8:
                    known.append(answer)
