"""The table of live sessions: who holds a slot, and for how long."""

import secrets
import time
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass, field

from deskwork.core import Episode
from deskwork.core.errors import OutOfOrderError, ServerFullError, UnknownSessionError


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


class Sessions:
    """Every operation takes constant time, apart from dropping sessions that have expired."""

    def __init__(
        self, capacity: int, idle_seconds: float, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._capacity = capacity
        self._idle_seconds = idle_seconds
        self._clock = clock
        self._by_id: dict[str, Session] = {}
        self._last_used: OrderedDict[Session, float] = OrderedDict()
        self._finished: OrderedDict[Session, None] = OrderedDict()
        self._unnamed: dict[str, OrderedDict[Session, None]] = {}

    def __len__(self) -> int:
        self._expire()
        return len(self._by_id)

    def __contains__(self, session: Session) -> bool:
        return session.id in self._by_id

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
        self._by_id[session.id] = session
        if session.address is not None:
            self._unnamed.setdefault(session.address, OrderedDict())[session] = None
        self.touch(session)

    def touch(self, session: Session) -> None:
        """Note that the session was used, and whether its episode has ended."""
        if not session.connected:
            self._last_used[session] = self._clock()
            self._last_used.move_to_end(session)
        if session.episode.done:
            self._finished[session] = None
        else:
            self._finished.pop(session, None)

    def named(self, session_id: str) -> Session:
        self._expire()
        session = self._by_id.get(session_id)
        if session is None:
            raise UnknownSessionError(
                "No such session. It was ended, finished and made room, or sat idle for "
                f"{self._idle_seconds:g} seconds. Reset with no session id to open another."
            )
        self._forget_address(session)
        self.touch(session)
        return session

    def newest_from(self, address: str | None) -> Session:
        self._expire()
        if address not in self._unnamed:
            raise OutOfOrderError(
                "There is no session for this call. POST /reset first, and send its session_id."
            )
        session = next(reversed(self._unnamed[address]))
        self.touch(session)
        return session

    def remove(self, session: Session) -> None:
        self._by_id.pop(session.id, None)
        self._last_used.pop(session, None)
        self._finished.pop(session, None)
        self._forget_address(session)

    def _forget_address(self, session: Session) -> None:
        if session.address is not None:
            opened = self._unnamed[session.address]
            del opened[session]
            if not opened:
                del self._unnamed[session.address]
            session.address = None

    def _expire(self) -> None:
        oldest_allowed = self._clock() - self._idle_seconds
        while self._last_used:
            session, used = next(iter(self._last_used.items()))
            if used > oldest_allowed:
                return
            self.remove(session)
