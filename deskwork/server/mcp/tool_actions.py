"""OpenEnv's `ListToolsAction` and `CallToolAction`, which arrive on a socket as steps."""

from typing import Any

from deskwork.server.mcp.exchange import Exchange, tool_result
from deskwork.server.mcp.rpc import Json


def is_tool_action(action: Any) -> bool:
    if not isinstance(action, dict) or "action_type" in action:
        return False
    kind = action.get("type")
    return kind == "list_tools" or (
        kind == "call_tool" and isinstance(action.get("tool_name"), str)
    )


async def take_tool_action(exchange: Exchange, action: Json, request_id: str | None) -> Json:
    """The result, in the shape that OpenEnv's MCP client reads. Listing costs no step."""
    if action["type"] == "list_tools":
        tools = [
            {"name": t["name"], "description": t["description"], "input_schema": t["inputSchema"]}
            for t in await exchange.task_tools()
        ]
        return {"observation": {"tools": tools}, "reward": None, "done": False}
    name = action["tool_name"]
    body = await exchange.step({"tool": name, "args": action.get("arguments")}, request_id)
    # OpenEnv's client raises on `error`, which it keeps for failures. A mistake is in the result.
    called = {"tool_name": name, "result": {**tool_result(body), "data": body}, "error": None}
    return {**body, "observation": called}
