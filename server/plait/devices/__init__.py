"""Phones and other devices: pairing, notifications, and what the native shell needs of the server."""
