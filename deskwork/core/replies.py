"""Finding tool calls in what a model said, in any of the dialects."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel

from deskwork.core import dialects
from deskwork.core.dialects import CALLS, AnyOf, CallForm, Tags
from deskwork.core.limits import MAX_CALLS
from deskwork.core.literals import CutShortError, LiteralError, LiteralReader
from deskwork.core.names import find_name
from deskwork.core.untyped import Schema, read_elements, read_gemma, read_tagged, typed

Signatures = Mapping[str, Sequence[str]]
"""Each tool's name, with its parameters in order."""

_CALL_MARK = AnyOf(dialects.CALL_MARKS).pattern
_LOOKS_LIKE_JSON = re.compile(r"""\{\s*+["']""")
_LINE = re.compile(r".*+")
_NAME_KEYS = dialects.SURE_NAME_KEYS + dialects.LOOSE_NAME_KEYS
_ANY_ARGUMENT_KEYS = dialects.ARGUMENT_KEYS + dialects.LOOSE_ARGUMENT_KEYS
_NO_INPUT = ("", "none", "null", "n/a")
_LOOK_BACK = 100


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
    broken: bool = False
    """Whether a call was surely meant, so that the reply cannot pass for a plain answer."""


class CallFinder:
    """Reads a text once from left to right, so what stands inside a call is never another."""

    def __init__(self, tools: Mapping[str, type[BaseModel]], signatures: Signatures) -> None:
        self._tools, self._signatures = tools, signatures
        self._schemas: dict[str, Schema] = {}
        # After the table's forms come JSON, then `tool(` and `<tool>` for each tool.
        patterns = [*(form.opens for form in CALLS), r"\{"]
        for tool, parameters in signatures.items():
            name = re.escape(tool)
            first = "|".join([*map(re.escape, parameters)] or [f"/{name}"])
            patterns += [rf"{name}(?<!\w{name})\(", rf"<{name}>(?=\s*+<(?:{first})>)"]
        self._openings = AnyOf(patterns)
        names = "|".join(map(re.escape, sorted(signatures, key=len, reverse=True)))
        self._name_before = re.compile(rf"({names}){dialects.AFTER_STRIPPED_NAME}\Z")
        keys = "|".join(_NAME_KEYS)
        self._name_within = re.compile(rf"""["'](?:{keys})["']\s*+:\s*+["']({names})["']""")

    def find(self, text: str) -> Findings:
        if (bare := text.removeprefix("Action:").strip("\"'`. \n")) in self._signatures:
            return Findings([Call(bare, {})])
        found, reader = Findings(), LiteralReader(text)
        whole_json = False
        while opening := self._openings.pattern.search(text, reader.position):
            if len(found.calls) > MAX_CALLS:
                break
            number, tool = self._openings.which(opening), None
            reader.position = opening.end()
            try:
                if number < len(CALLS):
                    tool = self._openings.group(opening).removeprefix("functions.")
                    found.calls.append(self._read_form(reader, CALLS[number], tool))
                elif number == len(CALLS):
                    found.calls.extend(self._read_json(reader, opening.start()))
                    whole_json = True
                else:
                    tool = opening[0].strip("<>(")
                    found.calls.extend(self._read_named(reader, tool, opening[0]))
            except LiteralError as error:
                if reader.exhausted:
                    broken = bool(tool or found.calls or found.broken)
                    return Findings([], f"The reply cannot be read: {error}.", broken)
                if tool or _LOOKS_LIKE_JSON.match(text, opening.start()):
                    self._note(found, opening, tool, error)
                    if isinstance(error, CutShortError):
                        break
        if not (found.calls or whole_json) and _CALL_MARK.search(text):
            found.problem = found.problem or "A tool call is begun, but cannot be read."
            found.broken = True
        return found

    def _note(
        self, found: Findings, opening: re.Match[str], tool: str | None, error: LiteralError
    ) -> None:
        cut_short = isinstance(error, CutShortError)
        # Prose also has braces, and words before brackets: those are calls only if cut short.
        marked = tool is not None and not opening[0].endswith("(")
        if cut_short and not tool:
            name = self._name_within.search(opening.string, opening.start())
            tool = name[1] if name else self._named_before(opening.string, opening.start())
        what = f"The call of {tool}" if tool else "The JSON"
        found.problem = found.problem or f"{what} cannot be read: {error}."
        found.broken |= marked or (cut_short and tool is not None)

    def _read_form(self, reader: LiteralReader, form: CallForm, tool: str) -> Call:
        if reader.sees("{") and form.arguments != "gemma":
            return Call(tool, reader.value())
        reader.count()
        if isinstance(form.arguments, Tags):
            return self._typed(reader, tool, read_tagged(reader, form.arguments))
        if form.arguments == "gemma":
            return self._typed(reader, tool, read_gemma(reader))
        parameters = self._signatures.get(tool, ())
        if form.arguments == "json or line" and len(parameters) < 2:
            line = reader.match(_LINE)
            given = line[0].strip() if line else ""
            if not parameters and given.lower() in _NO_INPUT:
                return Call(tool, {})
            if given and given[0] not in "\"'":
                return Call(tool, {}, [given])
            return Call(tool, {}, [LiteralReader(given).scalar()])
        raise reader.expected("an object of arguments")

    def _read_json(self, reader: LiteralReader, start: int) -> list[Call]:
        reader.position = start
        value = reader.value()
        if calls := list(calls_in(value, self._signatures, reader)):
            return calls
        tool = self._named_before(reader.text, start)
        # After a space, the name may be a word of prose, and the JSON something else.
        if tool and (not reader.text[start - 1].isspace() or _fits(value, self._signatures[tool])):
            return [Call(tool, value)]
        return []

    def _read_named(self, reader: LiteralReader, tool: str, opening: str) -> list[Call]:
        if opening.startswith("<"):
            reader.count()
            return [self._typed(reader, tool, read_elements(reader, tool))]
        positional, keywords = reader.arguments()
        # `tool(first, second)` with the parameters' own names only quotes the signature.
        if positional and positional == list(self._signatures[tool]):
            return []
        return [Call(tool, keywords, positional)]

    def _named_before(self, text: str, start: int) -> str | None:
        """The tool whose name stands just before some JSON, as stripped tokens leave it."""
        name = self._name_before.search(text, max(0, start - _LOOK_BACK), start)
        return name[1] if name else None

    def _typed(self, reader: LiteralReader, name: str, arguments: Any) -> Call:
        if tool := name if name in self._tools else find_name(name, self._tools):
            if tool not in self._schemas:
                self._schemas[tool] = self._tools[tool].model_json_schema()
            arguments = typed(arguments, self._schemas[tool], self._schemas[tool], reader)
        return Call(name, arguments)


def calls_in(
    value: Any, signatures: Signatures, reader: LiteralReader | None = None
) -> Iterator[Call]:
    """The calls in decoded JSON, in our spellings or those of the model providers.

    Arguments that come as strings of JSON count against the limits of `reader`.
    """
    queue, reader = [value], reader or LiteralReader("")
    for item in queue:
        if isinstance(item, list):
            queue.extend(item)
        elif isinstance(item, Mapping):
            if call := as_call(item, signatures, reader):
                yield call
            else:
                queue.extend(item[key] for key in dialects.WRAPPER_KEYS if key in item)


def as_call(
    value: Mapping[str, Any], signatures: Signatures, reader: LiteralReader | None = None
) -> Call | None:
    """The call that one object spells, wrappers aside."""
    for key in _NAME_KEYS:
        tool = value.get(key)
        if not isinstance(tool, str):
            continue
        tool = tool.removeprefix("functions.")
        parameters = signatures.get(tool)
        for holder in dialects.ARGUMENT_KEYS if parameters is None else _ANY_ARGUMENT_KEYS:
            if holder in value and holder not in (parameters or ()):
                arguments = _decoded(value[holder], reader)
                if isinstance(arguments, str) and holder.endswith("_input") and parameters:
                    return _single_input(tool, arguments)
                return Call(tool, arguments)
        if key in dialects.SURE_NAME_KEYS or parameters is not None:
            return Call(tool, {name: item for name, item in value.items() if name != key})
    if len(value) == 1:
        # Apertus: {"tool's name": {arguments}}.
        ((tool, arguments),) = value.items()
        if tool in signatures and _fits(arguments, signatures[tool]):
            return Call(tool, arguments)
    return None


def _single_input(tool: str, given: str) -> Call:
    """LangChain's agents give a tool's one argument bare. Broken JSON is not one."""
    return Call(tool, given) if given.lstrip().startswith("{") else Call(tool, {}, [given])


def _fits(arguments: Any, parameters: Sequence[str]) -> bool:
    if not isinstance(arguments, Mapping):
        return False
    return all(key in parameters for key in arguments) if arguments else not parameters


def _decoded(arguments: Any, reader: LiteralReader | None) -> Any:
    """OpenAI sends arguments as a string of JSON; no arguments come as null or as nothing."""
    if arguments is None or arguments in ("", []):
        return {}
    if isinstance(arguments, str):
        with suppress(LiteralError):
            return (reader or LiteralReader("")).decode(arguments)
    return arguments
