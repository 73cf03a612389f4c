"""Writes one model step's events into the answer, as they arrive."""

from plait.agent.claim import Claim
from plait.agent.overlap import Overlap
from plait.agent.preview import Preview
from plait.chats import turns
from plait.chats.shape import ReasoningPart, TextPart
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

    def __init__(
        self, claim: Claim, step: int, model: str, partial: tuple[int, str] | None, preview: Preview
    ) -> None:
        """`partial` is the index and text of the step's text part, if an earlier request began it."""
        self.calls: list[Call] = []
        self._claim, self._step, self._model, self._preview = claim, step, model, preview
        self._text_index = partial[0] if partial else None
        self._overlap = Overlap(partial[1] if partial else "")
        self._thinking_index: int | None = None
        self._tail: Tail | None = None
        self._streaming: type[TextDelta | ThinkingDelta] | None = None

    async def record(self, event: Event) -> None:
        match event:
            case TextDelta():
                await self._text(self._overlap.feed(event.text))
            case ThinkingDelta():
                await self._thinking(event.text)
            case ThinkingSealed():
                await self._seal(event)
            case CallStarted():
                await self.flush()
                async with self._claim.work() as work:
                    turns.set_phase(work.turn, "writing", event.name[:100])
            case CallDelta():
                self._preview.arguments(event)
            case Call():
                self.calls.append(event)

    async def complete(self) -> None:
        await self._text(self._overlap.end())
        await self.flush()

    async def flush(self) -> None:
        if self._tail:
            await self._tail.flush()
        self._tail = self._streaming = None

    async def _text(self, text: str) -> None:
        if not text:
            return
        self._preview.text(text)
        if not (self._tail and self._streaming is TextDelta):
            text = await self._begin_text(text)
        assert self._tail is not None
        self._tail.write(text)
        crash.point("turn.mid_text")

    async def _begin_text(self, text: str) -> str:
        """Returns what is left to write of the text."""
        await self.flush()
        async with self._claim.work() as work:
            turns.set_phase(work.turn, "writing")
            if self._text_index is None:
                # The first token rides in the part itself, which saves it a second commit.
                first = TextPart(text=text, step=self._step, writer=work.answer.new_writer())
                self._text_index, text = work.answer.add(first), ""
            part = work.answer.part(self._text_index, TextPart)
            assert part is not None
            self._tail, self._streaming = self._claim.tail(work, self._text_index, part), TextDelta
        return text

    async def _thinking(self, text: str) -> None:
        if self._tail and self._streaming is ThinkingDelta:
            self._tail.write(text)
            return
        await self.flush()
        async with self._claim.work() as work:
            part = ReasoningPart(
                text=text, step=self._step, writer=work.answer.new_writer(), model=self._model
            )
            self._thinking_index = work.answer.add(part)
            self._tail, self._streaming = self._claim.tail(work, self._thinking_index, part), ThinkingDelta

    async def _seal(self, seal: ThinkingSealed) -> None:
        await self.flush()
        async with self._claim.work() as work:
            index, self._thinking_index = self._thinking_index, None
            if index is None:
                index = work.answer.add(ReasoningPart(step=self._step, model=self._model))
            part = work.answer.part(index, ReasoningPart)
            assert part is not None
            part.signature, part.redacted = seal.signature, seal.redacted
            work.answer.put(index, part)
