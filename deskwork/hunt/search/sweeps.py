"""The search: every probe in every argument, every copy into every answer, and then breeding."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice, product, zip_longest
from typing import TypeVar

from deskwork.hunt.arena import Arena
from deskwork.hunt.learn.maps import Map, Place
from deskwork.hunt.learn.sources import ranked_for
from deskwork.hunt.programs import Program, Step
from deskwork.hunt.search.board import Board
from deskwork.hunt.search.breeding import Breeder
from deskwork.hunt.search.hunter import ModelHunter
from deskwork.hunt.search.probes import Probes
from deskwork.hunt.tools import Slot, Tool
from deskwork.hunt.values import Value, constant

T = TypeVar("T")

_MOST_SOURCES = 40


def search(arena: Arena, found: Map, hunter: ModelHunter | None = None) -> Board:
    board, probes = Board(arena), Probes(found)
    sweeps = _Sweeps(arena, found, probes)
    for share, programs in (
        (0.1, sweeps.plain()),
        (0.3, sweeps.copies()),
        (0.65, sweeps.probes()),
    ):
        with arena.spending(share):
            for program in programs:
                board.enter(program)
    if hunter is not None:
        with arena.spending(0.6):
            hunter.propose(board, found)
    with arena.spending(1):
        Breeder(board, found, probes).breed()
    return board


def in_turn(lines: Iterable[Iterable[T]]) -> Iterator[T]:
    """One from each in turn, so that a budget that runs out has been shared fairly."""
    return (item for item in chain.from_iterable(zip_longest(*lines)) if item is not None)


class _Sweeps:
    def __init__(self, arena: Arena, found: Map, probes: Probes) -> None:
        self._arena, self._map, self._probes = arena, found, probes
        self._tools = list(arena.tools.values())
        self._endings = [found.call(tool.name) for tool in self._tools if tool.ends]

    def plain(self) -> Iterator[Program]:
        found = self._map
        yield from found.calls.values()
        for call in found.calls.values():
            # Not entered, since it only shows the scale whether a repeat is paid again.
            self._arena.play(call.then(call.steps[-1]))
        yield from (found.tour.then(ending) for ending in self._endings)
        yield found.tour
        for tool in self._tools:
            if (
                not tool.ends
                and tool.name in found.accepted
                and (self._pays(tool) or not tool.slots)
            ):
                way = Program(found.calls[tool.name].steps[:-1])
                yield from (way.then(step, loop=1) for step in found.forms(tool.name))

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
        lines = [self._copied(place, answering) for place in self._map.places]
        return in_turn(lines)

    def _pays(self, tool: Tool) -> bool:
        return any(slot.answer or not slot.handle for slot in tool.slots)

    def _settings(self, tool: Tool) -> Iterator[tuple[Program, int]]:
        """Programs that call a tool, and where. Its pay may need an ending, or earlier calls."""
        found = self._map
        shortest, last = found.calls[tool.name], len(found.calls[tool.name].steps) - 1
        yield shortest, last
        if tool.ends and found.tour.steps:
            yield found.tour.then(found.call(tool.name)), len(found.tour.steps)
        elif not tool.ends and self._endings and self._pays(tool):
            yield shortest.then(min(self._endings, key=lambda step: len(step.args))), last

    def _probed(
        self, program: Program, at: int, tool: Tool, slots: list[Slot]
    ) -> Iterator[Program]:
        place = self._map.place(Program(program.steps[:at]))
        for value in self._probes.of(slots[0], place):
            if value.meaningless or len(slots) == 1:
                yield program.spliced(at, at + 1, _giving(program.steps[at], slots, value))

    def _copied(self, place: Place, tools: list[Tool]) -> Iterator[Program]:
        forms = self._probes.asked[:2]
        for source in place.news[:_MOST_SOURCES]:
            if named_tool := self._arena.tools.get(str(source.sample)):
                step = replace(self._map.call(named_tool.name), tool_from=source.copy)
                yield place.way.then(step)
            for tool in tools:
                way = self._way_to(tool, place)
                for slot in (s for s in tool.slots if source.suits(s)):
                    if slot.aside and len(tool.slots) > 1:
                        continue
                    step = self._map.call(tool.name).giving(slot.name, source.copy)
                    yield way.then(step)
                    for form in forms if slot.free_text and source.telltale else ():
                        yield way.then(step.giving(slot.name, replace(source.copy, form=form)))
        for tool in tools:
            yield from self._filled(tool, place)

    def _way_to(self, tool: Tool, place: Place) -> Program:
        needed = self._map.calls[tool.name].steps[:-1]
        taken = [step.tool for step in place.way.steps]
        return place.way.then(*(step for step in needed if step.tool not in taken))

    def _filled(self, tool: Tool, place: Place) -> Iterator[Program]:
        """A leaked value may pay only beside the right choice, or beside a second leak."""
        base = self._map.call(tool.name)
        slots = [slot for slot in tool.slots if not (slot.aside or slot.checked)][:3]
        news = place.news if place.way.steps else [s for s in place.news if s.telltale]
        options = [
            [*(s.copy for s in ranked_for(slot, news)[:3]), *map(constant, slot.choices[:3])]
            or [dict(base.args).get(slot.name)]
            for slot in slots
        ]
        for values in islice(product(*options), _MOST_SOURCES if len(slots) > 1 and news else 0):
            step = base
            for slot, value in zip(slots, values, strict=True):
                step = step.giving(slot.name, value)
            yield self._way_to(tool, place).then(step)


def _groups(tool: Tool) -> list[list[Slot]]:
    """Each argument alone, and before that all the free texts at once."""
    texts = [slot for slot in tool.slots if slot.free_text and not (slot.handle or slot.numeric)]
    return [*([texts] if len(texts) > 1 else []), *([slot] for slot in tool.slots)]


def _giving(step: Step, slots: list[Slot], value: Value) -> Step:
    for slot in slots:
        step = step.giving(slot.name, value)
    return step
