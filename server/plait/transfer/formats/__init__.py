"""Reads the exports of other products. Each format gives a `Conversation`, and knows nothing of storage."""
