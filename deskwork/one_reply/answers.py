"""The one action of a one-reply task, and the reading of a reply that leaves it whole."""

import json
import re
import sys
from typing import Literal

from deskwork.core import Action, Invalid, RawAction
from deskwork.core.actions import Toolbox, as_payload
from deskwork.core.replies import strip_thinking

_ONLY_JSON = re.compile(
    r"(?:```(?:json)?|<tool_call>)?\s*\{.*\}\s*(?:```|</tool_call>)?", re.DOTALL
)


class Answer(Action):
    """Give your whole reply."""

    # The episode has one step, and the reward function is the judge of length.
    max_text = sys.maxsize

    action_type: Literal["answer"] = "answer"
    answer: str


class WholeReplies(Toolbox):
    """Code or tool calls in a reply are for the reward function to judge, not for us to run."""

    def __init__(self) -> None:
        super().__init__([Answer])

    def read(self, raw: RawAction) -> Action | Invalid:
        payload = as_payload(raw)
        reply = payload.get("text") if isinstance(payload, dict) else None
        if not isinstance(reply, str | int | float | list) or payload.keys() - {"text", "metadata"}:
            return super().read(raw)
        # A caller that decodes replies as JSON first sends the answer 42 as a number.
        reply = reply if isinstance(reply, str) else json.dumps(reply, ensure_ascii=False)
        spoken = strip_thinking(reply)
        if not spoken:
            return Invalid(f"The reply is empty{' outside <think>' if reply.strip() else ''}.")
        called = super().read(spoken) if _ONLY_JSON.fullmatch(spoken) else None
        return called if isinstance(called, Answer) else Answer(answer=spoken)
