"""The Model Context Protocol, both ways: other servers' tools for our agents, and our agents as tools."""
