"""Where a call comes from: which host it asked for, and which page sent it."""

import socket
from collections.abc import Collection
from fnmatch import fnmatchcase
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.requests import HTTPConnection

_PROXY_HEADERS = ("x-forwarded-", "forwarded", "x-real-ip", "via")
_MACHINE = socket.gethostname().lower()


def is_direct_loopback(request: HTTPConnection) -> bool:
    """Whether the caller is on this machine: through no proxy, and from no outside page."""
    headers = request.headers
    pages = [headers[name] for name in ("origin", "referer") if name in headers]
    return (
        request.client is not None
        and _is_loopback(request.client.host)
        and not _is_forwarded(request)
        and all(_is_loopback(_split(url)[0]) for url in (f"//{headers.get('host', '')}", *pages))
    )


def host_is_ours(request: HTTPConnection, allowed: Collection[str]) -> bool:
    """False where `Host` may be an outside page's own name, pointed at us by DNS rebinding."""
    name, port = _split(f"//{request.headers.get('host', 'localhost')}")
    if _is_address(name) or _is_loopback(name) or name == _MACHINE:
        return True
    if allowed:
        return any(fnmatchcase(name, pattern.lower()) for pattern in allowed)
    own_address, own_port = request.scope.get("server") or ("", None)
    # Such a page can forge a proxy's headers, but its `Host` must name the port that it reaches.
    through_proxy = _is_forwarded(request) and (port or 80) != own_port
    return through_proxy or not _is_loopback(own_address)


def page_is_ours(request: HTTPConnection, allowed: Collection[str]) -> bool:
    """False where a browser makes the call for another origin's page."""
    headers = request.headers
    site, origin = headers.get("sec-fetch-site"), headers.get("origin")
    if site in ("same-origin", "none") or origin in allowed:
        return True
    if site is not None:
        # A link or an iframe shows one of our pages, which the other origin cannot read or drive.
        return headers.get("sec-fetch-mode") == "navigate" and request.scope.get("method") == "GET"
    # Browsers leave Sec-Fetch-Site out on sockets and on plain HTTP.
    hosts = (headers.get("host", ""), headers.get("x-forwarded-host", "").split(",")[0])
    return origin is None or origin.lower().partition("://")[2] in {h.lower() for h in hosts if h}


def _is_forwarded(request: HTTPConnection) -> bool:
    return any(name.startswith(_PROXY_HEADERS) for name in request.headers)


def _split(url: str) -> tuple[str, int | None]:
    try:
        parts = urlsplit(url)
        return parts.hostname or "", parts.port
    except ValueError:
        return "", None


def _is_address(name: str) -> bool:
    try:
        ip_address(name)
    except ValueError:
        return False
    return True


def _is_loopback(name: str) -> bool:
    if _is_address(name):
        return ip_address(name.removeprefix("::ffff:") if "." in name else name).is_loopback
    return name == "localhost" or name.endswith(".localhost")
