"""Pairing, push and background sync. It knows nothing of chats."""
