"""A real MCP server: `python shop_server.py [PORT]` serves streamable HTTP, or else stdio."""

import os
import sys

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

server = MCPServer("shop", log_level="ERROR")
READS = ToolAnnotations(read_only_hint=True)


@server.tool(annotations=READS)
def stock(item: str) -> dict:
    """How many of an item are left."""
    if item == "unicorn":
        raise ToolError("We do not sell unicorns.")
    return {"item": item, "left": len(item)}


@server.tool(name="shop.motto", annotations=READS)
def motto(times: int = 1) -> str:
    """What the shop says of itself."""
    return os.environ.get("MOTTO", "Open all hours.") * times


@server.tool(annotations=READS)
def whoami(context: Context) -> str:
    """The caller's Authorization header."""
    return context.request_context.request.headers.get("authorization", "nobody")


@server.tool()
def collapse() -> str:
    """Die in the middle of the call."""
    os._exit(1)


if __name__ == "__main__":
    server.run("streamable-http", port=int(sys.argv[1])) if sys.argv[1:] else server.run()
