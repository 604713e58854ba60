"""Who is at the console, and which episodes they may see."""

import asyncio
import hashlib
import secrets
from dataclasses import dataclass
from typing import Any, Self

from fastapi import Request

from deskwork.core.errors import NotFoundError, UnauthorizedError
from deskwork.server import Desk
from deskwork.server.callers import is_direct_loopback
from deskwork.store import EpisodeFilter, EpisodeRecord

_SHORTEST_TOKEN = 32


@dataclass(frozen=True)
class Caller:
    visitor: str
    """A digest of the token that the browser made, so that the journal holds no token."""
    is_admin: bool
    clicked: dict[str, Any]
    """The data of the row's button that was pressed, if one was."""

    @classmethod
    def of(cls, desk: Desk, request: Request, token: str, key: str, clicked: Any) -> Self:
        # Callers with no real token must not share one identity.
        token = token if len(token) >= _SHORTEST_TOKEN else secrets.token_hex()
        expected = desk.settings.admin_key
        has_key = expected is not None and secrets.compare_digest(
            _digest(key), _digest(expected.get_secret_value())
        )
        if key and not has_key:
            raise UnauthorizedError("That is not this server's admin key. Correct it, or clear it.")
        return cls(
            _digest(token),
            has_key or is_direct_loopback(request),
            clicked if isinstance(clicked, dict) else {},
        )

    def narrowed(self, wanted: EpisodeFilter) -> EpisodeFilter:
        return wanted if self.is_admin else wanted.model_copy(update={"visitor": self.visitor})

    async def read(self, desk: Desk, number: int) -> EpisodeRecord:
        """Another visitor's episode is refused in the same words as one that does not exist."""
        try:
            record = (
                await asyncio.to_thread(desk.journal.read, number) if 0 < number < 2**63 else None
            )
        except NotFoundError:
            record = None
        if record is None or not (self.is_admin or record.visitor == self.visitor):
            raise NotFoundError(f"There is no episode {number} that you can see.")
        return record


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
