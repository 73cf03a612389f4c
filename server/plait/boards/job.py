"""What the server asks of the child that draws a board's file."""

from msgspec import Struct

# A drawing serves every reader, so these stand for the key in its addresses.
PAGE_KEY = "{page}"
MEDIA_KEY = "{media}"


class Drawing(Struct):
    path: str
    text: str
    pages: dict[str, str]
    images: dict[str, str]
    """Addresses on the board, by the names that `references` gives files."""
