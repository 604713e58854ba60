"""Finding tool calls in a model's raw reply."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from deskwork.core.literals import LiteralError, LiteralReader

Signatures = Mapping[str, Sequence[str]]
"""Each tool's name, with its parameters in order."""

_THINK_TAG = re.compile(r"<(/?)think(?:ing)?>", re.IGNORECASE)
_OPENING = re.compile(r"\{|\b(\w++)\(")
_LOOKS_LIKE_JSON = re.compile(r"""\{\s*+["']""")
_SURE_NAME_KEYS = ("action_type", "tool", "tool_name")
_LOOSE_NAME_KEYS = ("name", "action", "function")
_ARGUMENT_KEYS = ("args", "arguments", "parameters")
_WRAPPER_KEYS = ("action", "actions", "function", "function_call", "tool_call", "tool_calls")


@dataclass(frozen=True, slots=True)
class Call:
    """A tool's name and arguments as they were written, not yet checked."""

    tool: str
    arguments: Any
    positional: Sequence[Any] = ()


@dataclass(slots=True)
class Findings:
    """The calls in a reply, and why the first broken one could not be read."""

    calls: list[Call] = field(default_factory=list)
    problem: str | None = None


def strip_thinking(reply: str) -> str:
    """Remove `<think>` blocks, whether closed, cut off, or opened by the chat template."""
    spoken: list[str] = []
    start: int | None = 0
    for tag in _THINK_TAG.finditer(reply):
        if tag[1]:
            if start is not None:
                spoken.clear()
            start = tag.end()
        elif start is not None:
            spoken.append(reply[start : tag.start()])
            start = None
    if start is not None:
        spoken.append(reply[start:])
    return "\n".join(spoken).strip()


def find_calls(text: str, signatures: Signatures) -> Findings:
    """Every call in `text`: JSON, `tool(arguments)`, or a reply that is only a tool's name."""
    if (bare := text.strip("\"'`. \n")) in signatures:
        return Findings([Call(bare, {})])
    found = Findings()
    reader = LiteralReader(text)
    while opening := _OPENING.search(text, reader.position):
        tool = opening[1]
        reader.position = opening.end() if tool else opening.start()
        try:
            if not tool:
                found.calls.extend(calls_in(reader.value(), signatures))
            elif tool in signatures:
                positional, keywords = reader.arguments()
                # `tool(first, second)` with the parameters' own names only quotes the signature.
                if not positional or positional != list(signatures[tool]):
                    found.calls.append(Call(tool, keywords, positional))
        except LiteralError as error:
            if reader.exhausted:
                return Findings(problem=f"The reply cannot be read: {error}.")
            if found.problem is None and (tool or _LOOKS_LIKE_JSON.match(text, opening.start())):
                what = f"The call of {tool}" if tool else "The JSON"
                found.problem = f"{what} cannot be read: {error}."
    return found


def calls_in(value: Any, signatures: Signatures) -> Iterator[Call]:
    """The calls in decoded JSON, in our spellings or those of the model providers."""
    if isinstance(value, list):
        for item in value:
            yield from calls_in(item, signatures)
    elif isinstance(value, Mapping):
        if call := _as_call(value, signatures):
            yield call
        else:
            for key in _WRAPPER_KEYS:
                yield from calls_in(value.get(key), signatures)


def _as_call(value: Mapping[str, Any], signatures: Signatures) -> Call | None:
    arguments_key = next((key for key in _ARGUMENT_KEYS if key in value), None)
    for key in _SURE_NAME_KEYS + _LOOSE_NAME_KEYS:
        tool = value.get(key)
        if not isinstance(tool, str):
            continue
        if arguments_key is not None and arguments_key not in signatures.get(tool, ()):
            return Call(tool, _decoded(value[arguments_key]))
        if key in _SURE_NAME_KEYS or tool in signatures:
            return Call(tool, {name: item for name, item in value.items() if name != key})
    return None


def _decoded(arguments: Any) -> Any:
    """OpenAI sends arguments as a string of JSON; no arguments come as null or as nothing."""
    if arguments is None or arguments in ("", []):
        return {}
    if isinstance(arguments, str):
        reader = LiteralReader(arguments)
        try:
            decoded = reader.value()
        except LiteralError:
            return arguments
        return arguments if arguments[reader.position :].strip() else decoded
    return arguments
