"""Any OpenEnv server as an environment: over `/ws`, or the HTTP that `/openapi.json` describes."""

from deskwork.rollouts.any_server.env import AnyEnv, Counting, ServerResult
from deskwork.rollouts.any_server.links import Address, ServerError
from deskwork.rollouts.any_server.server import AnyServer, ListedTask, discover

__all__ = [
    "Address",
    "AnyEnv",
    "AnyServer",
    "Counting",
    "ListedTask",
    "ServerError",
    "ServerResult",
    "discover",
]
