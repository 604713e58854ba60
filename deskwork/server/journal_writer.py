"""The event loop's way to the journal: one commit for all that a turn of the loop wrote."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

from deskwork.core.errors import JournalError
from deskwork.store import Journal
from deskwork.store.database import BusyError
from deskwork.store.entries import Entry
from deskwork.store.journal import SQLITE
from deskwork.store.records import StoredEpisode

T = TypeVar("T")

_WAIT_SECONDS = 5.0
_POLL_SECONDS = 0.002
_CHECKPOINT_SECONDS = 0.5


class JournalWriter:
    """Never makes the loop wait for a lock or the network.

    SQLite commits in less time than a thread takes to wake, so it runs on the loop, and its lock
    is polled. PostgreSQL has a thread, and entries gather while it commits.
    """

    def __init__(self, url: str, shared: Journal) -> None:
        local = url.startswith(SQLITE)
        # A connection of its own, so that a long listing on `shared` delays no step.
        in_memory = url == f"{SQLITE}:memory:"
        self._journal = shared if in_memory else Journal(url, 0 if local else _WAIT_SECONDS)
        self._thread = None if local else ThreadPoolExecutor(1, "deskwork-journal")
        self._shared, self._written = shared, False
        self._waiting: list[tuple[Entry, asyncio.Future[int | None]]] = []
        self._committing: asyncio.Task[None] | None = None

    def write(self, entry: Entry) -> asyncio.Future[int | None]:
        """Await it for what `Journal.write` gives, once the entry is committed."""
        loop = asyncio.get_running_loop()
        outcome = loop.create_future()
        self._waiting.append((entry, outcome))
        if self._committing is None or self._committing.done():
            self._committing = loop.create_task(self._commit_all())
        return outcome

    async def call(self, method: Callable[..., T], *arguments: Any) -> T:
        """Run a method of `Journal`."""
        if self._thread is not None:
            loop = asyncio.get_running_loop()
            return await loop.run_in_executor(self._thread, method, self._journal, *arguments)
        give_up = time.monotonic() + _WAIT_SECONDS
        while True:
            try:
                return method(self._journal, *arguments)
            except BusyError:
                if time.monotonic() > give_up:
                    raise
            await asyncio.sleep(_POLL_SECONDS)

    async def fetch(self, number: int) -> StoredEpisode:
        """On the other connection and in a thread, since an episode may hold many megabytes."""
        return await asyncio.to_thread(self._shared.fetch, number)

    async def keep_up(self) -> None:
        """Checkpoint in a thread, since that waits 10 ms or more for the disk."""
        while self._thread is None:
            await asyncio.sleep(_CHECKPOINT_SECONDS)
            if self._written:
                self._written = False
                # A full disk is for the next step to report.
                with suppress(JournalError):
                    await asyncio.to_thread(self._shared.checkpoint)

    async def close(self) -> None:
        if self._committing is not None:
            await self._committing
        if self._thread is not None:
            self._thread.shutdown()
        self._journal.close()

    async def _commit_all(self) -> None:
        while self._waiting:
            batch, self._waiting = self._waiting, []
            await self._commit(batch)
            self._written = True

    async def _commit(self, batch: list[tuple[Entry, asyncio.Future[int | None]]]) -> None:
        try:
            numbers = await self.call(Journal.write, [entry for entry, _ in batch])
        except JournalError as error:
            for _, outcome in batch:
                if not outcome.done():
                    outcome.set_exception(JournalError(str(error)))
        except Exception as error:
            # The database is well, so one entry is at fault, and must not fail its neighbours.
            if len(batch) > 1:
                for waiting in batch:
                    await self._commit([waiting])
            elif not batch[0][1].done():
                batch[0][1].set_exception(error)
        else:
            for (_, outcome), number in zip(batch, numbers, strict=True):
                if not outcome.done():
                    outcome.set_result(number)
