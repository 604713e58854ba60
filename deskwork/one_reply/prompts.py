"""A user's prompts: their texts, and the level and split that each belongs to."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, get_args

from deskwork.core import Split
from deskwork.core.errors import InvalidRequestError
from deskwork.core.levels import DEFAULT_LEVEL, LEVELS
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
        self,
        given: Iterable[Any] | Mapping[str, Iterable[Any]],
        text_of: Callable[[Any], Any],
        level_of: Callable[[Any], Any] | None,
    ) -> None:
        self.items: list[Any] = []
        self.texts: list[str] = []
        self.splits: dict[Split, list[int]] = {split: [] for split in _SPLITS}
        if isinstance(given, Mapping):
            chosen = self._add_by_split(given, text_of)
        else:
            self._add(given, text_of)
            chosen = {}
        if not self.items:
            raise InvalidRequestError("A task needs at least one prompt.")
        self.levels = _levels(self.items, level_of or (lambda item: DEFAULT_LEVEL))
        # Level by level, so that each has prompts to be tested on.
        for level in LEVELS:
            texts = (text for text, at in zip(self.texts, self.levels, strict=True) if at == level)
            chosen |= _share_out(text for text in texts if text not in chosen)
        self._positions: dict[tuple[Split, int], list[int]] = {}
        for position, text in enumerate(self.texts):
            self.splits[chosen[text]].append(position)
            self._positions.setdefault((chosen[text], self.levels[position]), []).append(position)

    def of(self, split: Split, level: int) -> list[int]:
        if (split, level) not in self._positions:
            filled = " or ".join(name for name in _SPLITS if (name, level) in self._positions)
            at = "" if level == DEFAULT_LEVEL else f" at level {level}"
            raise InvalidRequestError(
                f"This task has no prompt in the {split} split{at}. Use {filled}, or give it more."
            )
        return self._positions[split, level]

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


def _levels(items: Iterable[Any], level_of: Callable[[Any], Any]) -> list[int]:
    levels = [level_of(item) for item in items]
    for number, level in enumerate(levels):
        if isinstance(level, bool) or level not in LEVELS:
            raise InvalidRequestError(
                f"The level of prompt {number} should be a number from 1 to 5, not {quote(level)}."
            )
    if DEFAULT_LEVEL not in levels:
        raise InvalidRequestError("No prompt has level 3, which a reset gets when it names none.")
    return [int(level) for level in levels]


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
