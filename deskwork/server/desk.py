"""What every transport calls: episodes in sessions, with each step journalled before it counts."""

import logging
import time
from collections.abc import Iterable, Mapping
from typing import Any

from deskwork.core import Catalog, Episode, RawAction, Setup, StepResult
from deskwork.core.errors import DeskworkError, FamilyError, JournalError
from deskwork.launcher import Launcher
from deskwork.packs import Packs
from deskwork.server.metrics import Metrics
from deskwork.server.sessions import Session, Sessions
from deskwork.settings import Settings
from deskwork.store import Journal

logger = logging.getLogger("deskwork")


class Desk:
    """Use it from the event loop only. No method awaits, so no two calls interleave."""

    def __init__(self, settings: Settings, catalog: Catalog) -> None:
        self.settings = settings
        self.catalog = catalog
        self.launcher = Launcher(catalog, Packs(settings.home), settings.reward_mode)
        self.journal = Journal(settings.store_url)
        self.sessions = Sessions(settings.max_sessions, settings.idle_seconds)
        self.metrics = Metrics(self.sessions.__len__)

    def reset(
        self,
        keys: Mapping[str, Any],
        source: str,
        session: Session | None = None,
        *,
        address: str | None = None,
        connected: bool = False,
    ) -> Session:
        """Start an episode in `session` if that is live, or else in a new one."""
        episode = Episode(self.launcher.setup(keys))
        if session is not None and session in self.sessions:
            session.number = self._record_start(episode, source, session.id)
            session.episode = episode
            self.sessions.touch(session)
        else:
            self.sessions.make_room()
            session = Session(episode, address=address, connected=connected)
            session.number = self._record_start(episode, source, session.id)
            self.sessions.add(session)
        return session

    def step(self, session: Session, action: RawAction, request_id: str | None = None) -> None:
        self._step(session.episode, session.number, action, request_id)
        self.sessions.touch(session)

    def play(self, setup: Setup, actions: Iterable[RawAction], source: str) -> list[StepResult]:
        """The results of an episode with no session. Actions after its end are left out."""
        episode = Episode(setup)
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

    def _record_start(self, episode: Episode, source: str, session_id: str | None) -> int:
        number = self.journal.start(episode, source, session_id)
        self.metrics.episodes.labels(episode.setup.family.name).inc()
        return number

    def _step(
        self, episode: Episode, number: int, action: RawAction, request_id: str | None
    ) -> StepResult:
        began, family = time.perf_counter(), episode.setup.family.name
        turn = episode.attempt(action)
        self.journal.append(number, action, turn.result, request_id)
        self.metrics.steps.labels(family).inc()
        self.metrics.step_seconds.labels(family).observe(time.perf_counter() - began)
        return episode.commit(turn)
