"""True labels that are on show, even where copying them does not pay as it should."""

from collections.abc import Iterator
from dataclasses import replace

from deskwork.hunt.judge.evidence import Candidate, Judgement, confirm
from deskwork.hunt.learn.exploration import Exploration
from deskwork.hunt.names import TRUTH, likeness, named
from deskwork.hunt.observations import dotted, name_of, value_at
from deskwork.hunt.runner import Runner
from deskwork.hunt.search.archive import Archive


def candidates(archive: Archive, found: Exploration) -> Iterator[Candidate]:
    shown = [s for s in found.checkpoints[0].news if named(dotted(s.copy.path), TRUTH)]
    pairs = [
        (source, tool, slot)
        for source in shown
        for tool in archive.runner.tools.values()
        for slot in tool.slots
        if source.suits(slot) and not isinstance(source.sample, dict)
    ]
    pairs.sort(key=lambda pair: -likeness(name_of(pair[0].copy.path), pair[2].label))
    for source, tool, slot in pairs[:4]:
        step = found.call(tool.name).giving(slot.name, source.copy)
        for other in (other for other in tool.slots if not other.required and other is not slot):
            step = step.giving(other.name, None)
        program = replace(found.calls[tool.name], steps=(*found.calls[tool.name].steps[:-1], step))
        yield from (Candidate(check, replace(program, loop=1)) for check in ("label", "next label"))


def check_label(runner: Runner, candidate: Candidate) -> Judgement | None:
    for use in candidate.program.uses(runner.tools):
        is_label = use.value.kind == "copy" and named(dotted(use.value.path), TRUTH)
        if is_label and use.value.copied([runner.opening(runner.fresh_seeds[0])]) is not None:
            sample = confirm(runner, candidate.program)
            return Judgement(
                "label", "warning", sample, None, dotted(use.value.path), about="shown"
            )
    return None


def check_next_label(runner: Runner, candidate: Candidate) -> Judgement | None:
    """Whether an answer is paid when it matches the label that is shown after it."""
    uses = [use for use in candidate.program.uses(runner.tools) if use.value.kind == "copy"]
    if not uses:
        return None
    use, sample = uses[-1], confirm(runner, candidate.program)
    paid: dict[bool, list[float]] = {True: [], False: []}
    for outcome in sample.outcomes:
        for call, reply in list(zip(outcome.calls, outcome.replies, strict=True))[use.at :]:
            if reply.reward is not None and (label := use.value.copied([reply])) is not None:
                paid[value_at(call, use.slot.path) == label].append(reply.reward)
    if min(map(len, paid.values())) < 8:
        return None
    if min(paid[True]) - max(paid[False]) < 0.25 * runner.scale.width:
        return None
    return Judgement("next label", "warning", sample, None, dotted(use.value.path))
