"""Reading an answer that names no tool: the bare JSON that the instructions ask for."""

import re
from collections.abc import Mapping
from typing import Any

from deskwork.core.actions import Toolbox
from deskwork.core.choice import Mention, committed, readable, undecorated
from deskwork.core.literals import CutShortError, LiteralError, LiteralReader
from deskwork.families.cards.terms.names import NAMES

_SUBMIT = "submit_recommendation"
_NAME = re.compile(rf"\b(?:{'|'.join(NAMES)})\b", re.IGNORECASE | re.ASCII)
_WRAPPERS = ("answer", "recommendation")


class AnswerToolbox(Toolbox):
    """Takes a bare answer as an object too, where `read_plain` only sees text."""

    def _read_unnamed(self, payload: Mapping[str, Any]) -> Mapping[str, Any] | None:
        return _as_call(payload)


def read_answers(reply: str) -> Mapping[str, Any] | None:
    """Every bare answer in a reply. The toolbox refuses several that differ."""
    reader, calls = LiteralReader(reply), []
    while (start := reply.find("{", reader.position)) >= 0:
        reader.position = start
        try:
            if call := _as_call(reader.value()):
                calls.append(call)
        except LiteralError as error:
            if reader.exhausted:
                return None
            # What stands in a string that was cut short is no answer. A stray `{'` is no string.
            if isinstance(error, CutShortError) and reader.position > start + 1:
                return {"actions": calls} if calls else None
    return {"actions": calls} if calls else _named(reply)


def _named(reply: str) -> Mapping[str, Any] | None:
    text = undecorated(readable(reply))
    name = committed(text, (Mention(n[0].title(), *n.span()) for n in _NAME.finditer(text)))
    return {"action_type": "choose_card", "card": name} if name else None


def _as_call(value: Mapping[str, Any]) -> dict[str, Any] | None:
    for answer in (value, *map(value.get, _WRAPPERS)):
        if isinstance(answer, Mapping) and ("cards" in answer or "expected_value" in answer):
            return {**answer, "action_type": _SUBMIT}
    return None
