"""Makes an image one that every provider takes: upright, PNG or JPEG, and small."""

from io import BytesIO

from PIL import Image, ImageOps

from plait.documents.formats import Reading, Unreadable

MAX_PIXELS = 100_000_000
# Providers scale a longer edge down themselves. Twenty images of this size stay within a 32 MB request.
MAX_EDGE = 1568
MAX_BYTES = 750_000

_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF", "AVIF")


def read(data: bytes) -> Reading:
    Image.MAX_IMAGE_PIXELS = None
    source = Image.open(BytesIO(data), formats=_FORMATS)
    if source.width * source.height > MAX_PIXELS:
        raise Unreadable(f"It expands to over {MAX_PIXELS // 10**6} megapixels. Scale it down.")
    source.draft("RGB", (MAX_EDGE, MAX_EDGE))
    upright = ImageOps.exif_transpose(source)
    if upright.mode.startswith("I;16"):
        upright = upright.point(lambda level: level / 256)
    upright = upright.convert("RGBA")
    upright.thumbnail((MAX_EDGE, MAX_EDGE))
    image = Image.new("RGB", upright.size, "white")
    image.paste(upright, mask=upright)
    # Lossless where it fits, which keeps a screenshot's text sharp.
    if source.format != "JPEG" and len(encoded := _encoded(image, "PNG")) <= MAX_BYTES:
        return Reading(image=encoded, media_type="image/png")
    while len(encoded := _encoded(image, "JPEG")) > MAX_BYTES:
        image.thumbnail((max(image.size) * 3 // 4,) * 2)
    return Reading(image=encoded, media_type="image/jpeg")


def _encoded(image: Image.Image, format: str) -> bytes:
    image.save(buffer := BytesIO(), format, quality=85)
    return buffer.getvalue()
