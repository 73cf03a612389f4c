"""People, sign-in and tokens."""
