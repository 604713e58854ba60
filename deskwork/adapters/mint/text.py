"""Text and tokens, each able to stand in for the other."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self

from deskwork.adapters.transcript import reply_text
from deskwork.core.errors import InvalidRequestError
from deskwork.core.names import quote

_NO_TOKENIZER = "Give the adapter a tokenizer: pass tokenizer= or model_name=, or get_tokenizer()."


class Text(str):
    """A string with `to_ints()`, so that one reward serves callers of text and of tokens."""

    _get_tokenizer: Callable[[], Any]
    _tokens: list[int] | None

    @classmethod
    def of(cls, given: Any, get_tokenizer: Callable[[], Any]) -> Self:
        """From a string, a list of ids, Tinker's `ModelInput`, or its `SampledSequence`."""
        if isinstance(given, cls):
            return given
        tokens = None if isinstance(given, str) else _tokens_of(given)
        if tokens is not None:
            given = _required(get_tokenizer()).decode(tokens, skip_special_tokens=True)
        text = cls(given)
        text._get_tokenizer, text._tokens = get_tokenizer, tokens
        return text

    def to_ints(self) -> list[int]:
        if self._tokens is not None:
            return list(self._tokens)
        return list(_required(self._get_tokenizer()).encode(str(self), add_special_tokens=False))

    def with_marks(self, prompt: "Text") -> str:
        """As the reply to `prompt`, with the special tokens that mark its thinking."""
        if self._tokens is None:
            return str(self)
        return reply_text(self._get_tokenizer(), self._tokens, prompt._tokens or ())

    @property
    def length(self) -> int:
        """The number of tokens, as on a `ModelInput`."""
        return len(self.to_ints())

    def __reduce__(self) -> tuple[Any, ...]:
        """Copied or pickled, it is a plain string and drags no tokenizer along."""
        return str, (str(self),)


class Verbatim:
    """A tokenizer of one token a character and no chat template: it keeps a prompt's own words."""

    eos_token = ""

    def __init__(self) -> None:
        self.used = False

    def encode(self, text: str, **options: Any) -> list[int]:
        self.used = True
        return list(map(ord, text))

    def decode(self, tokens: Sequence[int], **options: Any) -> str:
        return "".join(map(chr, tokens))

    def apply_chat_template(
        self, messages: Sequence[Mapping[str, str]], tokenize: bool = True, **options: Any
    ) -> str | list[int]:
        text = "\n\n".join(message["content"] for message in messages)
        return self.encode(text) if tokenize else text


def _tokens_of(given: Any) -> list[int]:
    tokens = given.to_ints() if hasattr(given, "to_ints") else getattr(given, "tokens", given)
    try:
        return [int(token) for token in tokens]
    except (TypeError, ValueError):
        raise InvalidRequestError(f"{quote(given)} is neither text nor tokens.") from None


def _required(tokenizer: Any) -> Any:
    if tokenizer is None:
        raise InvalidRequestError(_NO_TOKENIZER)
    return tokenizer
