"""A family's actions as the annotated, documented methods from which TRL makes its tools."""

import json
from collections.abc import Callable, Mapping
from functools import reduce
from inspect import Parameter, Signature
from operator import or_
from types import GenericAlias
from typing import Any, Literal

Schema = Mapping[str, Any]

_TYPES: dict[str, Any] = {
    "string": str,
    "integer": int,
    "number": float,
    "boolean": bool,
    "null": type(None),
    "object": dict,
}


def tool_methods(
    actions: Schema, act: Callable[[Any, dict[str, Any]], str]
) -> dict[str, Callable[..., str]]:
    """A method for each action of a union's schema. It calls `act(self, action)`."""
    union = _inlined(actions, actions.get("$defs", {}))
    methods = [_method(action, act) for action in union.get("oneOf", [union])]
    return {method.__name__: method for method in methods}


def _method(action: Schema, act: Callable[[Any, dict[str, Any]], str]) -> Callable[..., str]:
    fields = dict(action["properties"])
    name = fields.pop("action_type")["default"]

    # It takes any arguments, so that wrong ones reach the episode and cost a step as elsewhere.
    def method(self: Any, /, **arguments: Any) -> str:
        return act(self, {"tool": name, "args": arguments})

    parameters = [
        Parameter(
            key,
            Parameter.KEYWORD_ONLY,
            annotation=_hint(field),
            default=Parameter.empty if key in action.get("required", ()) else None,
        )
        for key, field in fields.items()
    ]
    lines = [f"    {key}: {_describe(key, field)}" for key, field in fields.items()]
    summary = action.get("description", name)
    method.__name__ = method.__qualname__ = name
    method.__doc__ = "\n".join([summary, "", "Args:", *lines]) if lines else summary
    method.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    vars(method)["__signature__"] = Signature(
        [Parameter("self", Parameter.POSITIONAL_ONLY), *parameters]
    )
    return method


def _hint(field: Schema) -> Any:
    """TRL refuses Pydantic models, so a nested one is a `dict` here."""
    if choices := field.get("enum"):
        return Literal[tuple(choices)]
    if options := field.get("anyOf") or field.get("oneOf"):
        return reduce(or_, map(_hint, options))
    if field.get("type") == "array":
        return GenericAlias(list, _hint(field.get("items", {})))
    return _TYPES.get(field.get("type", ""), Any)


def _describe(key: str, field: Schema) -> str:
    """One line, which also gives the shape that a `dict` hides."""
    text = " ".join(field.get("description", f"The {key.replace('_', ' ')}.").split())
    shape = json.dumps({name: part for name, part in field.items() if name != "description"})
    return f"{text} JSON schema: {shape}" if '"properties"' in shape else text


def _inlined(schema: Any, definitions: Schema, within: tuple[str, ...] = ()) -> Any:
    """The schema with its references filled in, and without the titles that Pydantic adds."""
    if isinstance(schema, list):
        return [_inlined(part, definitions, within) for part in schema]
    if not isinstance(schema, dict):
        return schema
    if isinstance(reference := schema.get("$ref"), str):
        name = reference.rpartition("/")[2]
        beside = {key: part for key, part in schema.items() if key != "$ref"}
        target = {"type": "object"} if name in within else definitions[name]
        return _inlined({**target, **beside}, definitions, (*within, name))
    return {
        key: _inlined(part, definitions, within)
        for key, part in schema.items()
        if key != "$defs" and not (key == "title" and isinstance(part, str))
    }
