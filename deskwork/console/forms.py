"""From an action's JSON schema to a form, and from the form's entries back to arguments."""

import json
import re
from collections import defaultdict
from collections.abc import Mapping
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
                rows = (part.read(entries) for part in self.parts)
                # A tick box is always sent, so it alone does not make a spare row a filled one.
                return [r for r in rows if r and set(map(type, r.values())) != {bool}] or None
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
        entries[name].append(str(value))
    return entries


def arguments_of(form: Field, entries: Entries) -> dict[str, Any]:
    """Raises where the form is empty, or lacks something that must be said."""
    arguments: dict[str, Any] = form.read(entries) or {}
    missing = [part.name for part in form.parts if part.required and part.name not in arguments]
    if missing or (form.parts and not arguments):
        raise InvalidRequestError(f"Fill in {', '.join(missing) or 'the form'}. No step was spent.")
    return arguments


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
