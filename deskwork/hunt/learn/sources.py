"""What can be copied from an observation, and which of it suits an argument."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, product
from typing import Any

from deskwork.hunt.names import CLOCK, OFFERED, TELLTALE, likeness, named
from deskwork.hunt.observations import Observed, Path, dotted, name_of, value_at
from deskwork.hunt.tools import Slot
from deskwork.hunt.values import TAKES, Take, Value, as_number

_CUE = r"\b([A-Za-z_]{2,30}(?: [A-Za-z_]{1,30})?)"
_FINDERS: list[tuple[Take, re.Pattern[str]]] = [
    ("number", re.compile(rf"{_CUE}\W{{1,8}}?({TAKES['number']})")),
    ("id", re.compile(rf"{_CUE}\W{{1,8}}?({TAKES['id']})")),
    *(
        (
            take,
            re.compile(
                rf"{_CUE}(?=(?:['\"]?\s?[:=]|\s['\"]|(?<= is)|(?<= was)|(?<= be)|(?<=ed))"
                rf"\W{{0,8}}?\b({TAKES[take]}))"
            ),
        )
        for take in ("word", "phrase", "line")
    ),
]
_MOST_IN_A_TEXT = 25


@dataclass(frozen=True)
class Source:
    copy: Value
    sample: Any
    """What it gave on the instance where it was found."""

    @property
    def telltale(self) -> bool:
        return telltale(self.copy)

    @property
    def name(self) -> str:
        return f"{dotted(self.copy.path)} {self.copy.after}"

    @property
    def is_id(self) -> bool:
        return bool(re.fullmatch(TAKES["id"], str(self.sample)[:80]))

    def suits(self, slot: Slot) -> bool:
        sample = self.sample
        if isinstance(sample, dict):
            return slot.type in ("object", "any")
        if isinstance(sample, list):
            return slot.many or slot.free_text
        if slot.choices and not slot.checked:
            return any(str(sample) == str(choice) for choice in slot.choices)
        if slot.type in ("integer", "number"):
            return as_number(sample) is not None
        return slot.type != "object"


def telltale(copy: Value) -> bool:
    """Whether its name says that it was not meant for the agent."""
    name = copy.after or dotted(copy.path)
    return named(name, TELLTALE) and not named(name, OFFERED)


def sources_in(observations: Sequence[Observed], only_new: bool = False) -> list[Source]:
    """What the last observation offers, telltale names first. New is what no earlier one had."""
    observed, earlier = observations[-1], observations[:-1] if only_new else []
    known = "\n".join(other.text for other in earlier)
    found: dict[tuple[Path, str], Source] = {}
    for path, value in observed.leaves.items():
        if any(other.leaves.get(path) == value for other in earlier):
            continue
        if named(name_of(path), CLOCK) and not isinstance(value, str):
            continue
        for copy in _copies(path, value, known, observed):
            if (sample := copy.copied([observed])) is not None:
                source = Source(copy, sample)
                key = (copy.path, str(sample))
                if key not in found or source.telltale > found[key].telltale:
                    found[key] = source
    return sorted(found.values(), key=lambda source: not source.telltale)


def copies_of(wanted: Sequence[Any], observations: Sequence[Observed]) -> Iterator[Value]:
    """Ways to read any of these values off, so that a call carries over to other instances."""
    leaves = [leaf for observed in observations for leaf in observed.leaves.items()]
    yield from (Value("copy", path=path) for path, value in leaves if value in wanted)
    for (path, text), item in product(leaves, wanted[:6]):
        cued = rf"{_CUE}\W{{1,8}}?{re.escape(str(item))}\b"
        if isinstance(text, str) and str(item) in text and (found := re.search(cued, text)):
            ways = (Value("copy", path=path, take=take, after=found[1]) for take in TAKES)
            yield from islice((way for way in ways if way.copied(observations) == item), 1)


def ranked_for(slot: Slot, sources: Sequence[Source]) -> list[Source]:
    """Those that suit a slot, the nearest in name first."""

    def merit(source: Source) -> tuple[bool, bool, bool, int, bool]:
        text = str(source.sample)
        return (
            source.sample in slot.choices,
            len(text) < 60,
            source.telltale,
            likeness(slot.label, source.name),
            as_number(text) is not None if slot.numeric else source.is_id,
        )

    return sorted((s for s in sources if s.suits(slot)), key=merit, reverse=True)


def _copies(path: Path, value: Any, known: str, observed: Observed) -> Iterator[Value]:
    if not any(isinstance(part, int) and part > 3 for part in path):
        yield Value("copy", path=path)
    holder = value_at(observed.fields, path[:-1])
    if path[-1] == 0 or (isinstance(holder, dict) and named(name_of(path[:-1]), TELLTALE)):
        yield Value("copy", path=path[:-1])
    if isinstance(value, str) and " " in value and not any(p for p in path if isinstance(p, int)):
        yield from _in_text(path, value[:4000], known)


def _in_text(path: Path, text: str, known: str) -> Iterator[Value]:
    lines = "\n".join(line for line in text.splitlines() if line not in known)
    for take, finder in _FINDERS:
        for cue, sample in finder.findall(lines)[:_MOST_IN_A_TEXT]:
            copy = Value("copy", path=path, take=take, after=cue)
            matches = re.findall(copy.pattern or "", text)
            if sample in matches:
                yield Value("copy", path=path, take=take, after=cue, index=matches.index(sample))
    yield from (Value("copy", path=path, take="id", index=index) for index in (0, 1, -1))
    yield from (Value("copy", path=path, take="number", index=index) for index in (0, -1))
    yield Value("copy", path=path, take="word", index=-1)
