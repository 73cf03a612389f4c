"""Prepares a document's images: upright, no larger than print needs, and in a form that every format takes."""

import io
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageOps

MAX_SIDE = 2400
_PIXELS_PER_INCH = 96


class Picture(NamedTuple):
    file: Path
    """A PNG or a JPEG."""
    width: float
    height: float
    """In points."""

    def fitted(self, width: float, height: float) -> tuple[float, float]:
        scale = min(1, width / self.width, height / self.height)
        return self.width * scale, self.height * scale


def prepare(data: bytes, is_svg: bool, file: Path) -> Picture | None:
    """None if it is not an image. Writing it anew also leaves out where a photo was taken."""
    try:
        data, density = (_rasterised(data, file.parent), 3) if is_svg else (data, 1)
        with Image.open(
            io.BytesIO(data), formats=["PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF", "AVIF"]
        ) as original:
            is_photo, image = original.format in ("JPEG", "MPO"), ImageOps.exif_transpose(original)
            width, height = (side / density * 72 / _PIXELS_PER_INCH for side in image.size)
            image = image.convert("RGB" if is_photo else "RGBA")
            image.thumbnail((MAX_SIDE, MAX_SIDE))
            file = file.with_suffix(".jpeg" if is_photo else ".png")
            image.save(file, quality=88)
    except (OSError, ValueError, RuntimeError, SyntaxError, Image.DecompressionBombError):
        return None
    return Picture(file, width, height)


def _rasterised(svg: bytes, folder: Path) -> bytes:
    """Typst reads nothing outside its root, so a drawing cannot pull in the host's files."""
    import typst

    root = folder / "drawing"
    root.mkdir(exist_ok=True)
    (root / "drawing.svg").write_bytes(svg)
    (root / "main.typ").write_text(_DRAWING, encoding="utf-8")
    png = typst.compile(root / "main.typ", root=root, format="png", ppi=3 * _PIXELS_PER_INCH)
    assert isinstance(png, bytes)
    return png


_DRAWING = """
#set page(width: auto, height: auto, margin: 0pt, fill: none)
#context {
  let size = measure(image("drawing.svg"))
  image("drawing.svg", width: size.width * calc.min(1, 600pt / size.width, 600pt / size.height))
}
"""
