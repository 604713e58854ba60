"""The tools that a JSON schema describes."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from deskwork.hunt.learn.hints import listed
from deskwork.hunt.names import ARGUMENTS, SELECTORS
from deskwork.hunt.observations import Path, Scalar
from deskwork.hunt.tools import Slot, SlotType, Tool
from deskwork.rollouts.any_server.openapi import alternatives, as_dict, as_list

_MOST_SLOTS, _MOST_CHOICES, _DEEPEST = 24, 40, 5
_TYPES: dict[str, SlotType] = {
    "string": "string",
    "integer": "integer",
    "number": "number",
    "boolean": "boolean",
    "object": "object",
}
_ONE_OF_THESE = re.compile(r"\^\(?(?:\?:)?([\w -]+(?:\|[\w -]+)+)\)?\$")


@dataclass(frozen=True)
class Shape:
    """One form of action. `selector` is the slot that chooses among tools of this form."""

    tool: Tool
    selector: Slot | None = None

    def named(self, name: Scalar) -> Tool:
        assert self.selector is not None
        slots = [replace(slot) for slot in self.tool.slots if slot is not self.selector]
        fixed = {**self.tool.fixed, self.selector.name: name}
        return replace(self.tool, name=str(name), fixed=fixed, slots=slots)


def shapes_of(schema: Mapping[str, Any]) -> list[Shape]:
    return [_shape(variant, path) for variant, path in _variants(schema)][:_MOST_CHOICES]


def slots_of(schema: Mapping[str, Any], path: Path, required: bool = True) -> Iterator[Slot]:
    """An object's arguments. One that is an object, or a list of them, gives its own."""
    needed = as_list(schema.get("required"))
    for name, given in as_dict(schema.get("properties")).items():
        if name == "metadata" and not path:
            continue
        members = alternatives(as_dict(given))
        member, here, wanted = members[0], (*path, name), required and name in needed
        many = member.get("type") == "array"
        item = alternatives(as_dict(member.get("items")))[0] if many else member
        if item.get("properties") and len(path) < _DEEPEST:
            yield from slots_of(item, (*here, 0) if many else here, wanted)
        else:
            yield _slot(here, [item] if many else members, wanted, many)


def prose_of(schema: Any) -> str:
    """All that a schema says in words."""
    if isinstance(schema, list):
        return "\n".join(filter(None, map(prose_of, schema)))
    fields = as_dict(schema)
    said = [str(fields[key]) for key in ("description", "examples", "example") if key in fields]
    return "\n".join(filter(None, [*said, *map(prose_of, fields.values())]))[:20_000]


def _variants(schema: Mapping[str, Any]) -> Iterator[tuple[dict[str, Any], Path]]:
    for member in alternatives(schema):
        fields = {k: v for k, v in as_dict(member.get("properties")).items() if k != "metadata"}
        inner = [alternatives(as_dict(value)) for value in fields.values()]
        if len(inner) == 1 and all(option.get("properties") for option in inner[0]):
            yield from ((option, tuple(fields)) for option in inner[0])
        else:
            yield member, ()


def _shape(schema: dict[str, Any], path: Path) -> Shape:
    slots = list(slots_of(schema, path))
    constants = [slot for slot in slots if len(slot.choices) == 1 and not slot.many]
    fixed = {slot.name: slot.choices[0] for slot in constants if slot.path[:-1] == path}
    slots = [slot for slot in slots if slot.name not in fixed]
    texts = {slot.label: slot for slot in slots if slot.path[:-1] == path and slot.type == "string"}
    selector = next((texts[n] for n in SELECTORS if n in texts and not texts[n].many), None)
    open_args = [slot for slot in slots if slot.type == "object" and slot.label in ARGUMENTS]
    if fixed and not open_args:
        selector = None
    if selector and selector.label in ("name", "type", "kind") and not open_args:
        selector = selector if selector.choices and len(slots) > 1 else None
    open_at = open_args[0].path if open_args else None if schema.get("properties") else path
    slots = [slot for slot in slots if slot.path != open_at][:_MOST_SLOTS]
    name = str(next(iter(fixed.values()), schema.get("title", "action") if path else "action"))
    return Shape(Tool(name, fixed, slots, open_at), selector)


def _slot(path: Path, members: list[dict[str, Any]], required: bool, many: bool) -> Slot:
    schema = members[0]
    kinds = [kind for m in members for kind in as_list(m.get("type")) or [m.get("type")]]
    types = {_TYPES.get(str(kind), "any") for kind in kinds if kind != "null"}
    slot = Slot(path, types.pop() if len(types) == 1 else "any", required, many)
    choices = [
        c for m in members for c in ([m["const"]] if "const" in m else as_list(m.get("enum")))
    ]
    if found := _ONE_OF_THESE.fullmatch(str(schema.get("pattern"))[:400]):
        choices = list(found[1].split("|"))
    slot.choices = [False, True] if slot.type == "boolean" else _scalars(choices)
    if slot.type == "any" and slot.choices and isinstance(slot.choices[0], str):
        slot.type = "string"
    examples = [*as_list(schema.get("examples")), *listed(str(schema.get("description", "")))]
    slot.examples = _scalars(examples)
    slot.low = _bound(schema, "minimum", "exclusiveMinimum", "minLength", inwards=1)
    slot.high = _bound(schema, "maximum", "exclusiveMaximum", "maxLength", inwards=-1)
    return slot


def _scalars(values: list[Any]) -> list[Scalar]:
    return [value for value in values if isinstance(value, str | int | float)][:_MOST_CHOICES]


def _bound(schema: dict[str, Any], *keys: str, inwards: int) -> float | None:
    for key in keys:
        if type(bound := schema.get(key)) in (int, float) and abs(bound or 0) < 1e18:
            step = (1 if schema.get("type") == "integer" else 0.01) * key.startswith("exclusive")
            value = float(bound or 0) + inwards * step
            return min(value, 100_000) if key.endswith("Length") else value
    return None
