"""Keeps only a schedule's latest tasks, since every device holds the project's list of them. Reports stay."""

from uuid import UUID

from plait.chats import deleting
from plait.chats.chat import Chat
from plait.schedules.shape import Schedule
from plait_sync.transaction import Transaction

KEPT = 50


async def note(tx: Transaction, schedule: Schedule, task: UUID) -> None:
    """Deletes the older tasks that have reported. One in which a person has written is theirs, and stays."""
    await tx.sql.execute("INSERT INTO schedule_runs VALUES ($1, $2)", task, schedule.id)
    old = await tx.sql.fetch(
        """SELECT task FROM (SELECT task FROM schedule_runs WHERE schedule = $1 ORDER BY number DESC OFFSET $2) old
        JOIN chats ON id = task WHERE project = $3 AND NOT open_task AND NOT news""",
        *(schedule.id, KEPT, schedule.project),
    )
    for (id,) in old:
        chat = await Chat.load(tx, id)
        if chat.head.turn or sum(post.message.role == "user" for post in await chat.every_post()) > 1:
            await tx.sql.execute("DELETE FROM schedule_runs WHERE task = $1", id)
        else:
            await deleting.delete(chat, schedule.owner)
