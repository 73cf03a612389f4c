"""What the agent can do, and the one wrapper that every call goes through."""
