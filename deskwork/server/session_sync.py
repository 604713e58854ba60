"""Keeping this process's sessions true to the journal.

The journal says where each session stands. What a process holds is a copy, which a restart loses
and another worker's step outdates, and which running the log again restores.
"""

import asyncio
import copy
import logging
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, TypeVar

from deskwork.core import Episode, RawAction, Setup
from deskwork.core.episode import Turn
from deskwork.core.errors import (
    ChangedError,
    InvalidRequestError,
    JournalError,
    OutOfOrderError,
    ServerFullError,
    UnknownSessionError,
)
from deskwork.core.versions import Changes
from deskwork.launcher import Launcher
from deskwork.rollouts.instances import Instance
from deskwork.rollouts.replay import Recorded, replay
from deskwork.server.executor import FamilyExecutor
from deskwork.server.journal_writer import JournalWriter
from deskwork.server.sessions import NO_SESSION, Session, Sessions
from deskwork.store import EpisodeRecord, Journal
from deskwork.store.entries import Ending, Renewal
from deskwork.store.records import Head

T = TypeVar("T")
logger = logging.getLogger("deskwork")

_CHUNK = 250
_ROUNDS_A_LIMIT = 4


class OutdatedSessionError(UnknownSessionError):
    """The session is live, but its episode's family or data pack is no longer the same."""


@dataclass
class SessionSync:
    sessions: Sessions
    writer: JournalWriter
    executor: FamilyExecutor
    launcher: Launcher
    idle_seconds: float
    _next_search: float = field(default=0.0, init=False)
    _searching: asyncio.Lock = field(default_factory=asyncio.Lock, init=False)

    def expiry(self, session: Session) -> float:
        """When the session expires if it is used now. A socket's lasts until the next round."""
        margin = 1 / _ROUNDS_A_LIMIT if session.connected else 0
        return time.time() + self.idle_seconds * (1 + margin)

    async def find(self, session_id: str, *, named: bool, fresh: bool) -> Session:
        """Unless `fresh`, a held copy is given unchecked: a step checks it as it is written."""
        session, head = self.sessions.get(session_id), None
        if session is None:
            session, head = await self._resume(session_id)
        elif fresh:
            async with session.lock:
                head = await self.refresh(session)
        expiry = self.expiry(session)
        newly_named = named and session.address is not None
        if newly_named or (head and expiry - head.expires > min(1, self.idle_seconds / 100)):
            # A full disk should not stop a read. The next call tries again.
            with suppress(JournalError):
                await self.writer.write(Renewal(session.id, expiry, newly_named))
                if newly_named:
                    session.address = None
        self.sessions.touch(session)
        return session

    async def newest_from(self, address: str | None, *, fresh: bool) -> Session:
        session_id = address and await self.writer.call(Journal.newest_session, address)
        if not session_id:
            raise OutOfOrderError(NO_SESSION)
        return await self.find(session_id, named=False, fresh=fresh)

    async def refresh(self, session: Session) -> Head:
        """Catch up with what others have done in the session. The caller holds its lock."""
        try:
            head = await self._head(session.id)
            if head[:2] < session.place:
                raise UnknownSessionError(
                    "This session cannot go on: the journal has lost steps that were answered."
                )
            # A copy in a replaced pack is rebuilt, and so refused as on any other server.
            usable = head.episode == session.number and session.data_is_current
            if not usable or head[:2] != session.place:
                record = await self.read(head.episode)
                known = session.episode if usable else None
                episode = await self.rebuild(record, len(record.steps) - 1, known)
                session.begin(episode, record.number, [s.request_id for s in record.steps[1:]])
                self.sessions.touch(session)
        except UnknownSessionError:
            self.sessions.remove(session)
            raise
        return head

    async def read(self, number: int) -> EpisodeRecord:
        stored = await self.writer.fetch(number)
        return await self.executor.by_size(stored.input_size, stored.decode)

    async def rebuild(
        self, record: EpisodeRecord, position: int, known: Episode | None = None
    ) -> Episode:
        """A recorded episode as it was at `position`. It is never rebuilt in a different world."""
        if known is not None and len(known.history.actions) <= position:
            episode = copy.copy(known)
        else:
            episode = await self.executor.start(
                known.setup if known else await self._setup_of(record)
            )
        steps = [Recorded.of(step) for step in record.steps[: position + 1]]
        _, mismatches = await replay(episode, steps, self._attempt_in_turn)
        changes = _changes_since(record, episode.setup)
        for mismatch in mismatches:
            if mismatch.kind == "ending" or not mismatch.is_explained_by(changes):
                raise _outdated(
                    f"Its step {mismatch.step} now gives another result than the journal holds, "
                    f"so the family {record.family} has changed."
                )
        return episode

    async def make_room(self) -> None:
        try:
            self.sessions.make_room()
        except ServerFullError:
            await self._drop_outdated()
            self.sessions.make_room()

    async def keep_up(self, journal: Journal) -> None:
        """Renew the sessions that sockets hold, and delete those that expired long ago."""
        while True:
            await asyncio.sleep(self.idle_seconds / _ROUNDS_A_LIMIT)
            try:
                for held in _chunks([s for s in self.sessions if s.connected]):
                    renewals = [Renewal(s.id, self.expiry(s)) for s in held]
                    await self.writer.call(Journal.write, renewals)
                    await asyncio.sleep(0)
                # The margin lets other workers renew theirs first, after an outage.
                long_ago = time.time() - self.idle_seconds
                for ids in _chunks(await asyncio.to_thread(journal.sessions_expired_by, long_ago)):
                    await self.writer.call(Journal.write, list(map(Ending, ids)))
                    await asyncio.sleep(0)
            except JournalError as error:
                logger.error("Sessions were not renewed. %s", error)

    async def _resume(self, session_id: str) -> tuple[Session, Head]:
        head = await self._head(session_id)
        if head.expires <= time.time():
            raise self.sessions.unknown()
        record = await self.read(head.episode)
        session = Session(
            await self.rebuild(record, len(record.steps) - 1),
            record.number,
            session_id,
            head.address,
            request_ids=[step.request_id for step in record.steps[1:]],
        )
        # A full server still serves a session that it once let in, but keeps no copy of it.
        with suppress(ServerFullError):
            await self.make_room()
            if self.sessions.get(session_id) is None:
                self.sessions.add(session)
        return self.sessions.get(session_id) or session, head

    async def _head(self, session_id: str) -> Head:
        heads = await self.writer.call(Journal.heads, [session_id]) if session_id.isascii() else {}
        if session_id not in heads:
            raise self.sessions.unknown()
        return heads[session_id]

    async def _attempt_in_turn(self, episode: Episode, action: RawAction, verdict: Any) -> Turn:
        await asyncio.sleep(0)
        return await self.executor.attempt(episode, action, verdict)

    async def _setup_of(self, record: EpisodeRecord) -> Setup:
        try:
            setup = await self.executor.setup(self.launcher, record.reset_keys())
            _changes_since(record, setup)
        except ChangedError as error:
            began = f"It began in version {record.family_version} of {record.family}."
            raise _outdated(f"{began} {error}") from None
        except InvalidRequestError as error:
            raise _outdated(str(error)) from None
        return setup

    async def _drop_outdated(self) -> None:
        """Free the slots of sessions that have since gone on, or ended, at another worker."""
        async with self._searching:
            began = time.monotonic()
            if began < self._next_search:
                return
            before = len(self.sessions)
            for held in _chunks([s for s in self.sessions if not s.connected]):
                places = {s: s.place for s in held if not s.lock.locked()}
                heads = await self.writer.call(Journal.heads, [s.id for s in held])
                for session, place in places.items():
                    at_rest = session.place == place and not session.lock.locked()
                    head = heads.get(session.id)
                    if at_rest and not session.connected and (not head or head[:2] != place):
                        self.sessions.remove(session)
                await asyncio.sleep(0)
            if len(self.sessions) >= before > _CHUNK:
                # Searching in vain takes a twentieth of a full server's time at most.
                self._next_search = began + 20 * (time.monotonic() - began)


def _outdated(cause: str) -> OutdatedSessionError:
    return OutdatedSessionError(f"This episode cannot go on. {cause} Reset to start another.")


def _changes_since(record: EpisodeRecord, setup: Setup) -> Changes:
    return Instance.model_validate(record, from_attributes=True).changes_in(setup)


def _chunks(items: Iterable[T]) -> Iterator[list[T]]:
    rest = iter(items)
    while chunk := list(islice(rest, _CHUNK)):
        yield chunk
