"""A user's prompts: their texts, and the split that each belongs to."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, get_args

from deskwork.core import Split
from deskwork.core.errors import InvalidRequestError
from deskwork.core.names import quote, unknown_name
from deskwork.core.seeds import stable_hash

_SPLITS: tuple[Split, ...] = get_args(Split)
_HASHES = 2**256


def prompt_text(item: Any) -> Any:
    """An item is its own text, or holds it under `prompt`."""
    return item.get("prompt") if isinstance(item, Mapping) else getattr(item, "prompt", item)


class Prompts:
    """Items by position, with the positions of each split. One text is never in two splits."""

    def __init__(
        self, given: Iterable[Any] | Mapping[str, Iterable[Any]], text_of: Callable[[Any], Any]
    ) -> None:
        self.items: list[Any] = []
        self.texts: list[str] = []
        self.splits: dict[Split, list[int]] = {split: [] for split in _SPLITS}
        if isinstance(given, Mapping):
            chosen = self._add_by_split(given, text_of)
        else:
            chosen = _share_out(self._add(given, text_of))
        if not self.items:
            raise InvalidRequestError("A task needs at least one prompt.")
        for position, text in enumerate(self.texts):
            self.splits[chosen[text]].append(position)

    def of(self, split: Split) -> list[int]:
        if not self.splits[split]:
            filled = " or ".join(name for name in _SPLITS if self.splits[name])
            raise InvalidRequestError(
                f"This task has no prompt in the {split} split. Use {filled}, or give it more."
            )
        return self.splits[split]

    def _add(self, items: Iterable[Any], text_of: Callable[[Any], Any]) -> list[str]:
        if isinstance(items, str):
            raise InvalidRequestError(f"The prompts should be a list, not the text {quote(items)}.")
        first = len(self.items)
        for number, item in enumerate(items):
            text = text_of(item)
            if not isinstance(text, str) or not text.strip():
                raise InvalidRequestError(
                    f"Prompt {number} has no text: {quote(item)}. Give a string, a mapping with "
                    'one under "prompt", or a function for text=.'
                )
            self.items.append(item)
            self.texts.append(text)
        return self.texts[first:]

    def _add_by_split(
        self, given: Mapping[str, Iterable[Any]], text_of: Callable[[Any], Any]
    ) -> dict[str, Split]:
        if unknown := given.keys() - _SPLITS:
            raise InvalidRequestError(unknown_name("split", min(unknown), _SPLITS))
        chosen: dict[str, Split] = {}
        for split in _SPLITS:
            for text in self._add(given.get(split, ()), text_of):
                if chosen.setdefault(text, split) != split:
                    raise InvalidRequestError(
                        f"The prompt {quote(text)} is in both {chosen[text]} and {split}."
                    )
        return chosen


def _share_out(texts: Iterable[str]) -> dict[str, Split]:
    """A tenth each for test and validation, by the text's hash, so adding prompts moves none.

    A short list may have no hash in a tenth, and then lends it the nearest. One or two prompts are
    all for training.
    """
    hashes = {text: stable_hash(text) for text in texts}
    ranked = sorted(hashes, key=hashes.__getitem__)
    chosen: dict[str, Split] = dict.fromkeys(ranked, "train")
    if len(ranked) >= 3:
        lowest = sum(value < _HASHES // 10 for value in hashes.values())
        highest = sum(value >= _HASHES - _HASHES // 10 for value in hashes.values())
        tests = min(max(1, lowest), len(ranked) - 2)
        validations = min(max(1, highest), len(ranked) - tests - 1)
        chosen.update(dict.fromkeys(ranked[:tests], "test"))
        chosen.update(dict.fromkeys(ranked[-validations:], "validation"))
    return chosen
