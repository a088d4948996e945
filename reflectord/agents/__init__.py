"""Handing lessons back to the agents: hooks, MCP and `connect`."""
