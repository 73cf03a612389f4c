"""Rewrites a selected passage. It is a plain completion, so it works with a model that cannot call tools."""

from collections.abc import Iterator
from contextlib import contextmanager

import msgspec

from plait import rights
from plait.agent import prompts
from plait.agent.claim import Work
from plait.chats import turns
from plait.chats.chat import AGENT
from plait.chats.shape import Cause, Change, SelectionPart, TextPart
from plait.files import tree, writing
from plait.files.versions import Author
from plait.models.conversation import Answered, Entry, Said, Text
from plait_sync.client_ids import fresh_client_id
from plait_sync.presence import Presence

_SURROUNDING_CHARACTERS = 2000


async def selection_of(work: Work) -> tuple[SelectionPart, str] | None:
    """The passage that this answer is to replace, and the instruction."""
    if work.answer.message.rewrites is None:
        return None
    selection, instruction = (await work.chat.post(work.answer.message.rewrites)).parts()
    assert isinstance(selection, SelectionPart)
    return selection, instruction.text


async def history(work: Work, selection: SelectionPart, instruction: str, *, capable: bool) -> list[Entry]:
    """A small model that is shown the document around the passage writes that back too."""
    entries: list[Entry] = []
    for example, passage, result in prompts.REWRITE_EXAMPLES:
        entries += [Said(prompts.rewrite(example, passage)), Answered([Text(result)])]
    around = ""
    text = await tree.text_of(work.chat.tx, selection.file)
    if capable and (place := text.locate(selection.spans)):
        whole, (start, end) = str(text), place
        before = whole[max(0, start - _SURROUNDING_CHARACTERS) : start]
        around = prompts.surroundings(before, whole[end : end + _SURROUNDING_CHARACTERS])
    return [*entries, Said(around + prompts.rewrite(instruction, selection.text.strip()))]


async def apply(work: Work, selection: SelectionPart) -> Cause | None:
    """Puts the answer in the passage's place, in the transaction that ends the answer."""
    chat, turn, answer = work
    await rights.require(chat.tx.sql, turn.person, "file", selection.file, "editor")
    text = await tree.text_of(chat.tx, selection.file)
    place = text.locate(selection.spans)
    if place is None or str(text)[place[0] : place[1]] != selection.text:
        return Cause(
            "stale", "The passage was edited meanwhile, so it was left as it is. Select it and ask again."
        )
    old = selection.text
    written = "".join(
        answer.text_of(i, part) for i, part in enumerate(answer.parts()) if isinstance(part, TextPart)
    )
    # The white space at a selection's edges belongs to the document.
    new = old[: len(old) - len(old.lstrip())] + written.strip() + old[len(old.rstrip()) :]
    version = await writing.edit(
        chat.tx, selection.file, Author(AGENT, "agent"), lambda it: it.rewrite(*place, new)
    )
    turns.note_change(turn, Change("edited", selection.path, selection.file, [version]))
    return None


@contextmanager
def cursor_on(presence: Presence, selection: SelectionPart) -> Iterator[None]:
    """Shows the agent's selection to everyone who has the file open."""
    (client, clock, _), (last_client, last_clock, length) = selection.spans[0], selection.spans[-1]
    cursor = {
        "anchor": {"tname": "content", "item": {"client": client, "clock": clock}, "assoc": 0},
        "head": {
            "tname": "content",
            "item": {"client": last_client, "clock": last_clock + length - 1},
            "assoc": -1,
        },
    }
    doc, owner = tree.doc_of(selection.file), object()
    presence.announce(doc, owner, AGENT, fresh_client_id(), msgspec.json.encode({"cursor": cursor}).decode())
    try:
        yield
    finally:
        presence.leave(doc, owner)
