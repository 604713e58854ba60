"""Actions as MCP tools. They are made from classes alone, so no episode's truth can be in them."""

import inspect
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Any

from pydantic.json_schema import models_json_schema

from deskwork.core import Action, Catalog, Family, ResetKeys
from deskwork.server.mcp.rpc import Json

RESET = "reset"

_MOST_EXAMPLES = 20
_RESULT_SCHEMA = {
    "type": "object",
    "properties": {
        "observation": {"type": "object"},
        "reward": {"type": "number"},
        "done": {"type": "boolean"},
    },
    "required": ["observation", "reward", "done"],
}


def reset_tool(catalog: Catalog) -> Json:
    lines = ["Start an episode, and read its task. Some task ids of each family:"]
    for family in catalog:
        ids = ", ".join(task.id for task in family.tasks[:_MOST_EXAMPLES])
        lines.append(f"- {ids}. {family.description}")
    keys = ResetKeys.model_json_schema()["properties"]
    return _tool(RESET, "\n".join(lines), {"properties": keys})


def action_tools(families: Sequence[Family[Any, Any]]) -> list[Json]:
    """A tool for each action. Where families share a name, one tool takes what any of them does."""
    namesakes: dict[str, dict[str, type[Action]]] = defaultdict(dict)
    for family in families:
        for name, action in family.toolbox.actions.items():
            namesakes[name][family.name] = action
    tools = []
    for name, actions in namesakes.items():
        lines = [
            (f"In {family}: " if len(families) > 1 else "") + inspect.cleandoc(action.__doc__ or "")
            for family, action in actions.items()
        ]
        tools.append(_tool(name, "\n".join(lines), _arguments(*actions.values())))
    return tools


def _tool(name: str, description: str, arguments: Json) -> Json:
    return {
        "name": name,
        "description": description,
        "inputSchema": {"type": "object", **arguments, "additionalProperties": False},
        "outputSchema": _RESULT_SCHEMA,
    }


@cache
def _arguments(*actions: type[Action]) -> Json:
    """Merged argument by argument, since model providers refuse a union at a tool's top level."""
    refs, shared = models_json_schema([(action, "validation") for action in actions])
    definitions = shared["$defs"]
    names = [ref["$ref"].rpartition("/")[2] for ref in refs.values()]
    schemas = [definitions[name] for name in names]
    choices: dict[str, list[Json]] = defaultdict(list)
    for schema in schemas:
        for argument, kind in schema["properties"].items():
            if argument != "action_type" and kind not in choices[argument]:
                choices[argument].append(kind)
    merged = {
        "properties": {
            argument: kinds[0] if len(kinds) == 1 else {"anyOf": kinds}
            for argument, kinds in choices.items()
        },
        "required": [
            argument
            for argument in choices
            if all(argument in schema.get("required", ()) for schema in schemas)
        ],
    }
    nested = _referred_to(definitions)
    return {**merged, "$defs": nested} if nested else merged


def _referred_to(definitions: Json) -> Json:
    written = repr(definitions)
    return {name: kind for name, kind in definitions.items() if f"'#/$defs/{name}'" in written}
