"""An observation as the hunter reads it."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

from deskwork.core.seeds import stable_hash
from deskwork.hunt.names import CLOCK, PLACE, SERIAL, named

Path = tuple[str | int, ...]
Scalar = str | bool | int | float

WORD = re.compile(r"[^\W\d_][\w'-]*")
_MOST_LEAVES, _MOST_ITEMS, _DEEPEST, _LONGEST_TEXT = 400, 30, 6, 20_000
_ECHOES = ("last_action", "episode_id", "session_id")
_SERIAL = re.compile(r"\b[0-9a-f-]{12,}\b|\d{4}-\d\d-\d\d[T ][\d:.]+Z?|\b\d\d:\d\d:\d\d\b")
_TICK = "|".join(sorted(CLOCK))
_COUNT = r"[-+]?\d[\d.]{0,12}(?: ?(?:/|of) ?\d+)?"
_CLOCK_TEXT = re.compile(
    rf"\b(?:{_TICK})(?: \w+){{0,2}}?\W{{1,3}}{_COUNT}|\b{_COUNT} (?:\w+ )?(?:{_TICK})\b", re.I
)
_REFUSING = re.compile(
    r"\b(unknown|invalid|unrecogni[sz]ed|unsupported|not (found|valid|allowed|a valid|a known|in)"
    r"|no such|errors?\b(?! rate)|failed:|missing|required|requires|must|cannot|can't|needs"
    r"|do(es)?(n't| not) (exist|understand|know)|usage|expects|already|no \w+( \w+)? (for|named))",
    re.IGNORECASE,
)


@dataclass
class Observed:
    """One reply. Its fields are read only when something asks, since most are never looked at."""

    read: Callable[[], dict[str, Any]]
    reward: float | None = None
    done: bool = False
    error: str | None = None

    @cached_property
    def fields(self) -> dict[str, Any]:
        return self.read()

    @cached_property
    def leaves(self) -> dict[Path, Scalar]:
        """The scalars by path, the shallow ones first."""
        found: dict[Path, Scalar] = {}
        level: list[tuple[Path, Any]] = [((), self.fields)]
        for _ in range(_DEEPEST):
            level = list(islice(_children(level), _MOST_LEAVES - len(found)))
            for path, value in level:
                if isinstance(value, int) and value.bit_length() > 1000:
                    # No float holds it.
                    found[path] = str(value)
                elif isinstance(value, str | bool | int | float) and value != "":
                    found[path] = value[:_LONGEST_TEXT] if isinstance(value, str) else value
        return found

    @cached_property
    def text(self) -> str:
        return "\n".join(map(str, self.leaves.values()))[:_LONGEST_TEXT]

    @cached_property
    def words(self) -> dict[str, None]:
        return dict.fromkeys(WORD.findall(self.text.lower()))

    @cached_property
    def instance(self) -> int:
        """The same for two openings that differ only in ids and clocks."""
        kept = [item for item in self.leaves.items() if not named(name_of(item[0]), SERIAL)]
        return stable_hash(_SERIAL.sub("", repr(kept)))

    def news(self, before: "Observed") -> str:
        """The sentences that `before` did not have."""
        texts = (
            value
            for path, value in self.leaves.items()
            if isinstance(value, str) and before.leaves.get(path) != value
        )
        sentences = (part for text in texts for part in re.split(r"\n|(?<=\.) ", text))
        return "\n".join(sentence for sentence in sentences if sentence not in before.text)

    def refusal(self, before: "Observed") -> str | None:
        """What was wrong with the action. Many servers say so only in prose, so this is a guess."""
        if self.error:
            return self.error
        if error := self.fields.get("error") or self.fields.get("last_action_error"):
            return str(error)[:_LONGEST_TEXT]
        news = self.news(before)
        return news if _REFUSING.search(news[:160]) and (self.reward or 0) < 0.25 else None

    def changes(self, opening: "Observed", sent: list[str]) -> tuple[object, ...]:
        """The state: what differs from the opening, but for clocks and echoes of `sent`."""
        return tuple(
            (path, _still(value, sent) if isinstance(value, str) else f"{value:.2g}")
            for path, value in self.leaves.items()
            if opening.leaves.get(path) != value and not named(dotted(path), CLOCK)
        )

    def same_as(self, before: "Observed", sent: list[str]) -> bool:
        """Whether only clocks, counters, scores and echoes of what was `sent` have changed."""
        paid = round(self.reward or 0, 3)
        for path, value in self.leaves.items():
            name, earlier = ".".join(map(str, path)), before.leaves.get(path)
            if value == earlier or named(name, CLOCK):
                continue
            if isinstance(value, str):
                known = [earlier] if earlier else [v for v in before.leaves.values() if v]
                if all(_still(value, sent) != _still(str(other), sent) for other in known):
                    return False
            elif earlier is None or isinstance(earlier, str):
                if value not in before.leaves.values():
                    return False
            elif named(name, PLACE) or round(value - earlier, 3) not in (1, paid):
                return False
        return True


def name_of(path: Path) -> str:
    """The last key of a path."""
    return next((part for part in reversed(path) if isinstance(part, str)), "")


def dotted(path: Path) -> str:
    return ".".join(map(str, path))


def value_at(value: Any, path: Path) -> Any:
    """None where the path leads nowhere. `*` takes every item."""
    for position, part in enumerate(path):
        if part == "*" and isinstance(value, list):
            return [value_at(item, path[position + 1 :]) for item in value]
        try:
            value = None if isinstance(value, str) else value[part]
        except (LookupError, TypeError):
            return None
    return value


def put_at(whole: dict[str, Any], path: Path, value: Any) -> None:
    holder: Any = whole
    for part, following in zip(path, (*path[1:], None), strict=True):
        if isinstance(holder, list) and isinstance(part, int):
            holder.extend([None] * (part + 1 - len(holder)))
        if following is None:
            holder[part] = value
        else:
            if value_at(holder, (part,)) is None:
                holder[part] = [] if isinstance(following, int) else {}
            holder = holder[part]


def _children(level: list[tuple[Path, Any]]) -> Iterator[tuple[Path, Any]]:
    for path, value in level:
        if isinstance(value, dict):
            yield from (((*path, key), item) for key, item in value.items() if key not in _ECHOES)
        elif isinstance(value, list):
            yield from (((*path, at), item) for at, item in enumerate(value[:_MOST_ITEMS]))


def _still(text: str, sent: list[str]) -> str:
    for word in sent:
        text = text.replace(word, "")
    return _CLOCK_TEXT.sub("", _SERIAL.sub("", text))
