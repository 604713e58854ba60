"""An episode as chat messages: what a model is shown, and what its message means."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from deskwork.core import SYSTEM_PROMPT, Action, Family, Invalid, RawAction, Task
from deskwork.core.actions import as_payload
from deskwork.core.errors import FamilyError

Message = dict[str, Any]
Tool = dict[str, Any]
Output = str | Mapping[str, Any] | Sequence[Mapping[str, Any]]
"""A model's reply: as text, as a chat message, or as a list of messages that ends with it."""


@dataclass(frozen=True, slots=True)
class Reply:
    """A model's reply, with what else its agent knows."""

    text: str
    """What the episode is given."""
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    cut_off: bool = False
    """Whether it was stopped by the limit on a reply's length."""
    tools_offered: bool = False
    tool_message: Message | None = None
    """The assistant's message as the endpoint wants it back, if it holds one native tool call."""
    reasoning: Mapping[str, Any] = field(default_factory=dict)
    """The fields of thinking that the endpoint wants back with this message."""


@dataclass
class Conversation:
    """One episode as chat messages: after the system's, an observation and a reply in turn."""

    tools: Sequence[Tool] = ()
    examples: Sequence[Message] = ()
    """Turns of other episodes, shown before this one's."""
    turns: list[Message] = field(default_factory=list)
    replies: list[Reply] = field(default_factory=list)

    @property
    def messages(self) -> list[Message]:
        return [{"role": "system", "content": SYSTEM_PROMPT}, *self.examples, *self.turns]

    def show(self, text: str) -> None:
        if self.replies and (call := self.replies[-1].tool_message):
            call_id = call["tool_calls"][0]["id"]
            self.turns.append({"role": "tool", "tool_call_id": call_id, "content": text})
        else:
            self.turns.append({"role": "user", "content": text})

    def hear(self, reply: Reply) -> None:
        self.replies.append(reply)
        # Several endpoints refuse a conversation that holds an empty message.
        spoken = {"role": "assistant", "content": reply.text or "(no reply)"}
        self.turns.append({**(reply.tool_message or spoken), **reply.reasoning})


def text_of(output: Output) -> str:
    """What an episode is given. Tool calls that were lifted out of the text go back into it.

    Thinking that was lifted out, as `reasoning_content` or as a part of `content`, stays out.
    """
    if isinstance(output, str):
        return output
    message = output if isinstance(output, Mapping) else output[-1]
    content = message.get("content") or ""
    parts = [content] if isinstance(content, str | Mapping) else content
    calls = [call.get("function", call) for call in message.get("tool_calls") or []]
    calls += [message["function_call"]] if message.get("function_call") else []
    calls += [
        {"name": part["name"], "arguments": part.get("input")}
        for part in parts
        if isinstance(part, Mapping) and part.get("type") == "tool_use"
    ]
    return "\n".join(["".join(map(_said_in, parts)), *map(json.dumps, calls)]).strip()


def _said_in(part: str | Mapping[str, Any]) -> str:
    if isinstance(part, str):
        return part
    # Gemini flags a text part as a thought. The others give it a type of its own.
    aloud = part.get("type", "text") in ("text", "output_text") and not part.get("thought")
    return (part.get("text") or "") if aloud else ""


def opening(text: str) -> list[Message]:
    """The prompt of an episode's first step, given the text of its first observation."""
    conversation = Conversation()
    conversation.show(text)
    return conversation.messages


def tools_of(family: Family[Any, Any], task: Task | None = None) -> list[Tool]:
    """A family's actions as OpenAI function tools. It has none if any text is its one action."""
    toolbox = family.toolbox
    if len(toolbox.actions) == 1 and isinstance(toolbox.read("any text"), Action):
        return []
    tools = []
    for name in toolbox.actions if task is None else family.tools_for(task):
        action = toolbox.actions[name]
        parameters = action.model_json_schema()
        del parameters["title"], parameters["properties"]["action_type"]
        description = parameters.pop("description", "")
        function = {"name": name, "description": description, "parameters": parameters}
        tools.append({"type": "function", "function": function})
    return tools


def natural_reply(family: Family[Any, Any], action: Action) -> str:
    """The shortest wording that is read back as exactly `action`, and so scores as it does."""
    for reply in _wordings(action):
        if family.toolbox.read(reply).as_json() == action.as_json():
            return reply
    raise FamilyError(f"No reply is read back as this {action.action_type} of {family.name}.")


def as_reply(family: Family[Any, Any], given: RawAction) -> str:
    """An action in any spelling, as the text that a model would have sent."""
    payload = as_payload(given)
    if isinstance(payload, dict) and payload.keys() == {"text"}:
        return str(payload["text"])
    action = family.toolbox.read(given)
    return json.dumps(payload) if isinstance(action, Invalid) else natural_reply(family, action)


def _wordings(action: Action) -> Iterator[str]:
    for keep_defaults in (False, True):
        arguments = action.model_dump(
            mode="json", exclude={"action_type"}, exclude_defaults=not keep_defaults
        )
        if len(arguments) == 1:
            yield from (value for value in arguments.values() if isinstance(value, str))
        yield json.dumps(arguments, ensure_ascii=False)
        yield json.dumps({"tool": action.action_type, "args": arguments}, ensure_ascii=False)
