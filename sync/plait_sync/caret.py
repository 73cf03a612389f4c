"""Where a client is typing. Up to its text, the update for its next keystroke is known byte for byte."""

from plait_sync.updates import CLOCK_BITS, CLOCK_MASK, MAX_CLOCK, Struct, continuation, utf16_length, varint

KEY_BYTES = 7
"""No head is shorter, and these bytes hold the client's id or most of it."""


class Caret:
    __slots__ = ("_clock", "_format", "_head", "first", "key", "right")

    def __init__(self, after: Struct) -> None:
        first, length, _, self.right, _ = after
        self.first, self._clock = first, first & CLOCK_MASK
        self._format = continuation(first >> CLOCK_BITS, self.right)
        self.advance(length)

    def advance(self, length: int) -> None:
        self.first += length
        self._clock = clock = self._clock + length
        self._head = head = self._format % (varint(clock), varint(clock - 1))
        self.key = head[:KEY_BYTES]

    def typed(self, update: bytes) -> int:
        """The length of the text, if the update only goes on typing here, with no surrogate pair. Otherwise 0."""
        head = self._head
        encoded = update[len(head) + 1 : -1]
        # Its length takes one byte, and an empty delete set follows it.
        if not 0 < len(encoded) < 0x80 or update != b"%b%c%b\0" % (head, len(encoded), encoded):
            return 0
        try:
            text = encoded.decode()
        except UnicodeDecodeError:
            return 0
        length = len(text)
        return length if utf16_length(text) == length <= MAX_CLOCK - self._clock else 0
