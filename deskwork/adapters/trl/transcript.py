"""A conversation as the tokens that the model saw and sampled, never tokenised a second time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from deskwork.core.errors import InvalidRequestError

Message = Mapping[str, Any]

_REPLY = "@@reply@@"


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
    """A trainer's chat template, a turn at a time."""

    def __init__(self, trainer: Any) -> None:
        self._tokenizer = getattr(trainer.processing_class, "tokenizer", trainer.processing_class)
        self._options = trainer.chat_template_kwargs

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

    def read(self, reply: list[int]) -> str:
        return str(self._tokenizer.decode(reply, skip_special_tokens=True))

    def _render(self, messages: Sequence[Message]) -> str:
        return str(
            self._tokenizer.apply_chat_template(
                list(messages), tokenize=False, add_generation_prompt=True, **self._options
            )
        )

    def _encode(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False))
