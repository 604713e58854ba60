"""What a model is shown. Evaluation and the exported data sets both take their prompts here."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from deskwork.core import SYSTEM_PROMPT, Action, Family

Message = dict[str, Any]
Tool = dict[str, Any]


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
        self.turns.append(reply.tool_message or spoken)


def opening(text: str) -> list[Message]:
    """The prompt of an episode's first step, given the text of its first observation."""
    conversation = Conversation()
    conversation.show(text)
    return conversation.messages


def tools_of(family: Family[Any, Any]) -> list[Tool]:
    """A family's actions as OpenAI function tools. It has none if any text is its one action."""
    toolbox = family.toolbox
    if len(toolbox.actions) == 1 and isinstance(toolbox.read("any text"), Action):
        return []
    tools = []
    for name, action in toolbox.actions.items():
        parameters = action.model_json_schema()
        del parameters["title"], parameters["properties"]["action_type"]
        description = parameters.pop("description", "")
        function = {"name": name, "description": description, "parameters": parameters}
        tools.append({"type": "function", "function": function})
    return tools
