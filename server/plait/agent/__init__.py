"""The agent worker: turns, model steps and tools."""
