"""Adapters that stream answers from model providers. They store nothing and know nothing of chats."""
