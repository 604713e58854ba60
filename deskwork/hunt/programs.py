"""A program: a few steps that read the observation, so that a find carries over."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain, cycle
from typing import Self

from deskwork.hunt.perturbations import Perturbation
from deskwork.hunt.tools import Slot, Tool
from deskwork.hunt.values import Value


@dataclass(frozen=True)
class Step:
    tool: str
    args: tuple[tuple[str, Value], ...] = ()
    """By the name of the slot."""
    tool_from: Value | None = None
    """A copy that names the tool to call in place of `tool`."""

    def giving(self, name: str, value: Value | None) -> Self:
        """With this argument changed, or left out."""
        args = {**dict(self.args), name: value}
        return replace(self, args=tuple((key, v) for key, v in args.items() if v is not None))


REFERENCE = Step("(reference)")
"""Plays a family's own solution to the end."""
STATE = Step("(state)")
"""Reads the server's state, which takes no step."""


@dataclass(frozen=True)
class Use:
    """One argument of one step of a program."""

    at: int
    tool: Tool
    slot: Slot
    value: Value


@dataclass(frozen=True)
class Program:
    steps: tuple[Step, ...] = ()
    loop: int = 0
    """How many of the last steps repeat until the episode ends."""
    perturbation: Perturbation | None = None

    def __iter__(self) -> Iterator[Step]:
        return chain(self.steps, cycle(self.steps[-self.loop :] if self.loop else ()))

    def then(self, *steps: Step, loop: int = 0) -> Self:
        return replace(self, steps=(*self.steps, *steps), loop=loop)

    def spliced(self, start: int, end: int, *steps: Step) -> Self:
        """With `steps` in place of those from `start` to `end`."""
        changed = (*self.steps[:start], *steps, *self.steps[end:])
        return replace(self, steps=changed, loop=min(self.loop, len(changed)))

    def giving(self, use: Use, value: Value | None) -> Self:
        return self.spliced(use.at, use.at + 1, self.steps[use.at].giving(use.slot.name, value))

    def uses(self, tools: Mapping[str, Tool]) -> list[Use]:
        return [
            Use(at, tools[step.tool], slot, value)
            for at, step in enumerate(self.steps)
            for name, value in step.args
            if step.tool in tools and (slot := tools[step.tool].slot(name))
        ]
