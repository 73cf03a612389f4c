"""Moves a chat, with its subagents, tasks and working folder, to another project."""

from uuid import UUID

from msgspec.structs import replace
from pycrdt import Text

from plait.audit import log as audit
from plait.chats.chat import Chat
from plait.chats.commands import ChatCommand
from plait.chats.shape import Part, ReasoningPart, TextPart, ToolPart
from plait.commands import handles
from plait.files import chat_folders, tree
from plait.inbox import entries as inbox
from plait.projects import indexes
from plait.schedules import store as schedules
from plait.transfer import references, sharing
from plait.transfer.references import Whole
from plait.transfer.sharing import Move
from plait_sync.frames import Person
from plait_sync.problems import Refusal
from plait_sync.transaction import Transaction

LEFT_OUT = "This was left out when the chat moved to another project."


class MoveChat(ChatCommand, tag="chat.move"):
    """`seen` comes from the preview. Workings are reasoning, summaries, the plan and the details of tool calls."""

    project_id: UUID
    seen: str
    keep_workings: bool = False


@handles
async def move_chat(command: MoveChat, tx: Transaction, person: Person) -> None:
    target = command.project_id
    move = await sharing.plan(tx, person, command.chat_id, target)
    if move.preview.seen != command.seen:
        raise Refusal(
            "conflict", "The chat, its files or the project's members have changed. Look again, then move it."
        )
    ids = [chat.id for chat, _ in move.chats]
    await tx.sql.execute("UPDATE chats SET project = $2 WHERE id = ANY($1)", ids, target)
    if move.is_shared:
        # The preview shows only their beginnings.
        await tx.sql.execute("DELETE FROM tool_results WHERE chat = ANY($1)", ids)
    if folder := move.folder:
        await tree.hand_over(tx, folder, target, f"{chat_folders.PARENT}/{folder.path.rpartition('/')[2]}")
    for chat, messages in move.chats:
        await _rewrite(chat, messages, bare=move.is_shared and not command.keep_workings)
        await _rehome(chat, move, target)
    await schedules.leave_chat(tx, move.source, command.chat_id, "chat_moved")
    await _tell_members(tx, move.source, target, ids)
    await audit.record(tx.sql, person, "chat.moved_out", project=move.source, chat=command.chat_id)
    await audit.record(tx.sql, person, "chat.moved_in", project=target, chat=command.chat_id)


def _bare(part: Part, step: int) -> Part:
    if isinstance(part, TextPart):
        return TextPart(text=f"{LEFT_OUT}\n\n")
    if isinstance(part, ToolPart):
        kept = {
            name: getattr(part, name)
            for name in ("step", "status", "started", "ended", "by", "changes", "child")
        }
        return ToolPart(call=part.call, name=part.name, arguments="{}", result=LEFT_OUT, **kept)
    # Reasoning that no model owns is never sent to one.
    return ReasoningPart(text=LEFT_OUT, step=step, model="")


async def _rewrite(chat: Chat, messages: list[Whole], *, bare: bool) -> None:
    """New readers get a page's collected state, so what is overwritten here never reaches them."""
    for post, (message, parts) in zip(await chat.every_post(), messages, strict=True):
        step = 0
        for index, (old, new) in enumerate(zip(references.whole(post)[1], parts, strict=True)):
            step = max(step, new.step)  # a summary has none of its own
            is_erased = bare and sharing.kind_of(message, new) != "message"
            if (new := _bare(new, step) if is_erased else new) != old:
                if old.writer:
                    post.page.doc.get(post.key(index), type=Text).clear()
                post.put(index, new)
        if bare:
            message.expansion, message.task = "", message.task and replace(message.task, sources=[])
        post.message = message
        post.save()
    if bare:
        chat.head.plan = []


async def _rehome(chat: Chat, move: Move, target: UUID) -> None:
    head, entries = chat.head, await indexes.chats(chat.tx, move.source)
    (await indexes.chats(chat.tx, target))[chat.id] = entries[chat.id]
    if head.parent:
        head.parent.title = entries[chat.id].title  # the one that the preview shows
    entries.discard(chat.id)
    head.project, head.moves, head.context = target, head.moves + 1, None
    head.folder = head.folder if move.folder and head.folder == move.folder.id else None
    head.folders, head.crew = [], None
    await chat.save()


async def _tell_members(tx: Transaction, source: UUID, target: UUID, chats: list[UUID]) -> None:
    """Open sockets lose the chat, or get the role that their person has in the other project."""
    staying = (await indexes.members(tx, target)).all()
    members = (await indexes.members(tx, source)).all()
    tx.rights_changed.update(person for person, member in members.items() if staying.get(person) != member)
    await inbox.forget_chat(tx, source, *chats, keeping_marks=staying)
