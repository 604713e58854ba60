"""A policy that learns where an answer's parts stand in what is shown, and copies them from there.

It works nothing out. So what it earns from the task is a shortcut, and from a reply is a leak.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from itertools import islice, takewhile
from random import Random
from typing import Any

from deskwork.audit.examples import Call, Example
from deskwork.core import Observation

Path = tuple[str | int, ...]
Turn = tuple[str, int]
"""A tool, and how often it was called before. It names a call whatever came in between."""
Shown = dict[tuple[Turn, Path], str]
"""Each field's text, under the call that it answered."""

RESET: Turn = ("", 0)
_BOOKKEEPING = set(Observation.model_fields) - {"text", "error", "layers"}
_MOST_OCCURRENCES = 8
_VOTERS = 3
_MOST_PLACES_TRIED = 8
_CONTEXT = 60


@dataclass(frozen=True)
class Place:
    """What stands between two marks in a field. An empty mark is the start or end of a line."""

    turn: Turn
    path: Path
    before: str
    after: str

    def read(self, shown: Shown) -> str | None:
        before = re.sub(r"\d+", r"\\d+", re.escape(self.before)) or "^"
        # A point or a comma within a number ends nothing.
        after = re.escape(self.after) + r"(?!\d)" * (self.after in (".", ",")) or "$"
        text = shown.get((self.turn, self.path), "")
        found = re.search(f"{before}(.{{1,2000}}?){after}", text, re.MULTILINE)
        return found[1] if found else None

    def __str__(self) -> str:
        reply = "the first observation" if self.turn == RESET else f"the reply to {self.turn[0]}"
        mark = f', after "{self.before.strip()}"' if self.before.strip() else ""
        return f"{'.'.join(map(str, self.path))} of {reply}{mark}"


@dataclass(frozen=True)
class Copy:
    """One argument that is copied. `frame` is what all examples put around it."""

    turn: Turn
    path: Path
    source: Place
    frame: tuple[str, str]

    def __str__(self) -> str:
        return f"{'.'.join(map(str, self.path))} from {self.source}"


@dataclass(frozen=True)
class Copier:
    """A `Cheat`. It makes the calls of `plan`, with the arguments of `copies` replaced."""

    plan: Sequence[Call]
    copies: Sequence[Copy]

    def __call__(self, look: Callable[[], Observation], rng: Random) -> Iterator[Call]:
        shown, last = Shown(), RESET
        for turn, planned in zip(_turns(self.plan), self.plan, strict=True):
            if read := {str(c.source.path[0]) for c in self.copies if c.source.turn == last}:
                shown |= _fields(last, look(), read)
            call, last = deepcopy(planned), turn
            for copy in self.copies:
                if copy.turn == turn and (text := copy.source.read(shown)) is not None:
                    _put(call, copy.path, text.join(copy.frame))
            yield call


def fit_copier(examples: Sequence[Example], replies: bool) -> Copier:
    """Follow the commonest order of tools. Without `replies`, read the first observation alone."""
    orders = [tuple(_turns(example.calls)) for example in examples]
    order = Counter(orders).most_common(1)[0][0]
    plan = examples[orders.index(order)].calls
    cases: dict[tuple[Turn, Path], list[tuple[Any, Shown]]] = {
        (turn, path): []
        for turn, call in zip(order, plan, strict=True)
        for path, _ in _leaves(call)
    }
    for example, turns in zip(examples, orders, strict=True):
        shown = Shown()
        steps = zip((RESET, *turns), example.seen, turns, example.calls, strict=False)
        for last, observation, turn, call in steps:
            if replies or last == RESET:
                shown = shown | _fields(last, observation)
            for path, value in _leaves(call):
                cases.get((turn, path), []).append((value, shown))
    copies = (_best_copy(turn, path, found) for (turn, path), found in cases.items())
    return Copier(plan, [copy for copy in copies if copy])


def _best_copy(turn: Turn, path: Path, cases: list[tuple[Any, Shown]]) -> Copy | None:
    """The place that most often holds this argument, if it beats always giving the same value."""
    values = [value for value, _ in cases]
    to_beat = max(Counter(values).most_common(1)[0][1], len(cases) // 2)
    if to_beat == len(cases):
        return None
    head, tail = frame = _frame(values)
    wanted = [
        (_spellings(v[len(head) : len(v) - len(tail)] if isinstance(v, str) else v), shown)
        for v, shown in cases
    ]
    votes = Counter(place for case in wanted[:_VOTERS] for place in dict.fromkeys(_places(*case)))
    best = None
    # Ties go to what was shown first, since a later place may only echo an action.
    for place, _ in votes.most_common(_MOST_PLACES_TRIED):
        hits = sum((place.read(shown) or "").lower() in right for right, shown in wanted)
        if hits > to_beat:
            best, to_beat = Copy(turn, path, place, frame), hits
    return best


def _frame(values: list[Any]) -> tuple[str, str]:
    """The words and marks with which all the values begin and end, such as `\\boxed{` and `}`."""
    if not all(isinstance(value, str) for value in values):
        return "", ""
    head = re.sub(r"[\w-]+$", "", _common_start(values))
    tail = _common_start([value[len(head) :][::-1] for value in values])[::-1]
    return head, re.sub(r"^[\w-]+", "", tail)


def _common_start(texts: list[str]) -> str:
    columns = takewhile(lambda column: len(set(column)) == 1, zip(*texts, strict=False))
    return "".join(column[0] for column in columns)


def _spellings(value: Any) -> list[str]:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return list(dict.fromkeys([str(value), f"{value:,}", f"{value:.2f}", f"{value:,.2f}"]))
    return [str(value).lower()] if str(value).strip() else []


def _places(spellings: list[str], shown: Shown) -> Iterable[Place]:
    for spelling in spellings:
        for (turn, path), text in shown.items():
            if spelling not in text.lower():
                continue
            whole = re.finditer(rf"(?<!\w){re.escape(spelling)}(?!\w)", text, re.IGNORECASE)
            for found in islice(whole, _MOST_OCCURRENCES):
                line = text[max(0, found.start() - _CONTEXT) : found.start()].rpartition("\n")[2]
                words = re.findall(r"\S+\s*", re.sub(r"\d+", "0", line))
                after = text[found.end() : found.end() + 1].strip("\n")
                for count in (2, 1):
                    yield Place(turn, path, "".join(words[-count:]), after)


def _put(holder: Any, path: Path, text: str) -> None:
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = _like(holder[path[-1]], text)


def _like(planned: Any, text: str) -> Any:
    """`text`, as a number if that is what the plan has. Pydantic reads the rest."""
    is_number = isinstance(planned, int | float) and not isinstance(planned, bool)
    try:
        number = float(text.replace(",", "")) if is_number else None
    except ValueError:
        return planned
    return text if number is None else int(number) if number.is_integer() else number


def _turns(calls: Iterable[Call]) -> Iterator[Turn]:
    counts = Counter[str]()
    for call in calls:
        tool = call.get("action_type", "a malformed action")
        yield tool, counts[tool]
        counts[tool] += 1


def _fields(turn: Turn, observation: Observation, only: set[str] | None = None) -> Shown:
    fields = observation.model_dump(mode="json", include=only, exclude=_BOOKKEEPING)
    return {(turn, path): str(value) for path, value in _leaves(fields)}


def _leaves(value: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    if isinstance(value, dict | list):
        for key, part in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves(part, (*path, key))
    elif value is not None:
        yield path, value
