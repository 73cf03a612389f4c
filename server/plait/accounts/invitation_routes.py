"""Making invitations, and joining by one. A token travels only in bodies, which no log holds."""

from typing import Annotated
from uuid import UUID

from litestar import Response, delete, get, post
from msgspec import Meta, Struct

from plait.accounts import browsers, invitations, people
from plait.accounts.browsers import AnyRequest
from plait.accounts.invitations import Invitation, NewInvitation, Terms
from plait.accounts.routes import Secret, SignIn
from plait.accounts.tokens import Session
from plait.node import Node
from plait.projects import indexes
from plait.projects.shape import Role
from plait_sync.frames import Person
from plait_sync.problems import Refusal


class InvitationRequest(Struct, forbid_unknown_fields=True):
    project_id: UUID | None = None
    role: Role | None = None
    note: Annotated[str, Meta(max_length=100, pattern=r"\A[^\x00-\x1f]*\Z")] = ""
    days: Annotated[int, Meta(ge=1, le=30)] = 7


class Link(Struct):
    token: Secret


class Newcomer(SignIn):
    token: Secret


class Offer(Struct):
    maker: str
    project: UUID | None
    project_name: str | None
    role: Role | None
    makes_account: bool


@post("/invitations", summary="Make an invitation to a project or the site; its token is shown only here")
async def create_invitation(data: InvitationRequest, node: Node, session: Session) -> NewInvitation:
    if (data.project_id is None) != (data.role is None):
        raise Refusal("invalid", "Give a project and a role, or neither for an invitation to the site.")
    async with node.engine.transaction() as tx:
        return await invitations.create(
            tx, session.person, Terms(data.project_id, data.role, data.note, data.days)
        )


@get("/invitations", summary="A project's open invitations or, without `project`, the site's")
async def list_invitations(node: Node, session: Session, project: UUID | None = None) -> list[Invitation]:
    return await invitations.listed(node.engine.pool, session.person, project)


@delete("/invitations/{id:uuid}", summary="Revoke an invitation")
async def revoke_invitation(id: UUID, node: Node, session: Session) -> None:
    async with node.engine.transaction() as tx:
        await invitations.revoke(tx, session.person, id)


@post("/invitations/read", status_code=200, summary="What an invitation offers", security=[{}])
async def read_invitation(data: Link, node: Node) -> Offer:
    async with node.engine.transaction() as tx:
        found = await invitations.find(tx.sql, data.token)
        name = (await indexes.about(tx, found.project))["project"].name if found.project else None
    return Offer(found.maker.name, found.project, name, found.role, found.makes_account)


@post("/invitations/accept", status_code=204, summary="Join an invitation's project")
async def accept_invitation(data: Link, node: Node, session: Session) -> None:
    async with node.engine.transaction() as tx:
        await invitations.accept(
            tx, await invitations.find(tx.sql, data.token), session.person, newcomer=False
        )


@post("/invitations/register", summary="Make an account with an invitation, and sign in", security=[{}])
async def register(data: Newcomer, request: AnyRequest, node: Node) -> Response[Session]:
    browsers.refuse_other_sites(request, node)
    # A stranger gets no further than this, so cannot make the server hash passwords.
    async with node.engine.transaction() as tx:
        await invitations.find(tx.sql, data.token, newcomer=True)
    password = await people.hash_password(data.password)
    async with node.engine.transaction() as tx:
        person = await people.add(tx, data.name, password)
        await invitations.accept(
            tx, await invitations.find(tx.sql, data.token, newcomer=True), person, newcomer=True
        )
    session, cookies = await browsers.enter(request, node, person.id)
    return Response(session, cookies=cookies)


@get("/colleagues", summary="The people who share a project with you; for an administrator, everyone")
async def list_colleagues(node: Node, session: Session) -> list[Person]:
    rows = await node.engine.pool.fetch(
        """SELECT id, name FROM people WHERE NOT disabled AND ($2 OR id IN (
            SELECT theirs.person FROM members mine JOIN members theirs USING (project) WHERE mine.person = $1
        )) ORDER BY folded_name""",
        *(session.person.id, session.admin),
    )
    return [Person(str(id), name) for id, name in rows]


ROUTES = [
    create_invitation,
    list_invitations,
    revoke_invitation,
    read_invitation,
    accept_invitation,
    register,
    list_colleagues,
]
