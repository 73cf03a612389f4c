"""Turns a chat's changing state into output that is only ever added to."""

from typing import Protocol
from uuid import UUID

from plait.chats.shape import FilePart, NoticePart, Part, TextPart, ToolPart
from plait.client import Said
from plait.terminal.plain import one_line

_OPEN = ("pending", "approval", "question")
_NOTE_CHARACTERS = 100


class Output(Protocol):
    def speaker(self, said: Said) -> None: ...
    def text(self, said: Said, text: str) -> None: ...
    def note(self, text: str) -> None: ...


def _brief(text: str) -> str:
    return one_line(text if len(text) <= _NOTE_CHARACTERS else f"{text[:_NOTE_CHARACTERS]}…")


class Narration:
    """It compares with what it has shown, and not with what has arrived, so a reconnection repeats nothing."""

    def __init__(self, output: Output) -> None:
        self._output = output
        self._shown: dict[tuple[UUID, int | str], str] = {}
        self._speaker: UUID | None = None
        self._writing: tuple[UUID, int] | None = None

    def show(self, said: Said) -> None:
        message = said.message
        for index, part in enumerate(said.parts):
            if isinstance(part, TextPart):
                self._text(said, index, part.text)
            elif note := _note(part):
                self._once(said, index, note)
        if message.cause:
            self._once(said, "end", message.cause.message)
        elif message.status in ("stopped", "interrupted"):
            self._once(said, "end", f"{message.status.capitalize()}.")
        if message.changes:
            self._once(said, "changes", "; ".join(one_line(f"{c.action} {c.name}") for c in message.changes))
        if message.replies and said.is_finished:
            self._once(said, "replies", f"Suggested: {' | '.join(map(one_line, message.replies))}")

    def _introduce(self, said: Said) -> None:
        if self._speaker != said.message.id:
            self._speaker, self._writing = said.message.id, None
            self._output.speaker(said)

    def _once(self, said: Said, what: int | str, note: str) -> None:
        if self._shown.get((said.message.id, what)) != note:
            self._shown[said.message.id, what] = note
            self._introduce(said)
            self._output.note(note)

    def _text(self, said: Said, index: int, text: str) -> None:
        key = (said.message.id, index)
        shown = self._shown.get(key, "")
        if text == shown:
            return
        self._introduce(said)
        if not text.startswith(shown):
            self._output.note("The text above was taken back.")
            shown = ""
        if self._writing not in (None, key):
            self._output.text(said, "\n\n")
        self._shown[key], self._writing = text, key
        self._output.text(said, text[len(shown) :])


def _note(part: Part) -> str | None:
    match part:
        case ToolPart(status="done") if part.questions and part.by:
            return f"{one_line(part.by.name)} answered."
        case ToolPart(status="running" | "done"):
            return f"{_brief(part.name)} {_brief(part.arguments)}"
        case ToolPart() if part.status not in _OPEN:
            outcome = "outcome unknown" if part.status == "unknown" else part.status.replace("_", " ")
            return f"{_brief(part.name)}: {outcome}. {_brief(part.result)}"
        case NoticePart():
            return f"{part.text} Asking {part.model} next."
        case FilePart():
            return f"Attached {one_line(part.path)}"
    return None
