"""The Model Context Protocol, and OpenEnv's dialect of it.

Messages are plain dicts. The `mcp` package loads its whole client and server with any import, and
its server keeps sessions in one process, where ours must be open to every worker.
"""

from deskwork.server.mcp.exchange import Exchange
from deskwork.server.mcp.routes import mcp, router
from deskwork.server.mcp.rpc import answer
from deskwork.server.mcp.tool_actions import is_tool_action, take_tool_action

__all__ = ["Exchange", "answer", "is_tool_action", "mcp", "router", "take_tool_action"]
