"""Making tools from what an MCP server lists or an OpenAPI document describes."""
