"""Which session an HTTP call means."""

from ipaddress import ip_address
from typing import Any

from fastapi import Request

from deskwork.core.errors import InvalidRequestError
from deskwork.core.names import quote
from deskwork.server.http import desk_of
from deskwork.server.origins import is_direct_loopback
from deskwork.server.sessions import Session

__all__ = ["COOKIE", "caller_address", "find_session", "is_direct_loopback", "named_session"]

COOKIE = "deskwork_session"
_FORWARDING_HEADERS = ("x-forwarded-for", "forwarded", "x-real-ip")


def named_session(request: Request, body: dict[str, Any]) -> Session | None:
    """The session named in the body, the query or the header, in that order."""
    given = (
        body.get("session_id"),
        request.query_params.get("session_id"),
        request.headers.get("x-session-id"),
    )
    session_id = next((name for name in given if name is not None), None)
    if session_id is None:
        return None
    if not isinstance(session_id, str):
        raise InvalidRequestError(f"session_id should be a string, not {quote(session_id)}.")
    return desk_of(request).sessions.named(session_id)


def find_session(request: Request, body: dict[str, Any]) -> Session:
    """The named session, or else the cookie's, or else the address's newest."""
    sessions = desk_of(request).sessions
    if session := named_session(request, body):
        return session
    if cookie := request.cookies.get(COOKIE):
        return sessions.named(cookie)
    return sessions.newest_from(caller_address(request))


def caller_address(request: Request) -> str | None:
    """A key for the caller. A forwarded one never equals a direct one, so cannot pass as local."""
    if not desk_of(request).settings.address_sessions:
        return None
    for header in _FORWARDING_HEADERS:
        if lines := request.headers.getlist(header):
            hops = [hop.strip() for hop in ",".join(lines).split(",")]
            # A caller can forge the left of the list. On the right are the proxies' own hops.
            public = next(filter(_is_public, reversed(hops)), None)
            return f"forwarded {public or ','.join(hops)}"
    return f"direct {request.client.host if request.client else ''}"


def _is_public(hop: str) -> bool:
    try:
        return ip_address(hop).is_global
    except ValueError:
        return False
