"""Messages and their parts in a page document."""

from typing import Any, TypeVar

from pycrdt import Doc, Text

from plait.chats.shape import Message, NoticePart, Part, Ref, SummaryPart, TextPart, ToolPart
from plait_sync.client_ids import fresh_client_id
from plait_sync.records import Records
from plait_sync.updates import decode_vector

MAX_MESSAGES = 100
MAX_BYTES = 256 * 2**10

P = TypeVar("P", bound=Part)


class Page:
    def __init__(self, id: str, number: int, doc: Doc[Any]) -> None:
        self.id, self.number, self.doc = id, number, doc
        self.messages: Records[Message] = Records(doc, "messages", Message)
        self.parts: Records[Part] = Records(doc, "parts", Part)

    def is_full(self) -> bool:
        return len(self.messages) >= MAX_MESSAGES or len(self.doc.get_update()) >= MAX_BYTES

    def clock(self, client: int) -> int:
        return decode_vector(self.doc.get_state()).get(client, 0)


class Post:
    """A message where it lies. Changes to `message` are written by `save`, changes to a part by `put`."""

    def __init__(self, page: Page, message: Message) -> None:
        self.page = page
        self.message = message

    @property
    def ref(self) -> Ref:
        return Ref(self.message.id, self.page.number)

    def save(self) -> None:
        self.page.messages[self.message.id] = self.message

    def key(self, index: int) -> str:
        return f"{self.message.id}:{index}"

    def parts(self) -> list[Part]:
        return [self.page.parts[self.key(index)] for index in range(self.message.parts)]

    def part(self, index: int, kind: type[P]) -> P | None:
        part = self.page.parts.get(self.key(index))
        return part if isinstance(part, kind) else None

    def calls(self) -> list[tuple[int, ToolPart]]:
        return [(index, part) for index, part in enumerate(self.parts()) if isinstance(part, ToolPart)]

    def last_steps(self, finished: int) -> list[tuple[int, Part]]:
        """What the model made in the step under way and in so many before it. The rest is not decoded."""
        found: list[tuple[int, Part]] = []
        for index in reversed(range(self.message.parts)):
            part = self.page.parts[self.key(index)]
            if not isinstance(part, NoticePart | SummaryPart):
                if part.step < self.message.steps - finished:
                    break
                found.append((index, part))
        return found[::-1]

    def last_calls(self) -> list[tuple[int, ToolPart]]:
        """The calls of the newest finished step. No earlier one is still open."""
        return [(index, part) for index, part in self.last_steps(1) if isinstance(part, ToolPart)]

    def unfinished_text(self) -> tuple[int, TextPart] | None:
        """What an earlier request wrote of the step under way."""
        return next(((index, part) for index, part in self.last_steps(0) if isinstance(part, TextPart)), None)

    def text_of(self, index: int, part: Part) -> str:
        """A part's text, with what was streamed after it."""
        return part.text + str(self.page.doc.get(self.key(index), type=Text)) if part.writer else part.text

    def texts(self, since_step: int = 0) -> list[str]:
        """What it says, without reasoning or cards."""
        parts = enumerate(self.parts())
        return [self.text_of(i, it) for i, it in parts if isinstance(it, TextPart) and it.step >= since_step]

    def put(self, index: int, part: Part) -> None:
        self.page.parts[self.key(index)] = part

    def blank(self, index: int) -> None:
        """Takes back a text part's words."""
        self.page.doc.get(self.key(index), type=Text).clear()
        self.put(index, TextPart(step=self.page.parts[self.key(index)].step))

    def add(self, part: Part) -> int:
        index = self.message.parts
        self.put(index, part)
        self.message.parts += 1
        self.save()
        return index

    def new_writer(self) -> int:
        while self.page.clock(client := fresh_client_id()):
            pass
        return client

    def erase(self) -> None:
        for index in range(self.message.parts):
            self.page.parts.discard(self.key(index))
        self.page.messages.discard(self.message.id)
