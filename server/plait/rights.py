"""Who may do what. Commands, routes, subscriptions and the agent all ask here."""

import re
from typing import Literal, get_args
from uuid import UUID

from plait.projects.shape import Role
from plait.tables.shape import ROOTS
from plait_sync.database import Pool, Sql
from plait_sync.frames import Person
from plait_sync.problems import Refusal, not_found
from plait_sync.session import Grant

Kind = Literal["project", "chat", "file", "text", "table", "board"]

_RANKS: tuple[Role, ...] = get_args(Role)
_PROJECTS_OF: dict[Kind, str] = {
    "project": "(SELECT id, id AS project FROM projects)",
    "chat": "chats",
    "file": "files",
    "board": "boards",
    "text": "(SELECT id, project FROM files WHERE kind = 'text')",
    "table": "(SELECT id, project FROM files WHERE kind = 'table')",
}
_UUID = "([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})"
_OWN = {
    "site": Grant(device_written=False, writable=False),
    "person:{person}": Grant(device_written=False, writable=False),
    "draft:{person}:{uuid}": Grant(device_written=True, writable=True),
}
_OWN_PATTERNS = {
    re.compile(form.format(person=f"(?P<person>{_UUID})", uuid=_UUID)): grant for form, grant in _OWN.items()
}
_SHARED: dict[Kind, re.Pattern[str]] = {
    "project": re.compile(f"project:{_UUID}"),
    "chat": re.compile(rf"chat:{_UUID}|page:{_UUID}:\d+"),
    "text": re.compile(f"file:{_UUID}"),
    "table": re.compile(f"file:{_UUID}"),
}


DOCUMENT_KINDS = {
    form.partition(":")[0]
    for form in [*_OWN, *"|".join(each.pattern for each in _SHARED.values()).split("|")]
}


def at_least(role: Role, need: Role) -> bool:
    return _RANKS.index(role) >= _RANKS.index(need)


async def _roles(
    sql: Pool | Sql, person: Person, kind: Kind, ids: list[UUID], *, hold: bool
) -> dict[UUID, tuple[UUID, Role]]:
    rows = await sql.fetch(
        f"""SELECT thing.id, project, role FROM {_PROJECTS_OF[kind]} thing JOIN members USING (project)
        WHERE person = $1 AND thing.id = ANY($2) AND (SELECT NOT disabled FROM people WHERE id = $1)
        {"FOR SHARE OF members" if hold else ""}""",
        person.id,
        ids,
    )
    return {id: (project, role) for id, project, role in rows}


async def require(sql: Pool | Sql, person: Person, kind: Kind, id: UUID, need: Role) -> tuple[UUID, Role]:
    """The thing's project and the person's role there. A right to write is held until the commit."""
    found = (await _roles(sql, person, kind, [id], hold=need != "viewer")).get(id)
    if found is None:
        raise not_found()
    check_role(found[1], need)
    return found


def check_role(role: Role, need: Role) -> None:
    if not at_least(role, need):
        raise Refusal("forbidden", f"This needs the {need} role in the project, and yours is {role}.")


async def require_of_all(sql: Sql, people: list[Person], kind: Kind, id: UUID) -> None:
    """The agent writes only where everyone that it is answering can."""
    for person in people:
        try:
            await require(sql, person, kind, id, "editor")
        except Refusal:
            raise Refusal("forbidden", f"{person.name} can no longer write here.") from None


async def require_to_grant(sql: Pool | Sql, person: Person, project: UUID, *roles: Role | None) -> None:
    """To give these roles to someone, or take them away."""
    _, mine = await require(sql, person, "project", project, "admin")
    if await sql.fetchval("SELECT private FROM projects WHERE id = $1", project):
        raise Refusal("forbidden", "A private project cannot be shared. Create another project to share.")
    if "owner" in roles and mine != "owner":
        raise Refusal("forbidden", "Only an owner can add or change owners.")


async def is_administrator(sql: Pool | Sql, person: Person) -> bool:
    return bool(await sql.fetchval("SELECT admin AND NOT disabled FROM people WHERE id = $1", person.id))


async def require_administrator(sql: Pool | Sql, person: Person) -> None:
    if not await is_administrator(sql, person):
        raise Refusal("forbidden", "Only an administrator of the site can do this.")


async def require_oversight(sql: Pool | Sql, person: Person, project: UUID | None) -> None:
    """To read the usage and audit log of the site or of a project. Administrators need not be its members."""
    if project is None:
        await require_administrator(sql, person)
    elif not await is_administrator(sql, person):
        await require(sql, person, "project", project, "admin")


async def require_to_invite(sql: Pool | Sql, person: Person, project: UUID | None, role: Role | None) -> bool:
    """Whether the invitation may also make an account. Anyone can own a project, so that alone is not enough."""
    if project is None:
        await require_administrator(sql, person)
    else:
        await require_to_grant(sql, person, project, role)
    return await is_administrator(sql, person) or await sql.fetchval(
        "SELECT anyone_invites FROM sign_in_settings"
    )


async def grants(sql: Pool, person: Person, docs: list[str]) -> dict[str, Grant]:
    granted: dict[str, Grant] = {}
    for pattern, grant in _OWN_PATTERNS.items():
        for own in filter(None, map(pattern.fullmatch, docs)):
            if own.groupdict().get("person", person.id) == person.id:
                granted[own.string] = grant
    for kind, pattern in _SHARED.items():
        matches = filter(None, (pattern.fullmatch(doc) for doc in docs if doc not in granted))
        ids = {match.string: UUID(match[match.lastindex or 0]) for match in matches}
        roles = await _roles(sql, person, kind, list(ids.values()), hold=False) if ids else {}
        for doc, id in ids.items():
            if id in roles:
                is_file, maps = kind in ("text", "table"), ROOTS if kind == "table" else ()
                granted[doc] = Grant(is_file, is_file and at_least(roles[id][1], "editor"), maps)
    return granted
