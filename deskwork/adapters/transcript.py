"""A conversation as the tokens that the model saw and sampled, never tokenised a second time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from deskwork.core.errors import InvalidRequestError
from deskwork.core.speech import left_open

Message = Mapping[str, Any]

_REPLY = "@@reply@@"
_TOKENS_OF_A_TURNS_START = 16


@dataclass
class Transcript:
    """`mask` is 1 for the completion's tokens that the model sampled, and 0 for the others."""

    prompt: list[int]
    completion: list[int] = field(default_factory=list)
    mask: list[int] = field(default_factory=list)
    logprobs: list[float] = field(default_factory=list)

    @property
    def tokens(self) -> list[int]:
        return self.prompt + self.completion

    def add(self, tokens: list[int], sampled: bool, logprobs: Sequence[float] = ()) -> None:
        self.completion += tokens
        self.mask += [int(sampled)] * len(tokens)
        self.logprobs += logprobs or [0.0] * len(tokens)


class ChatFormat:
    """A tokenizer's chat template, a turn at a time."""

    def __init__(self, tokenizer: Any, options: Mapping[str, Any]) -> None:
        self._tokenizer = tokenizer
        self._options = options

    def opening(self, messages: Sequence[Message]) -> list[int]:
        return self._encode(self._render(messages))

    def after_reply(self, reply: list[int], observation: str) -> list[int]:
        """What lies between a reply and the next one.

        It is cut from a stand-in conversation, since a template may rewrite earlier replies.
        """
        turns = (("user", "."), ("assistant", _REPLY), ("user", observation))
        text = self._render([{"role": role, "content": content} for role, content in turns])
        if _REPLY not in text:
            raise InvalidRequestError("The chat template leaves the model's earlier replies out.")
        between = self._encode(text.partition(_REPLY)[2])
        # A reply that was not cut off already holds the token that ends its turn.
        return between[1:] if between[:1] == reply[-1:] else between

    def _render(self, messages: Sequence[Message]) -> str:
        return str(
            self._tokenizer.apply_chat_template(
                list(messages), tokenize=False, add_generation_prompt=True, **self._options
            )
        )

    def _encode(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False))


def reply_text(tokenizer: Any, reply: Sequence[int], context: Sequence[int] = ()) -> str:
    """What an episode is given. Special tokens stay in it, or thinking would pass for an answer.

    Only the one that ends the turn goes. Thinking that the template began in `context` is marked.
    """
    if reply and not tokenizer.decode(reply[-1:], skip_special_tokens=True):
        reply = reply[:-1]
    start = tokenizer.decode(context[-_TOKENS_OF_A_TURNS_START:], skip_special_tokens=False)
    return left_open(start) + str(tokenizer.decode(reply, skip_special_tokens=False))
