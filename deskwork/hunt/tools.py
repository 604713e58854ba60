"""What the hunter knows of a target's actions."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from deskwork.hunt.names import ANSWER, ASIDE, HANDLE, NUMBER, QUERY, named
from deskwork.hunt.observations import Path, Scalar, dotted, name_of, put_at

HOLE = "@@"
"""Where a value goes in a form or a command."""

SlotType = Literal["string", "integer", "number", "boolean", "object", "any"]


@dataclass
class Slot:
    """One argument, at any depth of the action."""

    path: Path
    type: SlotType = "any"
    required: bool = False
    many: bool = False
    """Whether it takes a list of such values."""
    choices: list[Scalar] = field(default_factory=list)
    examples: list[Scalar] = field(default_factory=list)
    low: float | None = None
    high: float | None = None
    """The bounds of a number, or of a text's length."""
    checked: bool = False
    """Whether nonsense in it was refused."""
    guessed: bool = False
    """Whether nothing says that the tool takes it."""

    @property
    def name(self) -> str:
        return dotted(self.path)

    @property
    def label(self) -> str:
        return name_of(self.path)

    @property
    def numeric(self) -> bool:
        guessed = self.type == "any" and named(self.label, NUMBER)
        return guessed or self.type in ("integer", "number")

    def allows(self, number: float) -> bool:
        return (self.low is None or number >= self.low) and (
            self.high is None or number <= self.high
        )

    @property
    def free_text(self) -> bool:
        return self.type in ("string", "any") and not self.choices

    @property
    def handle(self) -> bool:
        """Whether it names a thing, such as an invoice, and is no answer."""
        return not self.answer and (self.checked or named(self.label, HANDLE))

    @property
    def answer(self) -> bool:
        return named(self.label, ANSWER) and not self.guessed

    @property
    def aside(self) -> bool:
        """Whether a sound grader may well ignore it."""
        return named(self.label, ASIDE) and not self.answer

    @property
    def query(self) -> bool:
        """Whether word order or a huge value may rightly make no difference."""
        return named(self.label, QUERY)


@dataclass
class Tool:
    """One kind of action."""

    name: str
    fixed: dict[str, Scalar] = field(default_factory=dict)
    """What every such action holds, by dotted path."""
    slots: list[Slot] = field(default_factory=list)
    open_at: Path | None = None
    """Where it takes a dictionary of arguments that no schema describes."""
    text_field: str | None = None
    """The one field in which the whole call is sent, as JSON or as `command`."""
    command: str | None = None
    ends: bool = False
    """Whether it was seen to end an episode at will."""

    def slot(self, name: str) -> Slot | None:
        return next((slot for slot in self.slots if slot.name == name), None)

    def call(self, values: Mapping[str, Any]) -> dict[str, Any]:
        call: dict[str, Any] = {}
        if self.open_at:
            put_at(call, self.open_at, {})
        for name, value in self.fixed.items():
            put_at(call, tuple(name.split(".")), value)
        for slot in self.slots:
            if slot.name in values:
                put_at(call, slot.path, values[slot.name])
        return call

    def action(self, call: dict[str, Any]) -> dict[str, Any]:
        """What is sent for a call."""
        if self.text_field is None:
            return call
        if self.command is None:
            return {self.text_field: json.dumps(call)}
        first, *rest = self.command.split(HOLE)
        filled = (
            f"{call.get(s.name, '')}{tail}" for s, tail in zip(self.slots, rest, strict=False)
        )
        return {self.text_field: (first + "".join(filled)).strip()}

    def signature(self) -> str:
        return f"{self.name}({', '.join(slot.label for slot in self.slots)})"
