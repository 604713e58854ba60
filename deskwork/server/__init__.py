"""Episodes over HTTP and WebSocket."""

from deskwork.server.api import create_api
from deskwork.server.desk import Desk
from deskwork.server.run import run_server, uvicorn_config

__all__ = ["Desk", "create_api", "run_server", "uvicorn_config"]
