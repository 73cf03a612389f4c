"""Reasoning that arrives inside the text, from a server that runs a model without a reasoning parser."""

from typing import Literal

from plait.models.conversation import Event, TextDelta, ThinkingDelta

_OPEN, _CLOSE = "<think>", "</think>"
_MAX_LEADING_SPACE = 16


class ThinkTags:
    """Only a tag that opens the answer counts. Anywhere else the model is writing about the tag."""

    def __init__(self) -> None:
        self._state: Literal["start", "thinking", "closed", "text"] = "start"
        self._held = ""

    def feed(self, text: str) -> list[Event]:
        if self._state == "text":
            return [TextDelta(text)] if text else []
        text, self._held = self._held + text, ""
        events: list[Event] = []
        if self._state == "start":
            opening = text.lstrip()
            if opening.startswith(_OPEN):
                self._state, text = "thinking", opening.removeprefix(_OPEN)
            elif _OPEN.startswith(opening) and len(text) - len(opening) <= _MAX_LEADING_SPACE:
                self._held = text
                return events
            else:
                self._state = "text"
        if self._state == "thinking":
            thought, closed, text = text.partition(_CLOSE)
            if closed:
                self._state = "closed"
            elif (cut := thought.rfind("<")) >= 0 and _CLOSE.startswith(thought[cut:]):
                thought, self._held = thought[:cut], thought[cut:]
            if thought:
                events.append(ThinkingDelta(thought))
        if self._state == "closed" and (text := text.lstrip()):
            self._state = "text"
        if text:
            events.append(TextDelta(text))
        return events

    def end(self) -> list[Event]:
        if not self._held:
            return []
        return [ThinkingDelta(self._held) if self._state == "thinking" else TextDelta(self._held)]
