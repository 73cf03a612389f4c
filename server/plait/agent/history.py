"""Derives the model's history from the transcript."""

from itertools import groupby
from typing import NamedTuple
from uuid import UUID

from plait.agent import prompts
from plait.chats.chat import Chat
from plait.chats.pages import Post
from plait.chats.shape import Part, ReasoningPart, SelectionPart, SummaryPart, TextPart, ToolPart
from plait.models.conversation import Answered, Call, Entry, Result, Said, Text, Thinking


class Stretch(NamedTuple):
    """A person's message, or one step of an answer with its results. A summary can end before any of them."""

    message: UUID
    part: int
    entries: list[Entry]


class History(NamedTuple):
    summary: str
    stretches: list[Stretch]

    def entries(self) -> list[Entry]:
        first: list[Entry] = [Said(prompts.summarised(self.summary))] if self.summary else []
        return first + [entry for stretch in self.stretches for entry in stretch.entries]


async def read(chat: Chat, answer: Post, model: str) -> History:
    """Everything since the newest summary, up to and including what the answer holds so far."""
    summary: SummaryPart | None = None
    newest_first: list[Stretch] = []
    async for post in chat.back_from(answer.ref):
        parts = list(enumerate(post.parts()))
        if post.message.role == "user":
            newest_first.append(Stretch(post.message.id, 0, [_said(chat, post, parts)]))
        else:
            summary = summary or next((p for _, p in reversed(parts) if isinstance(p, SummaryPart)), None)
            start = summary.part if summary and summary.message == post.message.id else 0
            newest_first += reversed(_steps(post, parts[start:], model))
        if summary and summary.message == post.message.id:
            break
    return History(summary.text if summary else "", newest_first[::-1])


def _said(chat: Chat, post: Post, parts: list[tuple[int, Part]]) -> Said:
    text = "\n\n".join(
        f"Rewrite this passage of {part.path}:\n{part.text}" if isinstance(part, SelectionPart) else part.text
        for _, part in parts
    )
    author = post.message.author
    return Said(text if author.id == chat.head.creator.id else f"[{author.name}] {text}")


def _steps(post: Post, parts: list[tuple[int, Part]], model: str) -> list[Stretch]:
    stretches = []
    spoken = [(index, part) for index, part in parts if isinstance(part, TextPart | ReasoningPart | ToolPart)]
    for _, group in groupby(spoken, key=lambda pair: pair[1].step):
        step = list(group)
        blocks: list[Text | Thinking | Call] = []
        results: list[Entry] = []
        for index, part in step:
            if isinstance(part, ToolPart):
                blocks.append(Call(part.call, part.name, part.arguments))
                results.append(Result(part.call, part.result, failed=part.status != "done"))
            elif isinstance(part, TextPart):
                blocks.append(Text(post.text_of(index, part)))
            elif part.model == model:
                blocks.append(Thinking(post.text_of(index, part), part.signature, part.redacted))
        if not all(isinstance(block, Thinking) for block in blocks):
            stretches.append(Stretch(post.message.id, step[0][0], [Answered(blocks), *results]))
    return stretches


def retell(entry: Entry) -> str:
    """An entry as plain text, for a summary or for measuring."""
    match entry:
        case Said():
            return f"Person: {entry.text}"
        case Result():
            return f"Tool result: {entry.text}"
        case Answered():
            return "\n".join(
                f"Assistant called {block.name} {block.arguments}"
                if isinstance(block, Call)
                else f"Assistant: {block.text}"
                for block in entry.blocks
                if not isinstance(block, Thinking)
            )


def tokens(entries: list[Entry]) -> int:
    """An estimate. Counting bytes follows real tokenisers across scripts better than counting characters."""
    return sum(len(retell(entry).encode()) for entry in entries) // 4
