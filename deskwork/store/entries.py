"""What can be written to the journal. Any number of entries share one transaction."""

import json
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from pydantic import TypeAdapter
from pydantic_core import PydanticSerializationError, to_json

from deskwork.core import Layer, RawAction, Setup, StepResult
from deskwork.core.actions import as_payload
from deskwork.store.database import Transaction
from deskwork.store.records import EpisodeRecord

_LAYERS = TypeAdapter(list[Layer]).serializer

StepRow = tuple[Any, ...]
"""A row of `steps`, from `position` on."""


class Seat(NamedTuple):
    """The session in which an episode starts."""

    id: str
    expires: float
    new: bool
    address: str | None = None


@dataclass(slots=True)
class Opening:
    """An episode with its steps so far. It is refused if its seat is an old one that has ended."""

    setup: Setup
    source: str
    steps: Sequence[StepRow]
    seat: Seat | None = None
    visitor: str | None = None
    parent: EpisodeRecord | None = None
    session_id: str | None = None
    """For an episode that names a session without holding a seat in it."""
    later_steps: Sequence[StepRow] = ()
    """Of a large fork. They follow as an `Advance` each, so that no one commit takes long."""

    def row(self) -> tuple[Any, ...]:
        setup, data, parent = self.setup, self.setup.data, self.parent
        return (
            _storable(setup.episode_id),
            self.seat.id if self.seat else self.session_id,
            self.source,
            setup.family.name,
            setup.family.version,
            setup.task.id,
            str(setup.seed),
            setup.split,
            data.name if data else None,
            data.version if data else None,
            setup.reward_mode,
            self.visitor,
            bool(parent and parent.assisted),
            parent.number if parent else None,
            len(self.steps) + len(self.later_steps) - 1 if parent else None,
            setup.task.level,
        )


@dataclass(slots=True)
class Advance:
    """A step. It is refused unless its session still stands just before it."""

    session_id: str
    number: int
    expires: float
    step: StepRow


@dataclass(slots=True)
class Renewal:
    """A session was used without a step. Once `named`, its address no longer finds it."""

    session_id: str
    expires: float
    named: bool = False


@dataclass(slots=True)
class Ending:
    session_id: str


Entry = Opening | Advance | Renewal | Ending

INSERT_STEP = "INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
_INSERT_EPISODE = """
INSERT INTO episodes (
    episode_id, session_id, source, family, family_version, task_id, seed, split, data,
    data_version, reward_mode, visitor, assisted, parent, forked_at, level
) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING number
"""
# The one statement that orders racing steps: only one of them finds the row as it expects.
_ADVANCE = """
UPDATE sessions SET position = position + 1, expires = ?
WHERE id = ? AND episode = ? AND position = ?
"""
_RENEW = """
UPDATE sessions SET expires = ?, address = CASE WHEN ? THEN NULL ELSE address END WHERE id = ?
"""


def json_text(value: Any) -> str:
    try:
        return to_json(value).decode()
    except PydanticSerializationError:
        # Half an emoji can be written only as an escape.
        return json.dumps(value)


def input_text(action: RawAction) -> str:
    return json_text(action if isinstance(action, dict) else as_payload(action))


def step_row(
    result: StepResult, sent: str = "null", request_id: str | None = None, verdict: Any = None
) -> StepRow:
    """`sent` is the action's `input_text`. A reset has none."""
    seen = result.observation
    return (
        seen.step_count,
        time.time(),
        request_id and _storable(request_id),
        sent,
        _storable(seen.text),
        seen.error and _storable(seen.error),
        seen.score,
        _LAYERS.to_json(seen.layers).decode(),
        result.reward,
        result.done,
        None if verdict is None else json.dumps(verdict),
    )


def inherited_row(stored: Mapping[str, Any]) -> StepRow:
    """A parent's stored step, in its fork. No request of the fork's made it."""
    copied = ("input", "text", "error", "score", "layers", "reward", "done", "verdict")
    return stored["position"], time.time(), None, *(stored[column] for column in copied)


def write_entries(entries: Sequence[Entry], database: Transaction) -> list[int | None]:
    """For each opening or step, its episode's number. For a refused one, and the rest, None."""
    by_kind: defaultdict[type, dict[int, Any]] = defaultdict(dict)
    for index, entry in enumerate(entries):
        by_kind[type(entry)][index] = entry
    numbers = _advance(by_kind[Advance], database)
    if Opening in by_kind:
        numbers |= _open(by_kind[Opening], database)
    database.run(_RENEW, [(e.expires, e.named, e.session_id) for e in by_kind[Renewal].values()])
    endings = [(ending.session_id,) for ending in by_kind[Ending].values()]
    database.run("DELETE FROM sessions WHERE id = ?", endings)
    return [numbers.get(index) for index in range(len(entries))]


def _advance(advances: dict[int, Advance], database: Transaction) -> dict[int, int]:
    claims = [(a.expires, a.session_id, a.number, a.step[0] - 1) for a in advances.values()]
    outcomes = zip(advances.items(), database.matched(_ADVANCE, claims), strict=True)
    accepted = [pair for pair, matched in outcomes if matched]
    database.run(INSERT_STEP, [(advance.number, *advance.step) for _, advance in accepted])
    return {index: advance.number for index, advance in accepted}


def _open(openings: dict[int, Opening], database: Transaction) -> dict[int, int]:
    reused = {index: o.seat for index, o in openings.items() if o.seat and not o.seat.new}
    renewals = [(seat.expires, False, seat.id) for seat in reused.values()]
    for index, alive in zip(reused, database.matched(_RENEW, renewals), strict=True):
        if not alive:
            del openings[index]
    numbers = database.returned(_INSERT_EPISODE, [opening.row() for opening in openings.values()])
    numbered = list(zip(numbers, openings.values(), strict=True))
    database.run(INSERT_STEP, [(number, *step) for number, o in numbered for step in o.steps])
    database.run(
        "INSERT INTO sessions VALUES (?, ?, ?, ?, ?) "
        "ON CONFLICT (id) DO UPDATE SET episode = excluded.episode, position = excluded.position",
        [
            (o.seat.id, number, len(o.steps) - 1, o.seat.expires, o.seat.address)
            for number, o in numbered
            if o.seat
        ],
    )
    return dict(zip(openings, numbers, strict=True))


def _storable(text: str) -> str:
    """Half an emoji is not UTF-8, and would fail every other entry of its transaction."""
    return text if text.isascii() else text.encode(errors="replace").decode()
