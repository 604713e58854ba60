"""How uvicorn must be set for the limits and the session rules to hold."""

import uvicorn
from fastapi import FastAPI

from deskwork.settings import Settings

_PING_SECONDS = 20.0


def uvicorn_config(app: FastAPI, settings: Settings) -> uvicorn.Config:
    return uvicorn.Config(
        app,
        host=settings.host,
        port=settings.port,
        # Session ids travel in query strings, and must not end up in a log.
        access_log=False,
        # A socket is given up only when it has missed its pings for the whole idle limit.
        ws_ping_interval=min(_PING_SECONDS, settings.idle_seconds / 4),
        ws_ping_timeout=settings.idle_seconds,
        # Uvicorn's own limit closes the socket. Below it, we refuse with a message instead.
        ws_max_size=4 * settings.max_message_bytes,
        # Compression doubles the memory that a session takes.
        ws_per_message_deflate=False,
    )
