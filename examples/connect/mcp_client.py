"""Play an episode with the official MCP client: `python mcp_client.py [SERVER_URL]`."""

import asyncio
import sys

from mcp import ClientSession
from mcp.client.streamable_http import streamable_http_client


async def main(url: str = "http://localhost:8000") -> None:
    async with (
        streamable_http_client(f"{url}/mcp") as (read, write, *_),
        ClientSession(read, write) as session,
    ):
        await session.initialize()
        await session.call_tool("reset", {"task_id": 0})
        print("tools:", *(tool.name for tool in (await session.list_tools()).tools))

        order = {"supplier_name": "SupplierA", "product": "bottled_water", "quantity": 200}
        result = await session.call_tool("place_order", order)
        # Versions 1 and 2 of `mcp` spell this attribute differently, but dump it alike.
        outcome = result.model_dump(by_alias=True)["structuredContent"]
        print(f"reward={outcome['reward']} done={outcome['done']}")


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
