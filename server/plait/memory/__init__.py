"""What the agent knows in every chat: personal memory, project memory and the project's brief."""
