"""What every transport calls: episodes in sessions, with each step journalled before it counts."""

import logging
import time
from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import asynccontextmanager
from typing import Any

from deskwork import judging
from deskwork.core import Catalog, Episode, RawAction, Setup, StepResult
from deskwork.core.episode import Turn
from deskwork.core.errors import DeskworkError, FamilyError, JournalError, OutOfOrderError
from deskwork.launcher import Launcher
from deskwork.packs import Packs
from deskwork.server.metrics import Metrics
from deskwork.server.sessions import Session, Sessions
from deskwork.settings import Settings
from deskwork.store import Journal

logger = logging.getLogger("deskwork")


class Desk:
    """Use it from the event loop only.

    Transports await `open`, `find`, `take` and `grade`, which leave the loop free while a judge
    works. `reset`, `step` and `play` are their blocking forms.
    """

    def __init__(self, settings: Settings, catalog: Catalog) -> None:
        self.settings = settings
        self.catalog = catalog
        self.launcher = Launcher(catalog, Packs(settings.home), settings.reward_mode)
        self.journal = Journal(settings.store_url)
        self.sessions = Sessions(settings.max_sessions, settings.idle_seconds)
        self.metrics = Metrics(self.sessions.__len__)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """The desk's part of the app's lifespan."""
        try:
            yield
        finally:
            self.journal.close()

    async def open(
        self,
        keys: Mapping[str, Any],
        source: str,
        session: Session | None = None,
        *,
        address: str | None = None,
        connected: bool = False,
        visitor: str | None = None,
    ) -> Session:
        return self.reset(
            keys, source, session, address=address, connected=connected, visitor=visitor
        )

    async def find(self, session_id: str) -> Session:
        return self.sessions.named(session_id)

    async def take(
        self, session: Session, action: RawAction, request_id: str | None = None
    ) -> StepResult:
        episode, number = session.episode, session.number
        began = time.perf_counter()
        turn = await judging.attempt(episode, action)
        if session.episode is not episode:
            raise OutOfOrderError("The session was reset while this step was being judged.")
        result = self._commit(episode, number, action, turn, request_id, began)
        self.sessions.touch(session)
        return result

    async def grade(
        self, setup: Setup, actions: Iterable[RawAction], source: str
    ) -> list[StepResult]:
        """The results of an episode with no session. Actions after its end are left out."""
        episode = judging.start(setup)
        number = self._record_start(episode, source, None)
        results = [episode.result]
        for action in actions:
            began = time.perf_counter()
            turn = await judging.attempt(episode, action)
            results.append(self._commit(episode, number, action, turn, None, began))
            if episode.done:
                break
        return results

    def reset(
        self,
        keys: Mapping[str, Any],
        source: str,
        session: Session | None = None,
        *,
        address: str | None = None,
        connected: bool = False,
        visitor: str | None = None,
    ) -> Session:
        """Start an episode in `session` if that is live, or else in a new one."""
        episode = judging.start(self.launcher.setup(keys))
        if session is not None and session in self.sessions:
            session.number = self._record_start(episode, source, session.id, visitor)
            session.episode = episode
            self.sessions.touch(session)
        else:
            self.sessions.make_room()
            session = Session(episode, address=address, connected=connected)
            session.number = self._record_start(episode, source, session.id, visitor)
            self.sessions.add(session)
        return session

    def step(self, session: Session, action: RawAction, request_id: str | None = None) -> None:
        self._step(session.episode, session.number, action, request_id)
        self.sessions.touch(session)

    def play(self, setup: Setup, actions: Iterable[RawAction], source: str) -> list[StepResult]:
        """The results of an episode with no session. Actions after its end are left out."""
        episode = judging.start(setup)
        number = self._record_start(episode, source, None)
        results = [episode.result]
        for action in actions:
            results.append(self._step(episode, number, action, None))
            if episode.done:
                break
        return results

    def refusal(self, error: Exception) -> DeskworkError:
        """What a caller may be told of an error. Our own failures go to the log in full."""
        if isinstance(error, FamilyError | JournalError) or not isinstance(error, DeskworkError):
            logger.error("A call failed on our side.", exc_info=error)
        if not isinstance(error, DeskworkError):
            error = DeskworkError("The server failed. Its log has the cause.")
        self.metrics.errors.labels(error.code).inc()
        return error

    def _record_start(
        self, episode: Episode, source: str, session_id: str | None, visitor: str | None = None
    ) -> int:
        number = self.journal.start(episode, source, session_id, visitor)
        self.metrics.episodes.labels(episode.setup.family.name).inc()
        return number

    def _step(
        self, episode: Episode, number: int, action: RawAction, request_id: str | None
    ) -> StepResult:
        began = time.perf_counter()
        return self._commit(episode, number, action, episode.attempt(action), request_id, began)

    def _commit(
        self,
        episode: Episode,
        number: int,
        action: RawAction,
        turn: Turn,
        request_id: str | None,
        began: float,
    ) -> StepResult:
        family = episode.setup.family.name
        self.journal.append(number, action, turn.result, request_id, turn.history.verdict)
        self.metrics.steps.labels(family).inc()
        self.metrics.step_seconds.labels(family).observe(time.perf_counter() - began)
        return episode.commit(turn)
