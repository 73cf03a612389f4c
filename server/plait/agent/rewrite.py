"""Rewrites a selected passage. It is a plain completion, so it works with a model that cannot call tools."""

from plait import rights
from plait.agent import prompts
from plait.agent.claim import Work
from plait.agent.tools import places
from plait.agent.tools.tool import ToolError
from plait.chats import turns
from plait.chats.shape import Cause, Change, SelectionPart
from plait.files import lines, tree, writing
from plait.models.conversation import Answered, Entry, Said, Text
from plait.secrets.masking import Mask
from plait.secrets.store import MAX_CHARACTERS
from plait_sync.problems import Refusal

_SURROUNDING_CHARACTERS = 2000
_EDGE = f"{lines.BOM} \t\r\n\xa0"


async def selection_of(work: Work) -> tuple[SelectionPart, str] | None:
    """The passage that this answer is to replace, and the instruction."""
    if work.answer.message.rewrites is None:
        return None
    selection, instruction = (await work.chat.post(work.answer.message.rewrites)).parts()
    assert isinstance(selection, SelectionPart)
    if (await tree.get(work.chat.tx.sql, selection.file)).project != work.chat.head.project:
        raise Refusal("not_found", f"{selection.path} is no longer in this project.")
    return selection, instruction.text


async def history(
    work: Work, selection: SelectionPart, instruction: str, mask: Mask, *, capable: bool
) -> list[Entry]:
    """A small model that is shown the document around the passage writes that back too."""
    entries: list[Entry] = []
    for example, passage, result in prompts.REWRITE_EXAMPLES:
        entries += [Said(prompts.rewrite(example, passage)), Answered([Text(result)])]
    around = ""
    text = await tree.text_of(work.chat.tx, selection.file)
    if capable and (place := text.locate(selection.spans)):
        whole, (start, end) = str(text), place
        # Masked before it is cut, or the cut could leave a piece of a secret.
        reach = _SURROUNDING_CHARACTERS + MAX_CHARACTERS
        before, after = mask(whole[max(0, start - reach) : start]), mask(whole[end : end + reach])
        around = prompts.surroundings(before[-_SURROUNDING_CHARACTERS:], after[:_SURROUNDING_CHARACTERS])
    return [*entries, Said(around + prompts.rewrite(instruction, selection.text.strip()))]


async def apply(work: Work, selection: SelectionPart) -> Cause | None:
    """Puts the answer in the passage's place, in the transaction that ends the answer."""
    chat, turn, answer = work
    await rights.require_of_all(chat.tx.sql, turn.people, "file", selection.file)
    path = (await tree.get(chat.tx.sql, selection.file)).path
    try:
        await places.check_attached(chat, path)
    except ToolError:
        return Cause("rights", f"{path} is in a folder that is attached to this chat as read-only.")
    text = await tree.text_of(chat.tx, selection.file)
    place = text.locate(selection.spans)
    if place is None or str(text)[place[0] : place[1]] != selection.text:
        return Cause(
            "stale", "The passage was edited meanwhile, so it was left as it is. Select it and ask again."
        )
    old = selection.text
    written = "".join(answer.texts())
    # The white space at a selection's edges belongs to the document.
    before, after = old[: len(old) - len(old.lstrip(_EDGE))], old.lstrip(_EDGE)[len(old.strip(_EDGE)) :]
    new = before + lines.ended_like(str(text), written.strip()) + after
    version = await writing.edit(
        chat.tx, selection.file, places.author(work, selection.file), lambda it: it.rewrite(*place, new)
    )
    turns.note_change(turn, Change("edited", path, selection.file, [version]))
    return None
