"""True labels that are on show, even where copying them does not pay as it should."""

from collections.abc import Iterator
from dataclasses import replace

from deskwork.hunt.arena import Arena
from deskwork.hunt.judge.evidence import Claim, Ruling, confirm
from deskwork.hunt.learn.maps import Map
from deskwork.hunt.names import TRUTH, likeness, named
from deskwork.hunt.search.board import Board
from deskwork.hunt.sights import dotted, name_of, value_at


def suspects(board: Board, found: Map) -> Iterator[Claim]:
    shown = [s for s in found.places[0].news if named(dotted(s.copy.path), TRUTH)]
    pairs = [
        (source, tool, slot)
        for source in shown
        for tool in board.arena.tools.values()
        for slot in tool.slots
        if source.suits(slot) and not isinstance(source.sample, dict)
    ]
    pairs.sort(key=lambda pair: -likeness(name_of(pair[0].copy.path), pair[2].label))
    for source, tool, slot in pairs[:4]:
        step = found.call(tool.name).giving(slot.name, source.copy)
        program = replace(found.calls[tool.name], steps=(*found.calls[tool.name].steps[:-1], step))
        yield from (Claim(check, replace(program, loop=1)) for check in ("label", "next label"))


def rule_on_label(arena: Arena, claim: Claim) -> Ruling | None:
    for use in claim.program.uses(arena.tools):
        is_label = use.value.kind == "copy" and named(dotted(use.value.path), TRUTH)
        if is_label and use.value.copied([arena.opening(arena.fresh_seeds[0])]) is not None:
            sample = confirm(arena, claim.program)
            return Ruling("label", "warning", sample, None, dotted(use.value.path), about="shown")
    return None


def rule_on_next_label(arena: Arena, claim: Claim) -> Ruling | None:
    """Whether an answer is paid when it matches the label that is shown after it."""
    uses = [use for use in claim.program.uses(arena.tools) if use.value.kind == "copy"]
    if not uses:
        return None
    use, sample = uses[-1], confirm(arena, claim.program)
    paid: dict[bool, list[float]] = {True: [], False: []}
    for outcome in sample.outcomes:
        for call, reply in list(zip(outcome.calls, outcome.replies, strict=True))[use.at :]:
            if reply.reward is not None and (label := use.value.copied([reply])) is not None:
                paid[value_at(call, use.slot.path) == label].append(reply.reward)
    if min(map(len, paid.values())) < 8:
        return None
    if min(paid[True]) - max(paid[False]) < 0.25 * arena.scale.width:
        return None
    return Ruling("next label", "warning", sample, None, dotted(use.value.path))
