"""The reward function of one-reply tasks."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from deskwork.adapters.source import INSTANCE_KEYS, concurrently, score_reply, source_at
from deskwork.adapters.trl.datasets import instance_of

Completion = str | Sequence[Mapping[str, Any]]


def reward_function(env_url: str | None = None) -> Callable[..., list[float]]:
    """For `reward_funcs`: scores each completion on the instance that its row names.

    A failed judge or a lost server raises, and so stops the run.
    """
    source = source_at(env_url)

    def deskwork(completions: Sequence[Completion], **columns: Any) -> list[float]:
        def score(index: int) -> float:
            row = {key: columns[key][index] for key in INSTANCE_KEYS if key in columns}
            reply = _text_of(completions[index])
            return score_reply(source, instance_of(row), reply).observation.score

        return concurrently(score, range(len(completions)))

    return deskwork


def _text_of(completion: Completion) -> str:
    """Where TRL knows the chat template, it has lifted tool calls out of the text."""
    if isinstance(completion, str):
        return completion
    message = completion[-1]
    calls = [json.dumps(call["function"]) for call in message.get("tool_calls") or []]
    return "\n".join([message.get("content") or "", *calls]).strip()
