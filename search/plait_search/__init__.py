"""Indexing and queries. It knows nothing of chats or rights."""
