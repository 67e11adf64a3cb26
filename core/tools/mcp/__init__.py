"""Tools that live on MCP servers."""
