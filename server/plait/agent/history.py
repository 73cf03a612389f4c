"""Derives the model's history from the transcript."""

from contextlib import suppress
from itertools import groupby
from typing import NamedTuple
from uuid import UUID

from cachetools import LRUCache

from plait.agent import attachments, prompts
from plait.chats.chat import Chat
from plait.chats.pages import Post
from plait.chats.shape import (
    IMPORTED,
    FilePart,
    Part,
    ReasoningPart,
    Ref,
    SelectionPart,
    SummaryPart,
    TextPart,
    ToolPart,
)
from plait.crew import prompts as crew
from plait.models.conversation import Answered, Call, Entry, Image, Result, Said, Text, Thinking
from plait.spending.amounts import BYTES_PER_TOKEN, TOKENS_PER_IMAGE

_REMINDED = "[People were shown this reminder. It is not a request.]"
_REMEMBERED_TOKENS = 8_000_000
"""About 32 MB, which holds a history that fills the largest context there is."""
_TOKENS_PER_STRETCH = 150
"""The memory that a stretch takes apart from its text, in the same unit."""


class Stretch(NamedTuple):
    """A person's message, or one step of an answer with its results. A summary can end after any of them."""

    message: UUID
    part: int
    entries: list[Entry]
    tokens: int
    thinker: str | None = None
    """The model whose reasoning it holds, which is the only one to get that back."""
    speaker: tuple[UUID | None, str] | None = None
    """The id and name of the agent that took the step. To any other it is something that was said."""


class History(NamedTuple):
    summary: str
    stretches: list[Stretch]

    def entries(self, model: str, agent: UUID | None) -> list[Entry]:
        entries: list[Entry] = [Said(prompts.summarised(self.summary))] if self.summary else []
        for stretch in self.stretches:
            if stretch.speaker and stretch.speaker[0] != agent:
                entries.append(Said(prompts.signed(stretch.speaker[1], overheard(stretch))))
                continue
            is_own = stretch.thinker in (None, model)
            entries += stretch.entries if is_own else map(_without_thinking, stretch.entries)
        return entries

    @property
    def tokens(self) -> int:
        return estimate(self.summary) + sum(stretch.tokens for stretch in self.stretches)

    @property
    def unanswered_tokens(self) -> int:
        """What has come since the model last spoke, and so is not in its count."""
        total = 0
        for stretch in reversed(self.stretches):
            if isinstance(stretch.entries[0], Answered):
                return total + tokens(stretch.entries[1:])
            total += stretch.tokens
        return total


# Nothing changes up to a person's message once it is read, so a long chat's pages are gone through only once.
_remembered: LRUCache[tuple[UUID, int], tuple[Ref, History]] = LRUCache(
    _REMEMBERED_TOKENS, lambda known: known[1].tokens + _TOKENS_PER_STRETCH * len(known[1].stretches)
)


async def read(chat: Chat, answer: Post) -> History:
    """Everything since the newest summary, up to and including what the answer holds so far."""
    known, asked = _remembered.get((chat.id, chat.head.moves)), answer.message.parent
    if asked and not (known and known[0] == asked) and (await chat.post(asked)).message.role == "user":
        known = asked, await _up_to(chat, asked, known)
        with suppress(ValueError):  # larger than the whole cache
            _remembered[chat.id, chat.head.moves] = known
    return await _up_to(chat, answer.ref, known)


async def _up_to(chat: Chat, ref: Ref, known: tuple[Ref, History] | None) -> History:
    earlier, summary = History("", []), None
    newest_first: list[Stretch] = []
    shared = await chat.is_shared()
    async for post in chat.back_from(ref):
        if known and known[0] == post.ref:
            earlier = known[1]
            break
        parts = list(enumerate(post.parts()))
        if post.message.role == "user":
            said: list[Entry] = [await _said(chat, post, parts, shared)]
            newest_first.append(Stretch(post.message.id, 0, said, tokens(said)))
        elif post.message.reminder:
            words = "\n".join([_REMINDED, *(part.text for _, part in parts)])
            said = [Said(prompts.signed("a reminder", words))]
            newest_first.append(Stretch(post.message.id, 0, said, tokens(said)))
        elif note := post.message.task:
            said = [
                Said(
                    prompts.signed(
                        "a background task", crew.task_report(note, parts[0][1].text, post.message.changes)
                    )
                )
            ]
            newest_first.append(Stretch(post.message.id, 0, said, tokens(said)))
        else:
            summary = summary or next((p for _, p in reversed(parts) if isinstance(p, SummaryPart)), None)
            newest_first += reversed(_steps(post, parts, shared))
        if summary and summary.message == post.message.id:
            break
    stretches = earlier.stretches + newest_first[::-1]
    if summary is None:
        return History(earlier.summary, stretches)
    last = [(stretch.message, stretch.part) for stretch in stretches].index((summary.message, summary.part))
    return History(summary.text, stretches[last + 1 :])


async def _said(chat: Chat, post: Post, parts: list[tuple[int, Part]], shared: bool) -> Said:
    text = post.message.expansion or "\n\n".join(
        f"Rewrite this passage of {part.path}:\n{part.text}" if isinstance(part, SelectionPart) else part.text
        for _, part in parts
        if not isinstance(part, FilePart)
    )
    files = await attachments.presented(chat.tx.sql, [p for _, p in parts if isinstance(p, FilePart)])
    text = "\n\n".join(filter(None, [post.message.folders, files.text, text]))
    if post.message.task:
        text = crew.handed_over(text)
    if shared:
        author = post.message.author
        name = f"{author.name}, by an imported archive" if author.id == IMPORTED else author.name
        text = prompts.signed(name, text, aside=post.message.aside)
    return Said(text, files.images)


def _steps(post: Post, parts: list[tuple[int, Part]], shared: bool) -> list[Stretch]:
    stretches = []
    spoken = [(index, part) for index, part in parts if isinstance(part, TextPart | ReasoningPart | ToolPart)]
    for _, group in groupby(spoken, key=lambda pair: pair[1].step):
        step = list(group)
        thinker = next((part.model for _, part in reversed(step) if isinstance(part, ReasoningPart)), None)
        blocks: list[Text | Thinking | Call] = []
        results: list[Entry] = []
        for index, part in step:
            if isinstance(part, ToolPart):
                blocks.append(Call(part.call, part.name, part.arguments))
                images = (Image(str(part.image)),) if part.image else ()
                replier = part.by if shared and part.replies else None
                result = prompts.signed(replier.name, part.result) if replier else part.result
                results.append(Result(part.call, result, part.status != "done", images))
            elif isinstance(part, TextPart):
                blocks += [Text(text)] if (text := post.text_of(index, part)) else []
            elif part.model == thinker:
                blocks.append(Thinking(post.text_of(index, part), part.signature, part.redacted))
        if not all(isinstance(block, Thinking) for block in blocks):
            entries = [Answered(blocks), *results]
            speaker = post.message.agent, post.message.author.name
            stretches.append(Stretch(post.message.id, step[0][0], entries, tokens(entries), thinker, speaker))
    return stretches


def overheard(stretch: Stretch) -> str:
    """A step as plain text, for an agent that did not take it."""
    return "\n".join(retell(entry).removeprefix("Assistant: ") for entry in stretch.entries)


def _without_thinking(entry: Entry) -> Entry:
    if isinstance(entry, Answered):
        return Answered([block for block in entry.blocks if not isinstance(block, Thinking)])
    return entry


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


def estimate(text: str) -> int:
    """Tokens. Counting bytes follows real tokenisers across scripts better than counting characters."""
    return len(text.encode()) // BYTES_PER_TOKEN


def tokens(entries: list[Entry]) -> int:
    images = sum(len(entry.images) for entry in entries if not isinstance(entry, Answered))
    return sum(estimate(retell(entry)) for entry in entries) + TOKENS_PER_IMAGE * images
