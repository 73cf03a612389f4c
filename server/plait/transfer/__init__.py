"""Bringing chats and projects in, taking them out, and moving a chat between projects."""
