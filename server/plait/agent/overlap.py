"""Drops what a model repeats when it is asked to go on from text that it has already written."""

_SURE_LENGTH = 12


class Overlap:
    """Holds new text back for as long as it could be a repeat of the end of the old, or of all of it."""

    def __init__(self, old: str) -> None:
        self._old = old
        self._held: list[str] = []
        self._match = (0, 0)
        self._settled = not old

    def feed(self, text: str) -> str:
        if self._settled:
            return text
        self._held.append(text)
        start, end = self._match
        if start == end:
            # White space may come before the repeat.
            text = text.lstrip()
        if self._old.startswith(text, end):
            self._match = (start, end + len(text))
        elif (found := self._old.find(held := "".join(self._held).lstrip(), start)) >= 0:
            self._match = (found, found + len(held))
        else:
            return self.end()
        return ""

    def end(self) -> str:
        old, new = self._old, "".join(self._held)
        self._held, self._settled = [], True
        bare = new.lstrip()
        for start in range(max(0, len(old) - len(new)), len(old)):
            if new.startswith(old[start]) and new.startswith(old[start:]) and self._is_repeat(start):
                return new[len(old) - start :]
            is_sure = len(old) - start >= _SURE_LENGTH
            if is_sure and bare.startswith(old[start]) and bare.startswith(old[start:]):
                return bare[len(old) - start :]
        # A model may start again from the top and end before it gets as far.
        return "" if len(bare) >= _SURE_LENGTH and old.startswith(bare) else new

    def _is_repeat(self, start: int) -> bool:
        """A few matching characters may be chance: `}` follows `}`, and `l` follows `hel`."""
        repeat = self._old[start:]
        if start == 0 or len(repeat) >= _SURE_LENGTH:
            return True
        whole_words = self._old[start - 1].isspace() or repeat[0].isspace()
        return whole_words and sum(map(str.isalnum, repeat)) >= 2
