"""What every transport calls: episodes in sessions, with each step journalled before it counts."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import asynccontextmanager, suppress
from typing import Any

from deskwork import judging
from deskwork.core import Catalog, Episode, RawAction, Setup, StepResult
from deskwork.core.episode import Turn
from deskwork.core.errors import (
    DeskworkError,
    FamilyError,
    InvalidRequestError,
    JournalError,
    NotFoundError,
    OutOfOrderError,
)
from deskwork.core.names import quote
from deskwork.launcher import Launcher
from deskwork.packs import Packs
from deskwork.rollouts.loop import Trajectory, play, run_now
from deskwork.rollouts.policies import scripted
from deskwork.server.executor import FamilyExecutor, size_of
from deskwork.server.journal_writer import JournalWriter
from deskwork.server.metrics import Metrics
from deskwork.server.session_sync import OutdatedSessionError, SessionSync
from deskwork.server.sessions import Session, Sessions
from deskwork.server.wire import decode
from deskwork.settings import Settings
from deskwork.store import Journal
from deskwork.store.entries import (
    Advance,
    Ending,
    Opening,
    Seat,
    StepRow,
    inherited_row,
    input_text,
    step_row,
)

logger = logging.getLogger("deskwork")

_TRIES = 4
_MOST_DECODED_ON_THE_LOOP = 2**16
_MOST_A_COMMIT = 2**20
_RACED = "Other calls moved this session on at the same time. This step was not applied."


class Desk:
    """Use it from the event loop only.

    Transports await `open`, `find`, `take`, `fork`, `end` and `grade`, which leave the loop free
    while a family, a judge or the journal works. `reset`, `step` and `play` block instead.
    """

    def __init__(self, settings: Settings, catalog: Catalog) -> None:
        self.settings = settings
        self.catalog = catalog
        # Families load when first needed, and an import in mid-call would stall every session.
        catalog.tasks()
        self.launcher = Launcher(catalog, Packs(settings.home), settings.reward_mode)
        self.journal = Journal(settings.store_url)
        self.sessions = Sessions(settings.max_sessions, settings.idle_seconds)
        self.metrics = Metrics(self.sessions.__len__, self.sessions.by_family)
        self.executor = FamilyExecutor()
        self._writer = JournalWriter(settings.store_url, self.journal)
        self.sync = SessionSync(
            self.sessions, self._writer, self.executor, self.launcher, settings.idle_seconds
        )

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """The desk's part of the app's lifespan."""
        chores = (
            self.sync.keep_up(self.journal),
            self._writer.keep_up(),
            self.metrics.keep_up(),
        )
        tasks = list(map(asyncio.create_task, chores))
        try:
            yield
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
            self.executor.close()
            await self._writer.close()
            self.journal.close()

    async def decode(self, message: bytes) -> Any:
        """A caller's JSON, within the limits."""
        if len(message) < _MOST_DECODED_ON_THE_LOOP:
            return decode(message, self.settings)
        return await self.executor.by_size(len(message), decode, message, self.settings)

    async def setup(self, keys: Mapping[str, Any], default_seed: int | None = None) -> Setup:
        return await self.executor.setup(self.launcher, keys, default_seed)

    async def open(
        self,
        keys: Mapping[str, Any],
        source: str,
        session: Session | str | None = None,
        *,
        address: str | None = None,
        connected: bool = False,
        visitor: str | None = None,
    ) -> Session:
        """Start an episode in `session` if that is live, or else in a new one.

        A session that is given by its id must exist, though its last episode may be outdated.
        """
        if isinstance(session, str):
            with suppress(OutdatedSessionError):
                session = await self.find(session)
        setup = await self.setup(keys)
        try:
            if session is None:
                # Asked first too, so that a full server does no work that it must throw away.
                await self.sync.make_room()
            episode = await self.executor.start(setup)
            opening = Opening(setup, source, [step_row(episode.result)], visitor=visitor)
            if isinstance(session, str):
                session = Session(episode, id=session, address=address, connected=connected)
            if session is None or not await self._seat(session, episode, opening, new=False):
                session = Session(episode, address=address, connected=connected)
                await self._seat(session, episode, opening, new=True)
        except Exception as error:
            self.metrics.count_error(setup.family.name, error)
            raise
        return session

    async def find(self, session_id: str) -> Session:
        """A session as it stands now, whichever process last served it."""
        return await self.sync.find(session_id, named=True, fresh=True)

    async def take(
        self, session: Session, action: RawAction, request_id: str | None = None
    ) -> StepResult:
        """Take a step. A `request_id` that the episode has seen gets its first answer again."""
        began, sent = time.perf_counter(), input_text(action)
        try:
            async with session.lock:
                episode = session.episode
                # Writing a step shows whether our copy is current. These cases cannot wait for it.
                if (
                    episode.done
                    or episode.setup.family.has_judge
                    or session.has_seen(request_id)
                    or not session.data_is_current
                ):
                    await self.sync.refresh(session)
                for _ in range(_TRIES):
                    if session.has_seen(request_id):
                        return await self._answer_again(session, action, request_id)
                    turn = await self.executor.attempt(session.episode, action, sent=sent)
                    if await self._writer.write(self._advance(session, sent, turn, request_id)):
                        return self._commit(session, turn, request_id, began)
                    await self.sync.refresh(session)
                raise OutOfOrderError(_RACED)
        except Exception as error:
            self.metrics.count_error(session.episode.setup.family.name, error)
            raise

    async def fork(
        self,
        session: Session,
        at_step: int | None = None,
        source: str = "fork",
        *,
        visitor: str | None = None,
    ) -> Session:
        """A new session that goes on from step `at_step` of this one, by default the latest."""
        self.require_grader()
        async with session.lock:
            await self.sync.refresh(session)
            known, (number, latest) = session.episode, session.place
            position = latest if at_step is None else at_step
            if type(position) is not int or not 0 <= position <= latest:
                raise InvalidRequestError(
                    f"at_step should be a whole number from 0 to {latest}, not {quote(at_step)}."
                )
            stored = await self._writer.fetch(number)
            parent = await self.executor.by_size(stored.input_size, stored.decode)
            episode = await self.sync.rebuild(parent, position, known)
        steps = [inherited_row(step) for step in stored.steps[: position + 1]]
        opening = Opening(episode.setup, source, steps, None, visitor or parent.visitor, parent)
        if stored.input_size > _MOST_A_COMMIT:
            opening.steps, opening.later_steps = steps[:1], steps[1:]
        branch = Session(episode)
        await self._seat(branch, episode, opening, new=True)
        return branch

    async def end(self, session: Session) -> None:
        """End a session for every worker. Its episodes stay in the journal."""
        await self._writer.write(Ending(session.id))
        self.sessions.remove(session)

    async def grade(
        self, setup: Setup, actions: Iterable[RawAction], source: str
    ) -> list[StepResult]:
        """The results of an episode with no session. Actions after its end are left out."""

        async def step(action: RawAction) -> StepResult:
            # Live sessions get their turn between steps.
            await asyncio.sleep(0)
            began, sent = time.perf_counter(), input_text(action)
            turn = await self.executor.attempt(episode, action, sent=sent)
            steps.append(_row(sent, turn, None))
            self.metrics.count_step(setup.family.name, time.perf_counter() - began)
            return episode.commit(turn)

        try:
            episode = await self.executor.start(setup)
            steps = [step_row(episode.result)]
            played = await play(scripted(actions), step, Trajectory([episode.result]))
            await self._writer.write(Opening(setup, source, steps))
        except Exception as error:
            self.metrics.count_error(setup.family.name, error)
            raise
        self.metrics.count_episode(setup.family.name)
        return played.results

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
        opening = Opening(episode.setup, source, [step_row(episode.result)], visitor=visitor)
        number = None
        if session is not None and session in self.sessions:
            opening.seat = self._seat_of(session, new=False)
            (number,) = self.journal.write([opening])
        if session is None or number is None:
            self.sessions.make_room()
            session = Session(episode, address=address, connected=connected)
            opening.seat = self._seat_of(session, new=True)
            (number,) = self.journal.write([opening])
        self._begin(session, episode, number or 0)
        return session

    def step(self, session: Session, action: RawAction, request_id: str | None = None) -> None:
        if not session.has_seen(request_id):
            began, turn = time.perf_counter(), session.episode.attempt(action)
            advance = self._advance(session, input_text(action), turn, request_id)
            if self.journal.write([advance]) == [None]:
                raise OutOfOrderError(_RACED)
            self._commit(session, turn, request_id, began)

    def play(self, setup: Setup, actions: Iterable[RawAction], source: str) -> list[StepResult]:
        """The results of an episode with no session. Actions after its end are left out."""
        episode = judging.start(setup)
        number = self.journal.start(episode, source)
        self.metrics.count_episode(setup.family.name)

        async def step(action: RawAction) -> StepResult:
            began, result = time.perf_counter(), episode.step(action)
            self.journal.append(number, action, result, None, episode.history.verdict)
            self.metrics.count_step(setup.family.name, time.perf_counter() - began)
            return result

        return run_now(play(scripted(actions), step, Trajectory([episode.result]))).results

    def require_grader(self) -> None:
        if not self.settings.grader:
            raise NotFoundError(
                "This server runs with --no-grader, so answers cannot be tried outside an episode."
            )

    def refusal(self, error: Exception) -> DeskworkError:
        """What a caller may be told of an error. Our own failures go to the log in full."""
        if isinstance(error, JournalError):
            logger.error("%s", error)
        elif isinstance(error, FamilyError) or not isinstance(error, DeskworkError):
            logger.error("A call failed on our side.", exc_info=error)
        if not isinstance(error, DeskworkError):
            error = DeskworkError("The server failed. Its log has the cause.")
        self.metrics.errors.labels(error.code).inc()
        return error

    async def _seat(self, session: Session, episode: Episode, opening: Opening, new: bool) -> bool:
        """Journal `episode` as the session's, and begin it. False if the session has ended."""
        async with session.lock:
            held, number = session in self.sessions, None
            if not held:
                await self.sync.make_room()
                # The slot is taken now, or resets that wait for one commit would all get it.
                self.sessions.add(session)
            try:
                opening.seat = self._seat_of(session, new)
                number = await self._writer.write(opening)
                for step in opening.later_steps:
                    await self._writer.write(
                        Advance(session.id, number or 0, opening.seat.expires, step)
                    )
            except BaseException:
                if not held:
                    self.sessions.remove(session)
                raise
            if number is None:
                self.sessions.remove(session)
                return False
            self._begin(session, episode, number)
            return True

    def _seat_of(self, session: Session, new: bool) -> Seat:
        return Seat(session.id, self.sync.expiry(session), new, session.address)

    def _begin(self, session: Session, episode: Episode, number: int) -> None:
        session.begin(episode, number, [None] * len(episode.history.actions))
        self.sessions.add(session)
        self.metrics.count_episode(episode.setup.family.name)

    def _advance(self, session: Session, sent: str, turn: Turn, request_id: str | None) -> Advance:
        expiry = self.sync.expiry(session)
        return Advance(session.id, session.number, expiry, _row(sent, turn, request_id))

    def _commit(
        self, session: Session, turn: Turn, request_id: str | None, began: float
    ) -> StepResult:
        result = session.episode.commit(turn)
        session.request_ids.append(request_id)
        self.sessions.touch(session)
        self.metrics.count_step(result.observation.family, time.perf_counter() - began)
        return result

    async def _answer_again(
        self, session: Session, action: RawAction, request_id: str | None
    ) -> StepResult:
        episode, position = session.episode, session.request_ids.index(request_id) + 1
        if (
            await self.executor.by_size(size_of(action), episode.setup.read, action)
            != episode.history.actions[position - 1]
        ):
            raise OutOfOrderError(
                f"The request_id {quote(request_id)} was used for another action, in step "
                f"{position}. Give each step its own."
            )
        if position < len(session.request_ids):
            record = await self.sync.read(session.number)
            episode = await self.sync.rebuild(record, position, episode)
        return episode.result


def _row(sent: str, turn: Turn, request_id: str | None) -> StepRow:
    return step_row(turn.result, sent, request_id, turn.history.verdict)
