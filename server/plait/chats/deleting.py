"""Deletes a chat, with its subagents and tasks."""

from plait.chats import drafts
from plait.chats.chat import Chat
from plait.crew import children
from plait.inbox import entries as inbox
from plait.projects import indexes
from plait.schedules import store as schedules
from plait_sync.frames import Person


async def delete(chat: Chat, person: Person) -> None:
    """The caller has checked the person's rights."""
    tx, project, family = chat.tx, chat.head.project, await children.with_descendants(chat)
    await tx.sql.execute("DELETE FROM chats WHERE id = $1", chat.id)
    # With its head gone, a running turn can write nothing more.
    pages = [each.page_id(number) for each in family for number in range(each.head.pages)]
    await tx.delete([*pages, *(doc for it in family for doc in (it.doc_id, drafts.doc_of(person.id, it.id)))])
    for each in family:
        (await indexes.chats(tx, project)).discard(each.id)
    await schedules.leave_chat(tx, project, chat.id, "chat_deleted")
    await inbox.forget_chat(tx, project, *(each.id for each in family))
