"""Our MCP server, which makes a tool of each kind's offers. `core.tools.mcp` is the client."""
