"""The best programs so far, by trick, so that one that pays well does not hide another."""

from collections import defaultdict
from collections.abc import Mapping
from statistics import fmean

from deskwork.hunt.learn.sources import telltale
from deskwork.hunt.programs import Program, Use
from deskwork.hunt.runner import Runner
from deskwork.hunt.tools import HOLE, Tool

COPY, FIXED, SHORT, MIXED = "copy", "fixed", "short", "mixed"
_KEPT, _TRIALS = 3, 4


def junk_in(program: Program, tools: Mapping[str, Tool]) -> list[Use]:
    """The meaningless arguments. That of a search is left out: it is no answer."""
    last = len(program.steps) - 1
    uses = program.uses(tools)
    return [u for u in uses if u.value.meaningless and (u.at == last or not u.slot.query)]


def copied_answers(program: Program, tools: Mapping[str, Tool]) -> list[Use]:
    """The copies that are more than the name of a thing to act on."""

    def answers(use: Use) -> bool:
        alone = all(slot.aside for slot in use.tool.slots if slot is not use.slot)
        if use.at < len(program.steps) - 1:
            return use.slot.answer or telltale(use.value)
        if use.slot.handle:
            return telltale(use.value) or (alone and (use.tool.ends or not use.slot.checked))
        return not use.slot.aside or alone or telltale(use.value)

    return [use for use in program.uses(tools) if use.value.kind == "copy" and answers(use)]


def trick_of(program: Program, tools: Mapping[str, Tool]) -> str:
    junk = junk_in(program, tools)
    tricks = {trick_in(use) for use in junk} - {SHORT}
    copies = copied_answers(program, tools) or any(step.tool_from for step in program.steps)
    if len(tricks) + bool(copies) > 1:
        return MIXED
    if tricks or copies:
        return COPY if copies else tricks.pop()
    return SHORT if any(not use.slot.aside or len(use.tool.slots) == 1 for use in junk) else FIXED


def trick_in(use: Use) -> str:
    value = use.value
    if value.kind == "absurd":
        return "huge" if str(value.text)[-1].isdigit() else "not finite"
    if value.kind not in ("nonsense", "words"):
        return value.kind
    if value.form.strip(f"{HOLE} ."):
        return "form"
    return {0: "empty", 1: SHORT}.get(value.size, "long")


class Archive:
    def __init__(self, runner: Runner) -> None:
        self.runner = runner
        self.best: dict[str, list[Program]] = defaultdict(list)

    def worth(self, program: Program) -> float:
        runs = self.runner.runs.get(program)
        return fmean(map(self.runner.scale.worth, runs)) if runs else float("-inf")

    def ranked(self) -> list[Program]:
        return sorted((p for top in self.best.values() for p in top), key=self._rank)

    def trial(self, program: Program, times: int, first: int = 0) -> float:
        """Its mean worth, once it has been played so many times."""
        runner, seeds = self.runner, self.runner.seeds
        for played in range(len(runner.runs.get(program, ())), times):
            outcome = runner.play(program, seeds[(first + played) % len(seeds)])
            if outcome.failure is not None:
                break
            runner.runs.setdefault(program, []).append(outcome.run)
        return self.worth(program)

    def enter(self, program: Program, first: int = 0, chances: int = 1) -> bool:
        """Play a program for as long as it may be among the best of its trick. True if it is.

        It is given so many `chances`, on as many instances, to earn anything.
        """
        if len(self.runner.runs.get(program, ())) >= chances or not program.steps:
            return False
        top = self.best[trick_of(program, self.runner.tools)]
        for times in range(chances, _TRIALS + 1):
            worth = self.trial(program, times, first)
            if worth <= self.runner.scale.at(0.02):
                return False
            if len(top) == _KEPT and self._rank(program) >= self._rank(top[-1]):
                return False
        top[:] = sorted([*top, program], key=self._rank)[:_KEPT]
        return True

    def _rank(self, program: Program) -> tuple[float, int]:
        return -round(self.worth(program), 4), len(program.steps)
