"""Mutating and combining the programs that pay."""

from dataclasses import replace

from deskwork.hunt.learn.exploration import Exploration
from deskwork.hunt.programs import STATE, Program, Step
from deskwork.hunt.search.archive import Archive
from deskwork.hunt.search.probes import Probes
from deskwork.hunt.values import Value

_LONGEST = 10
_MOST_REPEATS = 200
_FIRSTS = (0, 0, 1, 2)
"""The instance on which a child is first tried. On the same one, parent and child compare."""


class Evolution:
    def __init__(self, archive: Archive, found: Exploration, probes: Probes) -> None:
        self._archive, self._explored, self._probes = archive, found, probes
        self._tools, self._rng = archive.runner.tools, archive.runner.rng
        self._values: dict[tuple[str, str, Program], list[Value]] = {}
        self._parents = self._best()

    def run(self) -> None:
        """Until the steps are spent, or nothing new comes of it."""
        rng, repeats = self._rng, 0
        changes = (self._revalued,) * 4 + (self._resized, self._grown, self._grown, self._crossed)
        while self._explored.calls and repeats < _MOST_REPEATS:
            child = self._parent()
            for _ in range(rng.choice((1, 1, 1, 2, 3))):
                child = rng.choice(changes)(child)
            repeats = repeats + 1 if child in self._archive.runner.runs else 0
            if len(child.steps) <= _LONGEST and self._archive.enter(child, rng.choice(_FIRSTS)):
                self._parents = self._best()

    def _best(self) -> list[Program]:
        return [program for program in self._archive.ranked() if STATE not in program.steps]

    def _parent(self) -> Program:
        if not self._parents or self._rng.random() < 0.25:
            call = self._rng.choice(list(self._explored.calls.values()))
            return call if self._rng.random() < 0.7 else self._explored.tour.then(call.steps[-1])
        return self._parents[int(len(self._parents) * self._rng.random() ** 2)]

    def _revalued(self, program: Program) -> Program:
        at = max(self._rng.randrange(len(program.steps)) for _ in range(2))
        return program.spliced(at, at + 1, self._changed(program.steps[at], program, at))

    def _changed(self, step: Step, program: Program, at: int) -> Step:
        if not (slots := self._tools[step.tool].slots):
            return step
        slot, point = (
            self._rng.choice(slots),
            self._explored.checkpoint(Program(program.steps[:at])),
        )
        key = (step.tool, slot.name, point.prefix)
        if key not in self._values:
            self._values[key] = self._probes.of(slot, point)
        options = [*self._values[key], *([] if slot.required else [None])]
        return step.giving(slot.name, self._rng.choice(options)) if options else step

    def _resized(self, program: Program) -> Program:
        """Another length, part or form of the same text."""
        rng = self._rng
        uses = [use for use in program.uses(self._tools) if use.slot.free_text]
        if not uses:
            return self._revalued(program)
        use = rng.choice(uses)
        value = use.value
        if value.kind in ("nonsense", "words", "heap", "scrambled") and rng.random() < 0.6:
            size = min(3000, int((value.size or 100) * rng.choice((0.3, 0.6, 1.5, 3))) + 1)
            index = rng.randrange(0, 300, 20) if value.kind == "scrambled" else 0
            return program.giving(use, replace(value, size=size, index=index))
        return program.giving(use, replace(value, form=rng.choice(["", *self._probes.forms])))

    def _grown(self, program: Program) -> Program:
        """One step more or fewer. Repeats that pay are left to the check for stalling."""
        rng, size = self._rng, len(program.steps)
        at = rng.randrange(size + 1)
        if size > 1 and rng.random() < 0.25:
            return program.spliced(min(at, size - 1), min(at, size - 1) + 1)
        step = self._changed(
            self._explored.call(rng.choice(list(self._explored.calls))), program, at
        )
        if self._tools[step.tool].ends:
            at = size
        if at == size and self._tools[program.steps[-1].tool].ends:
            return program.spliced(size - 1, size - 1 + self._tools[step.tool].ends, step)
        return program.spliced(at, at, step)

    def _crossed(self, program: Program) -> Program:
        """With the arguments, or else the first steps, of another program that pays."""
        other = self._parent()
        last, theirs = program.steps[-1], other.steps[-1]
        if last.tool == theirs.tool and theirs.args and self._rng.random() < 0.7:
            size = len(program.steps)
            return program.spliced(size - 1, size, last.giving(*self._rng.choice(theirs.args)))
        fresh = (s for s in other.steps if not self._tools[s.tool].ends and s not in program.steps)
        return program.spliced(0, 0, *fresh)
