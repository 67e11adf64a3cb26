"""Our MCP server, which offers agents, teams and workflows as tools. `core.tools.mcp` is the client."""
