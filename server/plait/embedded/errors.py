class SetupError(Exception):
    """A program that Plait runs cannot start. The message gives the cause and what to do."""
