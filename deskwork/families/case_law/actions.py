"""The two tools. Each docstring is the line that the model reads."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator

from deskwork.core import Action, Query
from deskwork.core.literals import LiteralError, LiteralReader

_BROKEN_CALL = re.compile(
    r"""^\W*\{\s*+["'}]|["'](?:action_type|tool|arguments)["']\s*+:|<tool_call>"""
    r"|\bsearch_cases\((?!query\))"
)
_OPENING_FENCE = re.compile(r"^```\w*\s*")
_ANSWER_KEYS = frozenset(["answer", "label", "citation", "cases", "issue"])


def _as_text(value: object) -> object:
    """A list of ids, or an object of named parts, is the same answer as its lines."""
    if isinstance(value, list) and all(isinstance(item, str | int) for item in value):
        return "\n".join(map(str, value))
    if isinstance(value, dict):
        parts = {key: _as_text(part) for key, part in value.items()}
        if parts and all(isinstance(part, str) for part in parts.values()):
            return "\n".join(f"{key}: {part}" for key, part in parts.items())
    return value


class Answer(Action):
    """Give your answer as plain text. This ends the episode."""

    action_type: Literal["answer"] = "answer"
    answer: Annotated[str, BeforeValidator(_as_text)]


class SearchCases(Action):
    """Find cases of the corpus by a few words. Only a task that says so has this tool."""

    action_type: Literal["search_cases"] = "search_cases"
    query: Query


CaseLawAction = Answer | SearchCases


def read_plain(reply: str) -> Mapping[str, Any] | None:
    """Plain text is the answer. A broken tool call is not, and must not end the episode."""
    bare = _OPENING_FENCE.sub("", reply).removesuffix("```").rstrip()
    if bare.startswith("{"):
        with suppress(LiteralError):
            parts = LiteralReader(bare).value()
            if _ANSWER_KEYS.intersection(str(key).casefold() for key in parts):
                answer = parts["answer"] if parts.keys() == {"answer"} else parts
                return {"action_type": "answer", "answer": answer}
    return None if _BROKEN_CALL.search(bare) else {"action_type": "answer", "answer": reply}
