"""Chats: their documents, commands and routes."""
