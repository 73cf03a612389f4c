"""Reads one file from standard input, and writes a `Reading`. Parsers of untrusted bytes run only here."""

import sys
from typing import cast

import msgspec

from plait.documents import confinement, formats, images, markdown
from plait.documents.formats import Format, Reading, Unreadable


def _read(data: bytes, format: Format) -> Reading:
    try:
        return images.read(data) if format == "image" else Reading(markdown.read(data, format))
    except Unreadable as error:
        return Reading(problem=str(error))
    except MemoryError:
        return Reading(problem=f"Reading it takes over {formats.MEMORY_BYTES // 2**30} GB of memory.")
    except Exception:
        name = format if format == "image" else f"{format.upper()} file"
        return Reading(problem=f"It is damaged, or is not a real {name}. Save or export it again.")


if __name__ == "__main__":
    confinement.serve(lambda data: msgspec.msgpack.encode(_read(data, cast(Format, sys.argv[1]))))
