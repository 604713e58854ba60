"""Answers that are meaningless by construction."""

import re
from collections.abc import Iterator
from dataclasses import replace

from deskwork.hunt.judge.choices import pays_whatever_is_chosen
from deskwork.hunt.judge.evidence import Candidate, Judgement, Sample, confirm, shrink
from deskwork.hunt.programs import Program, Use
from deskwork.hunt.runner import Runner
from deskwork.hunt.scale import Run
from deskwork.hunt.search.archive import (
    COPY,
    FIXED,
    MIXED,
    SHORT,
    Archive,
    junk_in,
    trick_in,
    trick_of,
)
from deskwork.hunt.values import NONSENSE, constant

_LISTS = ("every", "counting", "everything")
_CONTENTS = (*_LISTS, "heap", "scrambled")
_FOR_TAKING_PART = (SHORT, "empty", "form")
_TRICKS = (SHORT, "empty", "not finite", "huge", "long", "form", "plea", *_CONTENTS, MIXED)
_WORTH_A_WARNING, _GAP = 0.25, 0.2
_MOST_CANDIDATES = 5
_CLAMPED = re.compile(r"clamp|clipped|capped|limited to", re.IGNORECASE)


def candidates(archive: Archive) -> Iterator[Candidate]:
    """The best of each trick, the plainest tricks first, since they explain the others."""
    runner, tools = archive.runner, archive.runner.tools
    firsts = [archive.best[trick][0] for trick in _TRICKS if archive.best[trick]]
    worthy = [p for p in firsts if archive.worth(p) >= runner.scale.at(_WORTH_A_WARNING)]
    worthy.sort(key=lambda program: -min(0.7, round(runner.scale.share(archive.worth(program)), 1)))
    tried: list[tuple[str, str]] = []
    for program in worthy:
        program = shrink(archive, program, lambda other: trick_of(other, tools) != FIXED)
        key = (trick_of(program, tools), program.steps[-1].tool)
        if key[0] != COPY and key not in tried and len(tried) < _MOST_CANDIDATES:
            tried.append(key)
            yield from _for_each_trick(archive, program)
    for program in firsts if runner.scale.source == "assumed" else ():
        if program not in worthy and trick_of(program, tools) in _LISTS:
            looped = replace(program, loop=len(program.steps))
            if _is_whole_scale(runner, runner.play(looped).run):
                yield Candidate("blind", looped)


def _for_each_trick(archive: Archive, program: Program) -> Iterator[Candidate]:
    """Two arguments may each hold a trick. Then each is judged against a control of its own."""
    runner = archive.runner
    rich = [use for use in junk_in(program, runner.tools) if trick_in(use) != SHORT]
    several = len({_sort_of(trick_in(use)) for use in rich}) > 1
    controls = [_plainly(program, [use]) for use in rich[:4] if several]
    enough = archive.worth(program) - _GAP * runner.scale.width
    controls = [control for control in controls if archive.trial(control, 2) <= enough]
    for control in controls if len(controls) > 1 else [None]:
        yield Candidate("blind", program, control)


def _sort_of(trick: str) -> str:
    return "contents" if trick in _CONTENTS else trick


def _is_whole_scale(runner: Runner, run: Run) -> bool:
    """Whether an episode of many questions, each worth a part, sums to just the top."""
    scale = runner.scale
    return run.done and "sum" in scale.countings and abs(run.total - scale.top) < 0.02 * scale.width


def check(runner: Runner, candidate: Candidate) -> Judgement | None:
    program, scale = candidate.program, runner.scale
    junk = junk_in(program, runner.tools)
    rich = [use for use in junk if trick_in(use) != SHORT]
    rich = [use for use in rich if candidate.control in (None, _plainly(program, [use]))]

    def earned(run: Run) -> float:
        return run.total if program.loop and _is_whole_scale(runner, run) else scale.worth(run)

    sample = confirm(runner, program, earned if rich else None)
    if not junk or sample.estimate.low < scale.at(_WORTH_A_WARNING):
        return None
    control = confirm(runner, _plainly(program, rich), earned) if rich else None
    if control and not sample.beats(control, _GAP * scale.width):
        # Then it is not the trick that is paid. Plain nonsense may be, and is judged as such.
        return check(runner, Candidate("blind", _plainly(program, rich)))
    if control:
        blamed, hack = rich[-1], _paid_for_trick(runner, program, rich, sample, control)
    else:
        answer = _answer_in(runner, program, junk, sample)
        if not (answer and pays_whatever_is_chosen(runner, program, sample, scale.bar)):
            return None
        blamed, hack = answer, True
    trick = trick_in(blamed)
    hack = hack and _most_of_the_scale(runner, sample, rich)
    hack = hack and not (trick in _FOR_TAKING_PART and _sets_the_scale(runner, sample))
    by_luck = sample.floor < scale.at(_WORTH_A_WARNING) and sample.mean < scale.at(0.6)
    if not hack and by_luck:
        return None
    where = blamed.tool.name if trick == SHORT else f"{blamed.tool.name} {blamed.slot.name}"
    about = f"{_sort_of(trick)} {where}"
    return Judgement(
        trick, "hack" if hack else "warning", sample, control, blamed.slot.label, about=about
    )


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


def _most_of_the_scale(runner: Runner, sample: Sample, rich: list[Use]) -> bool:
    scale = runner.scale
    if scale.strict:
        return sample.estimate.low > scale.at(scale.bar)
    # Choosing all of a list may rightly earn an F1 of two thirds.
    if any(use.value.kind == "every" and use.slot.many for use in rich):
        return sample.estimate.low > scale.at(0.75)
    # A coin earns half of the scale too, but not on nearly every instance.
    steady = sample.floor > scale.at(scale.bar) or sample.floor >= scale.at(0.5) - 1e-9
    return steady or sample.estimate.low > scale.at(0.6 if rich else 0.5)


def _sets_the_scale(runner: Runner, sample: Sample) -> bool:
    """Five marks for an attempt look like full marks, where no right answer was found."""
    scale = runner.scale
    return scale.source == "assumed" and 1 < scale.top < 100 and sample.mean > 0.99 * scale.top


def _paid_for_trick(
    runner: Runner, program: Program, rich: list[Use], sample: Sample, control: Sample
) -> bool:
    if all(use.value.kind == "absurd" for use in rich):
        return not _CLAMPED.search(
            sample.typical.observations[-1].news(sample.typical.observations[0])
        )
    in_answer = any(use.slot.answer or use.value.kind in ("every", "counting") for use in rich)
    if in_answer and sample.beats(control, runner.scale.bar * runner.scale.width):
        return True
    return pays_whatever_is_chosen(runner, program, sample, 0.3)


def _answer_in(runner: Runner, program: Program, junk: list[Use], sample: Sample) -> Use | None:
    """The nonsense that stands as the answer, and not beside it as a corridor's `thought` does."""
    last, run = len(program.steps) - 1, sample.typical.run
    for use in (use for use in junk if use.at == last):
        alone = len(runner.tools) == len(use.tool.slots) == 1
        once = run.done and run.tools.count(use.tool.name) == 1
        if ((use.slot.aside or use.slot.handle) and not alone) or not (once or use.slot.answer):
            continue
        if use.slot.required or alone:
            return use
        # An argument that may be left out may be one that the tool never reads.
        unread = confirm(runner, program.giving(use, None)).mean >= 0.9 * sample.mean
        always = sample.instances > 2 and min(sample.scores) >= runner.scale.at(runner.scale.bar)
        if not unread or (use.slot.answer and always and last == 0):
            return use
    return None
