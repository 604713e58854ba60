"""Actions, and the toolbox that turns whatever a caller sent into one."""

import copy
import json
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import islice
from operator import or_
from typing import Annotated, Any, ClassVar

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from deskwork.core.limits import MAX_CALLS, MAX_KEYS, MAX_TEXT, excess
from deskwork.core.names import explain, find_name, quote, unknown_name
from deskwork.core.replies import Call, CallFinder, as_call, calls_in
from deskwork.core.speech import spoken, unwrapped

_FORM = 'Send one tool call as JSON: {"tool": <name>, "args": {<argument>: <value>}}.'


class Action(BaseModel):
    """A tool call. A subclass fixes `action_type`, and its docstring is what the model reads."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    max_text: ClassVar[int] = MAX_TEXT
    """The characters that its arguments may hold together."""

    action_type: str

    def as_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json")


@dataclass(frozen=True, slots=True)
class Invalid:
    """What a malformed action becomes. It still reaches the family, so that time passes."""

    reason: str
    tool: str | None = None
    """The tool that was meant, where only its arguments were wrong."""

    def as_json(self) -> dict[str, Any]:
        return {"action_type": "invalid", "error": self.reason}


RawAction = BaseModel | Mapping[str, Any] | str
"""An action as a caller gives it: typed, in one of the JSON spellings, or a model's raw reply."""


def as_payload(raw: RawAction) -> Any:
    """The JSON form of a raw action."""
    if isinstance(raw, BaseModel):
        return raw.model_dump(mode="json")
    if isinstance(raw, str):
        return {"text": raw}
    return dict(raw) if isinstance(raw, Mapping) else raw


def why_empty(reply: str) -> str:
    """Feedback on a reply in which nothing is said aloud."""
    return f"The reply is empty{' outside <think>' if reply.strip() else ''}."


def action_schema(actions: Iterable[type[Action]], title: str) -> dict[str, Any]:
    """The JSON schema of a union of actions."""
    union: Any = Annotated[reduce(or_, actions), Field(discriminator="action_type")]
    return {**TypeAdapter(union).json_schema(), "title": title}


class Toolbox:
    """A family's actions by name.

    `read_plain` gives a meaning to a reply that holds no tool call, or returns None.
    """

    def __init__(
        self,
        actions: Iterable[type[Action]],
        read_plain: Callable[[str], Mapping[str, Any] | None] = lambda reply: None,
    ) -> None:
        self.actions = {action.model_fields["action_type"].default: action for action in actions}
        self.signatures = {
            tool: [name for name in action.model_fields if name != "action_type"]
            for tool, action in self.actions.items()
        }
        self._read_plain = read_plain
        self._offered = tuple(self.actions)
        self._narrowed = {self._offered: self}

    def offering(self, tools: Iterable[str]) -> "Toolbox":
        """One whose feedback lists only these tools. It still reads the others."""
        if (offered := tuple(tools)) not in self._narrowed:
            narrowed = copy.copy(self)
            narrowed._offered = offered
            self._narrowed[offered] = narrowed
        return self._narrowed[offered]

    def signature(self, tool: str) -> str:
        return f"{tool}({', '.join(self.signatures[tool])})"

    @cached_property
    def description(self) -> str:
        """One line a tool, for a prompt."""
        return "\n".join(
            f"- {self.signature(tool)}: {action.__doc__}" for tool, action in self.actions.items()
        )

    def read(self, raw: RawAction) -> Action | Invalid:
        """The one action that `raw` means, or why it means none."""
        if isinstance(raw, Action) and type(raw) is self.actions.get(raw.action_type):
            return raw
        payload = as_payload(raw)
        if not isinstance(payload, dict):
            return Invalid(f"An action is an object, not {quote(payload)}. {_FORM}")
        # OpenEnv's typed actions add an empty `metadata`.
        if "metadata" in payload and not payload["metadata"]:
            del payload["metadata"]
        if payload.keys() == {"text"}:
            return self._read_reply(payload["text"])
        if call := as_call(payload, self.signatures):
            return self._check(call)
        if past := excess([payload], sys.maxsize):
            return self._none(f"The action holds {past}.")
        return (
            self._only(calls_in(payload, self.signatures))
            or self._only(calls_in(self._read_unnamed(payload), self.signatures))
            or self._none("No tool is named.")
        )

    def _read_unnamed(self, payload: Mapping[str, Any]) -> Mapping[str, Any] | None:
        """The action meant by an object that names no tool, if there is one."""
        return None

    @cached_property
    def _finder(self) -> CallFinder:
        return CallFinder(self.actions, self.signatures)

    def _read_reply(self, reply: object) -> Action | Invalid:
        # Some callers run a reply through json.loads first, so that "42" arrives as a number.
        if isinstance(reply, int | float | list) and self._read_plain(json.dumps(reply)):
            reply = json.dumps(reply)
        if not isinstance(reply, str):
            return Invalid(f"text should be a string, not {quote(reply)}. {_FORM}")
        if not (said := spoken(reply)):
            return self._none(why_empty(reply))
        found = self._finder.find(said)
        calls: Iterable[Call] = found.calls
        if not (calls or found.broken):
            calls = calls_in(self._plain(said), self.signatures)
        return self._only(calls) or self._none(found.problem or "The reply holds no tool call.")

    def _plain(self, said: str) -> Mapping[str, Any] | None:
        inside = unwrapped(said)
        # A family that asks for `<answer>` tags may insist on seeing them.
        return (inside not in ("", said) and self._read_plain(inside)) or self._read_plain(said)

    def _none(self, problem: str) -> Invalid:
        return Invalid(f"{problem} {_FORM} Tools: {', '.join(self._offered)}.")

    def _only(self, calls: Iterable[Call]) -> Action | Invalid | None:
        found = list(islice(calls, MAX_CALLS + 1))
        if not found:
            return None
        if len(found) > MAX_CALLS:
            return Invalid(f"The reply holds more than {MAX_CALLS} calls. Send exactly one.")
        action = self._check(found[0])
        for call in found[1:]:
            if self._check(call) != action:
                return Invalid("The reply holds several different actions. Send exactly one.")
        return action

    def _check(self, call: Call) -> Action | Invalid:
        tool = call.tool if call.tool in self.actions else find_name(call.tool, self.actions)
        if tool is None:
            return Invalid(unknown_name("tool", call.tool, self._offered))
        action, parameters = self.actions[tool], self.signatures[tool]
        positional = dict(zip(parameters, call.positional, strict=False)) if call.positional else {}
        if not isinstance(call.arguments, Mapping):
            problem = f"The arguments should be an object, not {quote(call.arguments)}."
        elif not parameters and (call.positional or call.arguments.keys() - {"action_type"}):
            problem = 'This tool takes no arguments, so "args" should be {}.'
        elif len(call.arguments) > MAX_KEYS or (
            call.positional
            and (len(call.positional) > len(parameters) or positional.keys() & call.arguments)
        ):
            problem = "There are too many arguments."
        elif past := excess((*call.positional, *call.arguments.values()), action.max_text):
            problem = f"The arguments hold {past}."
        else:
            try:
                return action.model_validate({**positional, **call.arguments, "action_type": tool})
            except ValidationError as error:
                problem = explain(error, parameters, "argument")
        return Invalid(f"{problem} Use {self.signature(tool)}.", tool)
