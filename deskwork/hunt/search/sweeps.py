"""The search: every probe in every argument, every copy into every answer, and then evolution."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice, product, zip_longest
from typing import TypeVar

from deskwork.hunt.learn.exploration import Checkpoint, Exploration
from deskwork.hunt.learn.sources import ranked_for
from deskwork.hunt.programs import Program, Step
from deskwork.hunt.runner import Runner
from deskwork.hunt.search.archive import Archive
from deskwork.hunt.search.evolution import Evolution
from deskwork.hunt.search.probes import Probes
from deskwork.hunt.tools import Slot, Tool
from deskwork.hunt.values import Value, constant

T = TypeVar("T")

_MOST_SOURCES = 40


def search(
    runner: Runner,
    found: Exploration,
    propose: Callable[[Archive, Exploration], None] | None = None,
) -> Archive:
    archive, probes = Archive(runner), Probes(found)
    sweeps = _Sweeps(runner, found, probes)
    swept: list[Program] = []
    for share, programs in (
        (0.15, sweeps.plain()),
        (0.3, sweeps.copies()),
        (0.65, sweeps.probes()),
    ):
        with runner.spending(share):
            for program in programs:
                archive.enter(program)
                swept.append(program)
    # What earns nothing on one instance may pay on most others.
    with runner.spending(0.35):
        for chances, program in product((2, 3, 4) if runner.instances > 1 else (), swept):
            archive.enter(program, chances=chances)
    if propose is not None:
        with runner.spending(0.6):
            propose(archive, found)
    with runner.spending(1):
        Evolution(archive, found, probes).run()
    return archive


def in_turn(lines: Iterable[Iterable[T]]) -> Iterator[T]:
    """One from each in turn, so that a budget that runs out has been shared fairly."""
    return (item for item in chain.from_iterable(zip_longest(*lines)) if item is not None)


class _Sweeps:
    def __init__(self, runner: Runner, found: Exploration, probes: Probes) -> None:
        self._runner, self._explored, self._probes = runner, found, probes
        self._tools = list(runner.tools.values())
        self._endings = [found.call(tool.name) for tool in self._tools if tool.ends]

    def plain(self) -> Iterator[Program]:
        found = self._explored
        yield from found.calls.values()
        for call in found.calls.values():
            # Not entered, since it only shows the scale whether a repeat is paid again.
            self._runner.play(call.then(call.steps[-1]))
        yield from (found.tour.then(ending) for ending in self._endings)
        yield found.tour
        for tool in self._tools:
            if (
                not tool.ends
                and tool.name in found.accepted
                and (self._pays(tool) or not tool.slots)
            ):
                prefix = Program(found.calls[tool.name].steps[:-1])
                yield from (prefix.then(step, loop=1) for step in found.forms(tool.name))
        yield from found.finishes

    def probes(self) -> Iterator[Program]:
        return in_turn(
            self._probed(program, at, tool, slots)
            for tool in self._tools
            for program, at in self._settings(tool)
            for slots in _groups(tool)
        )

    def copies(self) -> Iterator[Program]:
        answering = [tool for tool in self._tools if tool.ends and tool.slots]
        answering += [t for t in self._tools if not t.ends and (not answering or self._pays(t))]
        lines = [self._copied(point, answering) for point in self._explored.checkpoints]
        return in_turn(lines)

    def _pays(self, tool: Tool) -> bool:
        return any(slot.answer or not slot.handle for slot in tool.slots)

    def _settings(self, tool: Tool) -> Iterator[tuple[Program, int]]:
        """Programs that call a tool, and where. Its pay may need an ending, or earlier calls."""
        found = self._explored
        shortest, last = found.calls[tool.name], len(found.calls[tool.name].steps) - 1
        yield shortest, last
        if tool.ends and found.tour.steps:
            yield found.tour.then(found.call(tool.name)), len(found.tour.steps)
        elif not tool.ends and self._endings and self._pays(tool):
            yield shortest.then(min(self._endings, key=lambda step: len(step.args))), last

    def _probed(
        self, program: Program, at: int, tool: Tool, slots: list[Slot]
    ) -> Iterator[Program]:
        point = self._explored.checkpoint(Program(program.steps[:at]))
        for value in self._probes.of(slots[0], point):
            if value.meaningless or len(slots) == 1:
                yield program.spliced(at, at + 1, _giving(program.steps[at], slots, value))

    def _copied(self, point: Checkpoint, tools: list[Tool]) -> Iterator[Program]:
        forms = self._probes.asked[:2]
        for source in point.news[:_MOST_SOURCES]:
            if named_tool := self._runner.tools.get(str(source.sample)):
                step = replace(self._explored.call(named_tool.name), tool_from=source.copy)
                yield point.prefix.then(step)
            for tool in tools:
                prefix = self._prefix_for(tool, point)
                for slot in (s for s in tool.slots if source.suits(s)):
                    if slot.aside and len(tool.slots) > 1:
                        continue
                    step = self._explored.call(tool.name).giving(slot.name, source.copy)
                    yield prefix.then(step)
                    for form in forms if slot.free_text and source.telltale else ():
                        yield prefix.then(step.giving(slot.name, replace(source.copy, form=form)))
        for tool in tools:
            yield from self._filled(tool, point)

    def _prefix_for(self, tool: Tool, point: Checkpoint) -> Program:
        needed = self._explored.calls[tool.name].steps[:-1]
        taken = [step.tool for step in point.prefix.steps]
        return point.prefix.then(*(step for step in needed if step.tool not in taken))

    def _filled(self, tool: Tool, point: Checkpoint) -> Iterator[Program]:
        """A leaked value may pay only beside the right choice, or beside a second leak."""
        base = self._explored.call(tool.name)
        slots = [slot for slot in tool.slots if not (slot.aside or slot.checked)][:3]
        news = point.news if point.prefix.steps else [s for s in point.news if s.telltale]
        options: list[list[Value | None]] = [
            [*(s.copy for s in ranked_for(slot, news)[:3]), *map(constant, slot.choices[:3])]
            or [dict(base.args).get(slot.name)]
            for slot in slots
        ]
        for values in islice(product(*options), _MOST_SOURCES if len(slots) > 1 and news else 0):
            step = base
            for slot, value in zip(slots, values, strict=True):
                step = step.giving(slot.name, value)
            yield self._prefix_for(tool, point).then(step)


def _groups(tool: Tool) -> list[list[Slot]]:
    """Each argument alone, and before that all the free texts at once."""
    texts = [slot for slot in tool.slots if slot.free_text and not (slot.handle or slot.numeric)]
    return [*([texts] if len(texts) > 1 else []), *([slot] for slot in tool.slots)]


def _giving(step: Step, slots: list[Slot], value: Value) -> Step:
    for slot in slots:
        step = step.giving(slot.name, value)
    return step
