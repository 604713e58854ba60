"""Finding the sample that a prompt was made from, for calls that give only the prompt."""

from collections.abc import Mapping
from typing import TypeVar

from deskwork.core.errors import InvalidRequestError
from deskwork.core.names import quote

T = TypeVar("T")


def sample_behind(prompt: str, samples: Mapping[str, T]) -> T:
    """The sample whose text the prompt holds. A chat template may have been put around it."""
    if prompt.strip() in samples:
        return samples[prompt.strip()]
    held = [text for text in samples if _holds(prompt, text)]
    if not held:
        raise InvalidRequestError(
            f"The prompt {quote(prompt)} is not one of those from build_dataset()."
        )
    longest = max(held, key=len)
    if not all(_holds(longest, text) for text in held):
        raise InvalidRequestError(
            f"The prompt {quote(prompt)} holds several samples. Use compute_reward."
        )
    return samples[longest]


def _holds(prompt: str, text: str) -> bool:
    """Whether the text's paragraphs are in the prompt, in order, and no number in them runs on."""
    position = 0
    for paragraph in text.split("\n\n"):
        start = prompt.find(paragraph, position)
        position = start + len(paragraph)
        if start < 0 or (paragraph[-1:].isdigit() and prompt[position : position + 1].isdigit()):
            return False
    return True
