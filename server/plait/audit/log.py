"""Writes the audit log."""

from typing import Literal
from uuid import UUID

from plait_sync.database import Sql
from plait_sync.frames import Person

Action = Literal[
    "tool.allowed",
    "tool.denied",
    "tool.always_allowed",
    "tool.ask_again",
    "member.set",
    "member.removed",
    "invitation.created",
    "invitation.revoked",
    "invitation.accepted",
    "administrator.granted",
    "administrator.revoked",
    "account.admitted",
    "account.lapsed",
    "account.disabled",
    "account.enabled",
    "account.password_reset",
    "sign_in.anyone_invites",
    "sign_in.administrators_invite",
    "sign_in.provider_set",
    "sign_in.provider_removed",
    "chat.moved_out",
    "chat.moved_in",
    "project.exported",
    "project.deleted",
    "project.restored",
    "board.published",
    "board.configured",
    "board.revoked",
    "limit.set",
    "limit.removed",
    "agent.off",
    "agent.on",
    "secret.stored",
    "secret.deleted",
    "secret.used",
    "provider.saved",
    "provider.removed",
    "models.chosen",
    "service.saved",
    "service.removed",
    "service.tool_off",
    "service.tool_asks",
    "service.tool_safe",
    "pages.on",
    "pages.off",
]


async def record(
    sql: Sql,
    actor: Person | None,
    action: Action,
    subject: str = "",
    detail: str = "",
    *,
    project: UUID | None = None,
    chat: UUID | None = None,
) -> None:
    """Call it in the act's own transaction. With no actor, the act came from the server's command line.

    Administrators read every entry, so none holds a secret or the text of a chat or file.
    """
    await sql.execute(
        """INSERT INTO audit (actor, actor_name, action, subject, detail, project, chat)
        VALUES ($1, $2, $3, $4, $5, $6, $7)""",
        *(actor and actor.id, actor.name if actor else "", action),
        *(subject.replace("\0", ""), detail.replace("\0", ""), project, chat),
    )
