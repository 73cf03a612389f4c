"""Everything that reaches outside Plait for the agent: the guard, the web, saved connections and MCP servers."""
