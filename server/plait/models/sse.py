"""From the bytes of a server-sent event stream to typed payloads and well-formed text."""

import json
import re
from typing import TypeVar

import msgspec

from plait.models.conversation import ModelError

T = TypeVar("T")

MAX_EVENT_BYTES = 16 * 1024 * 1024
_SURROGATE = re.compile("[\ud800-\udfff]")


class EventSplitter:
    """Gives the data of each event. Event names are skipped: both dialects repeat them in the data."""

    def __init__(self) -> None:
        self._line = bytearray()
        self._data = bytearray()
        self._after_cr = False

    def feed(self, chunk: bytes) -> list[bytes]:
        # Nearly every read holds whole events of one line each.
        if not (self._line or self._data or self._after_cr) and chunk.endswith(b"\n\n"):
            whole = chunk[:-2].removeprefix(b"data: ").split(b"\n\ndata: ")
            if chunk.startswith(b"data: ") and chunk.count(b"\n") == 2 * len(whole) and b"\r" not in chunk:
                return list(filter(None, map(bytes.strip, whole)))
        if self._after_cr:
            chunk = chunk.removeprefix(b"\n")
        self._after_cr = chunk.endswith(b"\r")
        events = []
        for line in chunk.splitlines(keepends=True):
            if line[-1] not in b"\r\n":
                self._line += line
                break
            if self._line:
                line = bytes(self._line) + line
                self._line.clear()
            field, _, value = line.partition(b":")
            # llama.cpp reports a failure in a field of its own.
            if field == b"error":
                self._data += b'{"error":%b}' % value
            elif field == b"data":
                self._data += value
            elif line[0] in b"\r\n":
                if data := self._data.strip():
                    events.append(bytes(data))
                self._data.clear()
        if len(self._line) + len(self._data) > MAX_EVENT_BYTES:
            raise ModelError("rejected", "The model's server sent an event over 16 MB. Check its address.")
        return events

    def end(self) -> list[bytes]:
        """The last event, if the server closed without the blank line after it."""
        return self.feed(b"\n\n")


def decode(decoder: msgspec.json.Decoder[T], data: bytes) -> T:
    try:
        return decoder.decode(data)
    except (ValueError, RecursionError):
        pass
    # msgspec refuses half of a surrogate pair, which is what a server that cuts UTF-16 text sends.
    try:
        payload: T = msgspec.convert(json.loads(data.decode(errors="replace")), decoder.type)
    except (ValueError, RecursionError):
        raise ModelError("dropped", "The model's answer broke off in unreadable data. Try again.") from None
    return payload


def well_formed(text: str) -> str:
    """Joins surrogate pairs and replaces halves that have no partner."""
    if text.isascii() or _SURROGATE.search(text) is None:
        return text
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


class SurrogateJoiner:
    """Holds back the first half of a pair until the next piece of text brings the second."""

    def __init__(self) -> None:
        self._half = ""

    def feed(self, text: str) -> str:
        text, self._half = self._half + text, ""
        if "\ud800" <= text[-1:] <= "\udbff":
            text, self._half = text[:-1], text[-1]
        return well_formed(text)
