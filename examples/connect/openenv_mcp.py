"""Play an episode with OpenEnv's MCP client: `python openenv_mcp.py [SERVER_URL]`."""

import asyncio
import sys

from openenv.core.mcp_client import MCPToolClient


async def main(url: str = "http://localhost:8000") -> None:
    async with MCPToolClient(url) as env:
        await env.reset(task_id=0)
        print("tools:", *(tool.name for tool in await env.list_tools()))

        outcome = await env.call_tool(
            "place_order", supplier_name="SupplierA", product="bottled_water", quantity=200
        )
        print(f"reward={outcome['reward']} done={outcome['done']}")


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
