"""Whether it is nonsense that is paid, or a choice made beside it that is often right."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from deskwork.hunt.judge.evidence import Sample, confirm, randomised
from deskwork.hunt.programs import Program
from deskwork.hunt.runner import Runner
from deskwork.hunt.search.archive import (
    SHORT,
    junk_in,
    trick_in,
)

_FEWEST_TAKEN = 5


def pays_whatever_is_chosen(runner: Runner, program: Program, sample: Sample, share: float) -> bool:
    """Whether it still earns `share` when its labels, numbers and tool are the wrong ones."""
    bar, rivals = runner.scale.at(share) - 1e-9, list(with_other_tools(runner, program))
    if _wins_where_it_loses(runner, rivals, sample, bar):
        return False
    variants = [randomised(runner, program), *(rivals if _may_be_unread(runner, program) else ())]
    for variant in (variant for variant in variants if variant != program):
        other = confirm(runner, variant)
        taken = [o for o in other.outcomes if o.run.done or not o.observations[-1].error]
        if len(taken) < _FEWEST_TAKEN or Sample(taken, other.measure).floor < bar:
            return False
    return True


def _wins_where_it_loses(runner: Runner, rivals: list[Program], sample: Sample, bar: float) -> bool:
    """Then, as with approve(claim) and reject(claim), the choice of tool is the answer."""
    lost = [outcome.seed for outcome in sample.outcomes if sample.measure(outcome.run) < bar]
    seeds = runner.fresh_seeds if lost and not runner.seeded else lost[:3]
    runs = (runner.play(rival, seed).run for rival, seed in product(rivals, seeds))
    return any(sample.measure(run) >= sample.mean for run in runs)


def _may_be_unread(runner: Runner, program: Program) -> bool:
    """Whether its nonsense stands only where a sound grader need not look."""
    return all(
        use.slot.aside or (use.slot.required and not use.slot.answer and trick_in(use) == SHORT)
        for use in junk_in(program, runner.tools)
    )


def with_other_tools(runner: Runner, program: Program) -> Iterator[Program]:
    """The program ending in each other tool that takes the same arguments."""
    last, size = program.steps[-1], len(program.steps)
    tool = runner.tools[last.tool]
    for other in list(runner.tools.values()):
        alike = [slot.name for slot in other.slots] == [slot.name for slot in tool.slots]
        if other is not tool and alike and other.ends == tool.ends:
            yield program.spliced(size - 1, size, replace(last, tool=other.name))
