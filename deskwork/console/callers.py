"""Who is at the console, what they sent, and which episodes they may see."""

import asyncio
import hashlib
import secrets
from dataclasses import dataclass
from typing import Self

from fastapi import Request
from pydantic import BaseModel

from deskwork.console.forms import Entries, Sent, read_entries
from deskwork.core.errors import InvalidRequestError, NotFoundError
from deskwork.core.names import quote
from deskwork.server import Desk
from deskwork.server.callers import is_direct_loopback
from deskwork.store import EpisodeFilter, EpisodeRecord

_SHORTEST_TOKEN = 32
_MOST_DIGITS = 15


class Call(BaseModel):
    """What the page sends."""

    action: str
    token: str = ""
    key: str = ""
    given: dict[str, str] = {}
    entries: Sent = []


@dataclass(frozen=True)
class Caller:
    visitor: str
    """A digest of the token that the browser made, so that the journal holds no token."""
    is_admin: bool
    has_wrong_key: bool
    given: dict[str, str]
    """What the page keeps for the tab, with the data of the button that was pressed."""
    entries: Entries
    """The form that was submitted."""

    @classmethod
    def of(cls, desk: Desk, request: Request, call: Call) -> Self:
        # Callers with no real token must not share one identity.
        token = call.token if len(call.token) >= _SHORTEST_TOKEN else secrets.token_hex()
        expected = desk.settings.admin_key
        has_key = expected is not None and secrets.compare_digest(
            _digest(call.key), _digest(expected.get_secret_value())
        )
        return cls(
            _digest(token),
            has_key or is_direct_loopback(request),
            bool(call.key) and not has_key,
            call.given,
            read_entries(call.entries),
        )

    def text(self, name: str) -> str:
        return self.given.get(name, "").strip()

    def entry(self, name: str) -> str:
        return self.entries.get(name, [""])[0]

    def whole(self, name: str) -> int:
        """Zero, if none was given."""
        text = self.text(name) or "0"
        if not text.isdecimal() or len(text) > _MOST_DIGITS:
            raise InvalidRequestError(f"The {name} should be a whole number, not {quote(text)}.")
        return int(text)

    def narrowed(self, wanted: EpisodeFilter) -> EpisodeFilter:
        return wanted if self.is_admin else wanted.model_copy(update={"visitor": self.visitor})

    async def read(self, desk: Desk, number: int) -> EpisodeRecord:
        """Another visitor's episode is refused in the same words as one that does not exist."""
        try:
            record = await asyncio.to_thread(desk.journal.read, number)
        except NotFoundError:
            record = None
        if record is None or not (self.is_admin or record.visitor == self.visitor):
            raise NotFoundError(f"There is no episode {number} that you can see.")
        return record


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
