"""What the server asks of the child that exports."""

from typing import Literal

from msgspec import Struct

Format = Literal["docx", "html", "pdf"]


class Image(Struct, frozen=True):
    names: tuple[str, str]
    is_svg: bool
    data: bytes


class Export(Struct):
    format: Format
    path: str
    text: str
    images: list[Image]
    folder: str
    """Scratch space. The server removes it, because a child that is killed cannot."""
    fonts: dict[str, str] = {}
    """The folders of the font packages that are installed."""


class Exported(Struct):
    document: bytes = b""
    lacking: list[str] = []
    """In place of a PDF, the font packages that it needs first."""
