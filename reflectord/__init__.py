"""reflectord. The commands, their JSON, the files and the MCP tools are public; these modules are internal."""
