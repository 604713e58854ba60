"""Noticing that an endpoint left part of a prompt out without a word, as Ollama does."""

import re
from collections.abc import Sequence

from deskwork.core.seeds import stable_hash
from deskwork.rollouts.conversation import Message
from deskwork.rollouts.refusals import PromptTooLongError

# Tokenizers cut between words and numbers, so each takes a token at least.
_PIECE = re.compile(r"[A-Za-z]+|[0-9]+")
_MARGIN = 0.9
# No server has a smaller context, so a smaller count is a placeholder.
_SMALLEST_CONTEXT = 512


class TruncationCheck:
    """Compares the endpoint's count of each prompt with its words, and with the turn before."""

    def __init__(self) -> None:
        self._counts: dict[int, int] = {}

    def check(self, messages: Sequence[Message], counted: int | None) -> None:
        if not counted:
            return
        texts = [str(message.get("content") or "") for message in messages]
        least = int(_MARGIN * sum(len(_PIECE.findall(text)) for text in texts))
        least = least if counted >= _SMALLEST_CONTEXT else 0
        # A chat template may drop earlier thinking, and the prompt then shrinks by right.
        if not any("reasoning" in key for message in messages for key in message):
            least = max(least, self._counts.get(stable_hash(*map(ascii, texts[:-2])), 0))
        if counted < least:
            raise PromptTooLongError(
                f"The endpoint read {counted} tokens of a prompt that has at least {least}, so the "
                "model did not see all of the task. Give it a longer context: for Ollama, set "
                "OLLAMA_CONTEXT_LENGTH."
            )
        if counted >= _SMALLEST_CONTEXT:
            self._counts[stable_hash(*map(ascii, texts))] = counted
