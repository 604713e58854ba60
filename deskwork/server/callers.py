"""Which session an HTTP call means."""

from hashlib import blake2b
from ipaddress import ip_address
from typing import Any

from fastapi import Request, Response

from deskwork.core.errors import InvalidRequestError
from deskwork.core.names import quote
from deskwork.server.http import desk_of
from deskwork.server.origins import is_direct_loopback
from deskwork.server.sessions import Session

__all__ = ["COOKIE", "caller_address", "find_session", "is_direct_loopback", "named_session"]

COOKIE = "deskwork_session"
_FORWARDING_HEADERS = ("x-forwarded-for", "forwarded", "x-real-ip")
_MOST_HOPS = 32


async def named_session(request: Request, body: dict[str, Any]) -> Session | None:
    """The session named in the body, the query or the header, in that order."""
    session_id = given_id(request, body)
    return None if session_id is None else await desk_of(request).find(session_id)


async def find_session(request: Request, body: dict[str, Any], fresh: bool = True) -> Session:
    """The named session, or else the cookie's, or else the address's newest."""
    sync, session_id = desk_of(request).sync, given_id(request, body)
    if session_id is None:
        session_id = request.cookies.get(COOKIE) or None
    if session_id is None:
        return await sync.newest_from(caller_address(request), fresh=fresh)
    return await sync.find(session_id, named=True, fresh=fresh)


def set_cookie(response: Response, session: Session) -> None:
    response.set_cookie(COOKIE, session.id, httponly=True, samesite="lax")


def caller_address(request: Request) -> str | None:
    """A key for the caller: a digest, since the journal keeps it.

    Behind a proxy it is of the last public address in `X-Forwarded-For`, and never matches a
    direct caller's.
    """
    if not desk_of(request).settings.address_sessions:
        return None
    return blake2b(_address(request).encode(), digest_size=16).hexdigest()


def given_id(request: Request, body: dict[str, Any]) -> str | None:
    given = (
        body.get("session_id"),
        request.query_params.get("session_id"),
        request.headers.get("x-session-id"),
    )
    session_id = next((name for name in given if name is not None), None)
    if not isinstance(session_id, str | None):
        raise InvalidRequestError(f"session_id should be a string, not {quote(session_id)}.")
    return session_id


def _address(request: Request) -> str:
    """A forwarded one never equals a direct one, so cannot pass as local."""
    for header in _FORWARDING_HEADERS:
        if lines := request.headers.getlist(header):
            hops = [hop.strip() for hop in ",".join(lines).split(",")[-_MOST_HOPS:]]
            # A caller can forge the left of the list. On the right are the proxies' own hops.
            public = next(filter(_is_public, reversed(hops)), None)
            return f"forwarded {public or ','.join(hops)}"
    return f"direct {request.client.host if request.client else ''}"


def _is_public(hop: str) -> bool:
    try:
        return ip_address(hop).is_global
    except ValueError:
        return False
