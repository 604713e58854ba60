"""The table of live sessions: who holds a slot, and for how long."""

import asyncio
import secrets
import time
from collections import Counter, OrderedDict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from deskwork.core import Episode
from deskwork.core.errors import ServerFullError, UnknownSessionError
from deskwork.packs import Pack

NO_SESSION = "There is no session for this call. POST /reset first, and send its session_id."


@dataclass(slots=True, eq=False)
class Session:
    episode: Episode
    number: int = 0
    """The episode's number in the journal."""
    id: str = field(default_factory=lambda: secrets.token_urlsafe(24))
    address: str | None = None
    """Where it was opened over HTTP, until somebody names it."""
    connected: bool = False
    """Whether a socket holds it. Then it never idles out."""
    sockets: int = 0
    """A client that reconnects may be here before its old socket is known to be dead."""
    request_ids: list[str | None] = field(default_factory=list)
    """Of the episode's steps, in order."""
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    """Held by whichever call is changing the session."""

    @property
    def place(self) -> tuple[int, int]:
        """The episode's number, and how many steps it has taken."""
        return self.number, len(self.episode.history.actions)

    @property
    def data_is_current(self) -> bool:
        data = self.episode.setup.data
        return not isinstance(data, Pack) or data.is_current()

    def begin(self, episode: Episode, number: int, request_ids: list[str | None]) -> None:
        self.episode, self.number, self.request_ids = episode, number, request_ids

    def has_seen(self, request_id: str | None) -> bool:
        return request_id is not None and request_id in self.request_ids


class Sessions:
    """The sessions that this process holds. No call on one of them takes longer as they grow."""

    def __init__(
        self, capacity: int, idle_seconds: float, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._capacity = capacity
        self._idle_seconds = idle_seconds
        self._clock = clock
        self._by_id: dict[str, Session] = {}
        self._last_used: OrderedDict[Session, float] = OrderedDict()
        self._finished: OrderedDict[Session, None] = OrderedDict()

    def __len__(self) -> int:
        self._expire()
        return len(self._by_id)

    def __contains__(self, session: Session) -> bool:
        return self._by_id.get(session.id) is session

    def __iter__(self) -> Iterator[Session]:
        return iter(self._by_id.values())

    def by_family(self) -> Counter[str]:
        return Counter(session.episode.setup.family.name for session in self)

    def make_room(self) -> None:
        """Free a slot for one more, at a finished episode's cost if need be."""
        if len(self) < self._capacity:
            return
        if not self._finished:
            raise ServerFullError(
                f"All {self._capacity} sessions are in use. Try again, or raise --max-sessions."
            )
        self.remove(next(iter(self._finished)))

    def add(self, session: Session) -> None:
        if session not in self:
            if other_copy := self._by_id.get(session.id):
                self.remove(other_copy)
            self._by_id[session.id] = session
        self.touch(session)

    def attach(self, session: Session) -> None:
        """Note that a socket holds the session."""
        session.sockets, session.connected = session.sockets + 1, True
        self._last_used.pop(session, None)

    def detach(self, session: Session) -> None:
        """The last socket to go frees the slot. The journal keeps the session for its return."""
        session.sockets -= 1
        if not session.sockets:
            session.connected = False
            self.remove(session)

    def touch(self, session: Session) -> None:
        """Note that the session was used, and whether its episode has ended."""
        if session not in self:
            return
        if not session.connected:
            self._last_used[session] = self._clock()
            self._last_used.move_to_end(session)
        if session.episode.done:
            self._finished[session] = None
        else:
            self._finished.pop(session, None)

    def get(self, session_id: str) -> Session | None:
        self._expire()
        return self._by_id.get(session_id)

    def unknown(self) -> UnknownSessionError:
        return UnknownSessionError(
            f"No such session. The session was ended, or sat idle for {self._idle_seconds:g} "
            "seconds. Reset with no session id to open another."
        )

    def remove(self, session: Session) -> None:
        if session in self:
            del self._by_id[session.id]
        self._last_used.pop(session, None)
        self._finished.pop(session, None)

    def _expire(self) -> None:
        oldest_allowed = self._clock() - self._idle_seconds
        while self._last_used:
            session, used = next(iter(self._last_used.items()))
            if used > oldest_allowed:
                return
            self.remove(session)
