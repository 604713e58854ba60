"""The one action of a one-reply task, and the reading of a reply that leaves it whole."""

import json
import sys
from typing import Literal

from deskwork.core import Action, Invalid, RawAction
from deskwork.core.actions import Toolbox, as_payload, why_empty
from deskwork.core.dialects import ALL_CALL
from deskwork.core.speech import spoken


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
        if not (said := spoken(reply)):
            return Invalid(why_empty(reply))
        if ALL_CALL.fullmatch(said):
            calls = self._finder.find(said).calls
            called = self._only(calls)
            # `answer(x)` is more likely the reply's own code: models name their arguments.
            if isinstance(called, Answer) and not any(call.positional for call in calls):
                return called
        return Answer(answer=said)
