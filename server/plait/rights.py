"""Who may do what. Commands, routes, subscriptions and the agent all ask here."""

import re
from typing import Literal, get_args
from uuid import UUID

from plait.projects.shape import Role
from plait_sync.database import Pool, Sql
from plait_sync.frames import Person
from plait_sync.problems import Refusal, not_found
from plait_sync.session import Grant

Kind = Literal["project", "chat", "file", "text", "board"]

_RANKS: tuple[Role, ...] = get_args(Role)
_PROJECTS_OF: dict[Kind, str] = {
    "project": "(SELECT id, id AS project FROM projects)",
    "chat": "chats",
    "file": "files",
    "board": "boards",
    "text": "(SELECT id, project FROM files WHERE kind = 'text')",
}
_UUID = "([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})"
_SHARED: dict[Kind, re.Pattern[str]] = {
    "project": re.compile(f"project:{_UUID}"),
    "chat": re.compile(rf"chat:{_UUID}|page:{_UUID}:\d+"),
    "text": re.compile(f"file:{_UUID}"),
}


def at_least(role: Role, need: Role) -> bool:
    return _RANKS.index(role) >= _RANKS.index(need)


async def _roles(
    sql: Pool | Sql, person: Person, kind: Kind, ids: list[UUID], *, hold: bool
) -> dict[UUID, tuple[UUID, Role]]:
    rows = await sql.fetch(
        f"""SELECT thing.id, project, role FROM {_PROJECTS_OF[kind]} thing JOIN members USING (project)
        WHERE person = $1 AND thing.id = ANY($2) {"FOR SHARE OF members" if hold else ""}""",
        person.id,
        ids,
    )
    return {id: (project, role) for id, project, role in rows}


async def require(sql: Pool | Sql, person: Person, kind: Kind, id: UUID, need: Role) -> tuple[UUID, Role]:
    """The thing's project and the person's role there. A right to write is held until the commit."""
    found = (await _roles(sql, person, kind, [id], hold=need != "viewer")).get(id)
    if found is None:
        raise not_found()
    if not at_least(found[1], need):
        raise Refusal("forbidden", f"This needs the {need} role in the project, and yours is {found[1]}.")
    return found


async def grants(sql: Pool, person: Person, docs: list[str]) -> dict[str, Grant]:
    granted = {}
    for doc in docs:
        if doc in ("site", f"person:{person.id}"):
            granted[doc] = Grant(device_written=False, writable=False)
        elif re.fullmatch(f"draft:{person.id}:{_UUID}", doc):
            granted[doc] = Grant(device_written=True, writable=True)
    for kind, pattern in _SHARED.items():
        ids = {doc: UUID(match[match.lastindex or 0]) for doc in docs if (match := pattern.fullmatch(doc))}
        roles = await _roles(sql, person, kind, list(ids.values()), hold=False) if ids else {}
        for doc, id in ids.items():
            if id in roles:
                granted[doc] = Grant(kind == "text", kind == "text" and at_least(roles[id][1], "editor"))
    return granted
