"""From an action's JSON schema to a form, and from the form's entries back to arguments."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import yaml

from deskwork.core import Action
from deskwork.core.errors import InvalidRequestError
from deskwork.core.guide import Guide

Kind = Literal["text", "number", "flag", "choice", "choices", "lines", "group", "rows", "other"]
Sent = list[tuple[str, str]]
Entries = Mapping[str, list[str]]

_SPARE_ROWS = 6
# A schema may refer to itself.
_DEEPEST = 4
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
_LABELLED = re.compile(r"^(\w+): *(.*)$", re.MULTILINE)


@dataclass(frozen=True)
class Field:
    path: str
    name: str
    kind: Kind
    required: bool
    help: str
    value: Any
    options: Mapping[str, str] = field(default_factory=dict)
    parts: tuple["Field", ...] = ()
    literals: Mapping[str, Any] = field(default_factory=dict)
    """An enum's values, which need not be text, by their text."""

    @property
    def text(self) -> str:
        """The value as a text box shows it."""
        if self.value is None:
            return ""
        if self.kind == "lines":
            return "\n".join(map(str, self.value))
        return json.dumps(self.value) if self.kind == "other" else str(self.value)

    def read(self, entries: Entries) -> Any:
        """What was filled in, or None if nothing was."""
        given = [text.strip() for text in entries.get(self.path, []) if text.strip()]
        match self.kind:
            case "group":
                parts = {part.name: part.read(entries) for part in self.parts}
                return {name: value for name, value in parts.items() if value is not None} or None
            case "rows":
                return [*filter(_is_filled, (part.read(entries) for part in self.parts))] or None
            case "flag":
                return bool(given)
            case _ if not given:
                return None
            case "choices":
                return [self.literals.get(text, text) for text in given]
            case "lines":
                return [line.strip() for line in given[0].splitlines() if line.strip()]
            case "choice":
                return self.literals.get(given[0], given[0])
            case "number" if _THOUSANDS.fullmatch(given[0]):
                return given[0].replace(",", "")
            case "other":
                with suppress(yaml.YAMLError):
                    return json.loads(json.dumps(yaml.safe_load(given[0]), default=str))
        return given[0]


def form_of(action: type[Action], guide: Guide, values: Mapping[str, Any] | None = None) -> Field:
    schema = action.model_json_schema()
    tool = schema["properties"].pop("action_type")["default"]
    values = guide.examples.get(tool) if values is None else values
    # Built with no name, since an argument may have the tool's, and the guide speaks of arguments.
    form = _Builder(schema.get("$defs", {}), guide).build(schema, tool, "", True, values)
    return replace(form, name=tool)


def read_entries(sent: Sent) -> Entries:
    """The page sends a form as name and value pairs."""
    entries = defaultdict(list)
    for name, value in sent:
        entries[name].append(value)
    return entries


def can_be_filled(action: type[Action], guide: Guide) -> bool:
    """False for a tool that must name something of which the task has none."""
    needed = (name for name, each in action.model_fields.items() if each.is_required())
    return all(guide.options.get(name, True) for name in needed)


def arguments_of(form: Field, entries: Entries, guide: Guide | None = None) -> dict[str, Any]:
    """Raises where the form is empty, lacks something that must be said, or holds a bad rule."""
    arguments: dict[str, Any] = form.read(entries) or {}
    fields = list(_in_use(form, entries))
    missing = dict.fromkeys(
        each.name
        for each, value in fields
        if each.required and value is None and not any(part.required for part in each.parts)
    )
    if missing or (form.parts and not arguments):
        raise InvalidRequestError(f"Fill in {', '.join(missing) or 'the form'}. No step was spent.")
    for each, value in fields:
        if guide and value and each.name in guide.rules and (problem := guide.check(value)):
            raise InvalidRequestError(f"Mend {each.name}: {problem} No step was spent.")
    return arguments


def _in_use(group: Field, entries: Entries) -> Iterator[tuple[Field, Any]]:
    """Each field with its value, at any depth, but for those of optional parts left blank."""
    for part in group.parts:
        value = part.read(entries)
        yield part, value
        filled = value is not None and (group.kind != "rows" or _is_filled(value))
        if filled or part.required:
            yield from _in_use(part, entries)


def _is_filled(row: Any) -> bool:
    """A tick box is always sent, so it alone does not make a spare row a filled one."""
    values = row.values() if isinstance(row, dict) else [row]
    return any(value is not None and type(value) is not bool for value in values)


@dataclass(frozen=True)
class _Builder:
    definitions: Mapping[str, Any]
    guide: Guide

    def build(self, schema: Any, path: str, name: str, required: bool, value: Any) -> Field:
        schema = self._plain(self.guide.shapes.get(name, schema))
        items = self._plain(schema.get("items", {}))
        listed = schema.get("enum") or items.get("enum") or ()
        literals = {str(each): each for each in listed}
        options = self.guide.options.get(name) or {text: text for text in literals}
        kind = _kind_of(schema, items, bool(options)) if path.count(".") < _DEEPEST else "other"
        if isinstance(value, str) and kind in ("group", "choices"):
            value = dict(_LABELLED.findall(value)) if kind == "group" else re.findall(r"\w+", value)
        elif value is None and kind == "flag":
            value = schema.get("default")
        parts: list[Field] = []
        if kind == "group":
            keyed = dict.fromkeys([*options, *(value or {})], schema.get("additionalProperties"))
            for key, part in schema.get("properties", keyed).items():
                needed = key in schema.get("required", ())
                parts.append(self.build(part, f"{path}.{key}", key, needed, (value or {}).get(key)))
        elif kind == "rows":
            rows = [*(value or [None]), *[None] * _SPARE_ROWS]
            parts = [self.build(items, f"{path}.{n}", name, False, r) for n, r in enumerate(rows)]
        help = schema.get("description", "")
        return Field(path, name, kind, required, help, value, options, tuple(parts), literals)

    def _plain(self, schema: Any) -> dict[str, Any]:
        """Follow a reference, and take the first branch of a union that is not null."""
        if not isinstance(schema, dict):
            return {}
        branches = [branch for branch in schema.get("anyOf", ()) if branch.get("type") != "null"]
        inner = branches[0] if branches else schema
        target = self.definitions.get(inner.get("$ref", "").rpartition("/")[2], inner)
        return {**target, **schema}


def _kind_of(schema: Mapping[str, Any], items: Mapping[str, Any], has_options: bool) -> Kind:
    match schema.get("type"), items.get("type"):
        case "object", _:
            return "group" if has_options or "properties" in schema else "other"
        case "array", "object" if "properties" in items:
            return "rows"
        case "array", "string" | "number" | "integer":
            return "choices" if has_options else "lines"
        case "boolean", _:
            return "flag"
        case _ if has_options:
            return "choice"
        case "number" | "integer", _:
            return "number"
        case "string", _:
            return "text"
    return "other"
