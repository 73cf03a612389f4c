"""More than one agent: custom agents, subagents, groups, background tasks and goals."""
