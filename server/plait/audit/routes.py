"""Reads the audit log."""

from typing import Annotated
from uuid import UUID

from litestar import get
from litestar.params import Parameter
from msgspec import Struct

from plait import rights
from plait.accounts.tokens import Session
from plait.audit.log import Action
from plait.node import Node
from plait.spending.reports import PROJECT_NAMES

PAGE = 50
_LAST_ID = 2**63 - 1


class AuditEntry(Struct):
    id: int
    at: float
    actor: str
    """Empty for the server's command line."""
    action: Action
    subject: str
    detail: str
    project: UUID | None
    project_name: str
    private: bool
    chat: UUID | None


class AuditPage(Struct):
    entries: list[AuditEntry]
    before: int | None
    """Asks for the next, older page."""


@get("/audit", summary="A project's audit log or the whole site's, newest first")
async def show_audit(
    node: Node,
    session: Session,
    project: UUID | None = None,
    before: Annotated[int, Parameter(ge=0, le=_LAST_ID)] = _LAST_ID,
    action: Action | None = None,
    q: Annotated[
        str, Parameter(max_length=200, description="Part of the actor's name or of the subject")
    ] = "",
) -> AuditPage:
    pool = node.engine.pool
    await rights.require_oversight(pool, session.person, project)
    rows = await pool.fetch(
        f"""SELECT a.id, extract(epoch FROM at)::float8, actor_name, action, subject, detail, project,
            coalesce(named.name, ''), coalesce(private, false), chat
        FROM (SELECT * FROM audit WHERE id < $1 {"AND project = $4" if project else ""}
            AND action = coalesce($2, action) AND strpos(lower(actor_name || ' ' || subject), lower($3)) > 0
            ORDER BY id DESC LIMIT {PAGE + 1}) a
        LEFT JOIN {PROJECT_NAMES} named ON named.id = project ORDER BY a.id DESC""",
        *(before, action, q.replace("\0", "").strip(), *([project] if project else [])),
    )
    entries = [AuditEntry(*row) for row in rows[:PAGE]]
    return AuditPage(entries, entries[-1].id if len(rows) > PAGE else None)
