"""Reads one file from standard input, and writes a `Reading`. Parsers of untrusted bytes run only here."""

import os
import resource
import sys
from contextlib import suppress
from typing import cast

import msgspec

from plait.documents import formats, images, markdown
from plait.documents.formats import Format, Reading, Unreadable


def _confine() -> None:
    # The server's own clock stops it sooner, unless the server has died.
    resource.setrlimit(resource.RLIMIT_CPU, (formats.SECONDS, formats.SECONDS))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError):  # macOS has no such limit
        resource.setrlimit(resource.RLIMIT_DATA, (formats.MEMORY_BYTES, formats.MEMORY_BYTES))
    os.nice(5)

    def refuse_reaching_out(event: str, _: object) -> None:
        if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo"):
            raise PermissionError("Reading a document uses no network.")

    sys.addaudithook(refuse_reaching_out)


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
    _confine()
    output, sys.stdout = sys.stdout.buffer, sys.stderr
    output.write(msgspec.msgpack.encode(_read(sys.stdin.buffer.read(), cast(Format, sys.argv[1]))))
    output.flush()
