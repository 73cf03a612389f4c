import asyncio
from uuid import uuid4

import pytest

from tests.accounts.visitor import Visitor, invite, status_of
from tests.support.account import Refused, records


async def roles(account, project):
    """By name, as the project's index shows them, which must be as the rows have them."""
    shown = records(await (await account.connect()).open(f"project:{project}"), "members")
    rows = await account.workspace.sql("SELECT person::text, role FROM members WHERE project = $1", project)
    assert {id: member["role"] for id, member in shown.items()} == dict(map(tuple, rows))
    return {member["name"]: member["role"] for member in shown.values()}


def set_role(actor, project, member, role):
    return actor.command("member.set", project_id=project, user=member.name, role=role)


def accept(account, token):
    return account.call("POST", "/api/invitations/accept", {"token": token})


def new_name():
    return f"newcomer {uuid4()}"


async def test_a_viewer_may_leave_and_do_nothing_else_to_their_role(owner, guest):
    project = await owner.new_project(viewer=guest)
    assert await roles(guest, project) == {owner.name: "owner", guest.name: "viewer"}
    assert await status_of(set_role(guest, project, guest, "editor")) == 403
    await set_role(guest, project, guest, None)
    assert await roles(owner, project) == {owner.name: "owner"}


async def test_an_admin_cannot_touch_an_owner(owner, guest):
    project = await owner.new_project(admin=guest)
    for role in ("editor", None):
        assert await status_of(set_role(guest, project, owner, role)) == 403


async def test_a_private_project_is_never_shared(owner, guest):
    for request in (set_role(owner, owner.project, guest, "viewer"), invite(owner, owner.project, "viewer")):
        with pytest.raises(Refused, match="private project"):
            await request
    assert await status_of(set_role(owner, owner.project, owner, None)) == 409


async def test_two_owners_leaving_at_once_leave_one(owner, guest):
    project = await owner.new_project(owner=guest)
    statuses = await asyncio.gather(
        *(status_of(set_role(each, project, each, None)) for each in (owner, guest))
    )
    assert sorted(statuses) == [200, 409]
    last = (owner, guest)[statuses.index(409)]
    assert await status_of(set_role(last, project, last, "admin")) == 409
    assert await roles(last, project) == {last.name: "owner"}


async def test_a_project_is_not_left_to_a_disabled_owner(administrator, owner, guest):
    project = await owner.new_project(owner=guest)
    await administrator.call("PATCH", f"/api/admin/people/{guest.id}", {"disabled": True})
    assert await status_of(set_role(owner, project, owner, None)) == 409


async def test_an_invitation_makes_an_account_with_its_role_and_is_stored_as_a_digest(
    workspace, administrator
):
    project = await administrator.new_project()
    token, visitor = await invite(administrator, project, "editor", note="Design"), Visitor(workspace)
    offer = await visitor.call("POST", "/api/invitations/read", {"token": token})
    assert (offer["maker"], offer["project_name"], offer["role"]) == (administrator.name, "Shared", "editor")
    listed = await administrator.call("GET", f"/api/invitations?project={project}")
    assert [invitation["note"] for invitation in listed] == ["Design"]
    assert token not in str([listed, await workspace.sql("SELECT * FROM invitations"), workspace.log])

    assert await status_of(visitor.register(token, administrator.name)) == 409
    newcomer = await visitor.register(token, new_name())
    assert (await roles(newcomer, project))[newcomer.name] == "editor"
    assert not (await newcomer.call("GET", "/api/session"))["admin"]
    assert await administrator.call("GET", f"/api/invitations?project={project}") == []


async def test_of_several_who_race_for_one_invitation_one_gets_in(workspace, administrator):
    project = await administrator.new_project()
    token, names = await invite(administrator, project, "viewer"), [new_name() for _ in range(3)]
    members = [await workspace.account("guest") for _ in range(3)]
    for racers in ([Visitor(workspace).register(token, name) for name in names], None):
        if racers is None:
            token = await invite(administrator, project, "viewer")
            racers = [accept(member, token) for member in members]
        assert sorted(await asyncio.gather(*map(status_of, racers))) == [200, 404, 404]
    assert len(await roles(administrator, project)) == 3
    assert len(await workspace.sql("SELECT FROM people WHERE name = ANY($1)", names)) == 1


async def test_expired_revoked_and_unknown_invitations_get_one_answer(workspace, owner, guest):
    project = await owner.new_project()
    expired, revoked = [await invite(owner, project, "viewer", days=days) for days in (1, 2)]
    await workspace.sql(
        "UPDATE invitations SET expires = expires - interval '1 day' WHERE project = $1", project
    )
    [left] = await owner.call("GET", f"/api/invitations?project={project}")
    await owner.call("DELETE", f"/api/invitations/{left['id']}")
    for token in (expired, revoked, "unknown"):
        with pytest.raises(Refused, match="used or revoked, or has expired"):
            await accept(guest, token)


async def test_an_invitation_raises_a_role_and_is_not_spent_on_someone_who_has_it(owner, guest):
    project = await owner.new_project(viewer=guest)
    token = await invite(owner, project, "editor")
    await accept(owner, token)
    await accept(guest, token)
    assert await roles(owner, project) == {owner.name: "owner", guest.name: "editor"}


@pytest.mark.parametrize(
    ("offered", "demoted_to"), [("viewer", None), ("viewer", "editor"), ("owner", "admin")]
)
async def test_an_invitation_is_void_for_good_once_its_maker_loses_the_right(
    workspace, owner, guest, offered, demoted_to
):
    maker = await workspace.account("maker")
    project = await owner.new_project(owner=maker)
    token = await invite(maker, project, offered)
    for role in (demoted_to, "owner"):
        await set_role(owner, project, maker, role)
        assert await status_of(accept(guest, token)) == 404


@pytest.mark.parametrize("change", [{"admin": False}, {"disabled": True}])
async def test_a_site_invitation_goes_with_its_administrator(workspace, administrator, change):
    maker = await workspace.account("maker", admin=True)
    token = await invite(maker)
    await administrator.call("PATCH", f"/api/admin/people/{maker.id}", change)
    assert await status_of(Visitor(workspace).register(token, new_name())) == 404


async def test_only_administrators_bring_new_people_unless_they_let_everyone(
    workspace, administrator, owner, guest
):
    project = await owner.new_project()
    before = await invite(owner, project, "viewer")
    await administrator.call("PUT", "/api/admin/inviting", {"anyone_invites": True})
    during, unused = await invite(owner, project, "viewer"), await invite(owner, project, "viewer")
    assert await status_of(Visitor(workspace).register(before, new_name())) == 403
    await Visitor(workspace).register(during, new_name())
    await administrator.call("PUT", "/api/admin/inviting", {"anyone_invites": False})
    assert await status_of(Visitor(workspace).register(unused, new_name())) == 403
    await accept(guest, unused)


async def test_names_are_suggested_only_among_those_who_share_a_project(workspace, owner, guest):
    await workspace.account("outsider")
    await owner.new_project(viewer=guest)
    assert [person["name"] for person in await guest.call("GET", "/api/colleagues")] == [
        guest.name,
        owner.name,
    ]
