"""Writes one model step's events into the answer, as they arrive. All of it goes through the group commit."""

from plait.agent.claim import Claim
from plait.agent.overlap import Overlap
from plait.agent.preview import Preview
from plait.agent.tools.tool import TOOLS
from plait.chats import turns
from plait.chats.pages import Post
from plait.chats.scribe import Scribe
from plait.chats.shape import ReasoningPart, SelectionPart, TextPart
from plait.models.conversation import (
    Call,
    CallDelta,
    CallStarted,
    Event,
    TextDelta,
    ThinkingDelta,
    ThinkingSealed,
)
from plait_sync import crash
from plait_sync.tail import Tail


class Recorder:
    """A step has one text part, however many requests it takes to finish it."""

    def __init__(self, claim: Claim, answer: Post, selection: SelectionPart | None) -> None:
        """Make it last in the transaction that plans the step."""
        self.calls: list[Call] = []
        self._claim, self._step, self._model = claim, answer.message.steps, answer.message.model or ""
        begun, written = answer.unfinished_text(), ""
        if begun:
            # Text that came from an archive has no writer.
            begun[1].writer = begun[1].writer or answer.new_writer()
            answer.put(*begun)
            written = answer.text_of(*begun)
        self._scribe, self._overlap = Scribe(answer), Overlap(written)
        self.preview = Preview(claim, selection, written)
        self._text_tail = self._tail_of(*begun) if begun else None
        self._thought: tuple[int, ReasoningPart] | None = None
        self._tail: Tail | None = None
        """The one in use. A commit takes one update of a page, so the last is flushed before another begins."""

    async def record(self, event: Event) -> None:
        match event:
            case TextDelta():
                await self._text(self._overlap.feed(event.text))
            case ThinkingDelta():
                await self._thinking(event.text)
            case ThinkingSealed():
                await self._seal(event)
            case CallStarted():
                if (tool := TOOLS.get(event.name)) and tool.prepare:
                    tool.prepare()
                await self.flush()
                async with self._claim.work() as work:
                    turns.set_phase(work.turn, "writing", event.name[:100])
            case CallDelta():
                self.preview.arguments(event)
            case Call():
                self.calls.append(event)

    async def complete(self) -> None:
        await self._text(self._overlap.end())
        await self.flush()

    async def flush(self) -> None:
        if self._tail:
            await self._tail.flush()
        self._tail = None

    def _tail_of(self, index: int, part: TextPart | ReasoningPart, update: bytes | None = None) -> Tail:
        scribe = self._scribe
        tail = self._claim.tail(scribe.page_id, scribe.key(index), part, scribe.clocks.get(part.writer, 0))
        if update:
            tail.begin_with(update)
        return tail

    async def _text(self, text: str) -> None:
        if not text:
            return
        self.preview.text(text)
        if self._text_tail is None:
            await self.flush()
            part = TextPart(text=text, step=self._step, writer=self._scribe.new_writer())
            index, update = self._scribe.add(part)
            self._tail = self._text_tail = self._tail_of(index, part, update)
        else:
            if self._tail is not self._text_tail:
                await self.flush()
                self._tail = self._text_tail
            self._text_tail.write(text)
        crash.point("turn.mid_text")

    async def _thinking(self, text: str) -> None:
        if self._tail and self._tail is not self._text_tail:
            self._tail.write(text)
            return
        await self.flush()
        part = ReasoningPart(text=text, step=self._step, writer=self._scribe.new_writer(), model=self._model)
        index, update = self._scribe.add(part)
        self._thought, self._tail = (index, part), self._tail_of(index, part, update)

    async def _seal(self, seal: ThinkingSealed) -> None:
        await self.flush()
        index, part = self._thought or (None, ReasoningPart(step=self._step, model=self._model))
        self._thought, part.signature, part.redacted = None, seal.signature, seal.redacted
        index, update = self._scribe.add(part) if index is None else (index, self._scribe.put(index, part))
        await self._tail_of(index, part, update).flush()
