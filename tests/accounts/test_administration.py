import asyncio

import pytest

from plait.accounts import attempts
from plait_sync.frames import SIGNED_OUT
from tests.accounts.visitor import PASSWORD, Visitor, status_of
from tests.operating.command_line import assert_done, plait
from tests.support.account import Refused
from tests.sync.line import Line


def change(administrator, person, **fields):
    return administrator.call("PATCH", f"/api/admin/people/{person.id}", fields)


async def test_a_device_is_listed_and_signing_it_out_closes_its_socket_alone(workspace, owner, guest):
    phone = await Visitor(workspace, user_agent="A phone").sign_in(owner.name, owner.password)
    await workspace.sql("UPDATE tokens SET used = 'epoch' WHERE person = $1", owner.id)
    here, there = await Line.open(owner), await Line.open(phone)
    mine, other = await owner.call("GET", "/api/devices")
    assert (mine["current"], other["current"], other["user_agent"]) == (True, False, "A phone")
    assert other["used"] >= other["created"]
    await guest.call("DELETE", f"/api/devices/{other['id']}")
    await phone.new_chat()
    await owner.call("DELETE", f"/api/devices/{other['id']}")
    assert await there.close_code() == SIGNED_OUT
    assert await here.so_far() == []


async def test_signing_in_ends_the_session_that_the_browser_had(workspace, owner, guest):
    visitor = Visitor(workspace)
    line = await Line.open(await visitor.sign_in(owner.name, owner.password))
    await visitor.sign_in(guest.name, guest.password)
    assert await line.close_code() == SIGNED_OUT


async def test_a_disabled_account_is_shut_out_until_it_is_enabled(workspace, administrator, guest):
    line, script = await Line.open(guest), await guest.call("POST", "/api/tokens", {"name": "script"})
    await change(administrator, guest, disabled=True)
    assert await line.close_code() == SIGNED_OUT
    with pytest.raises(Refused, match="disabled"):
        await Visitor(workspace).sign_in(guest.name, guest.password)
    await change(administrator, guest, disabled=False)
    await Visitor(workspace).sign_in(guest.name, guest.password)
    guest.token = script["token"]
    assert await status_of(guest.new_chat()) == 401


async def test_the_site_keeps_an_administrator(workspace, administrator, guest):
    others = await workspace.sql(
        "UPDATE people SET admin = false WHERE admin AND id <> $1 RETURNING id", administrator.id
    )
    workspace.cleanup.push_async_callback(
        workspace.sql, "UPDATE people SET admin = true WHERE id = ANY($1)", [id for (id,) in others]
    )
    assert await status_of(change(administrator, administrator, disabled=True)) == 409
    await change(administrator, guest, admin=True)
    both = (administrator, guest)
    assert sorted(await asyncio.gather(*(status_of(change(each, each, admin=False)) for each in both))) == [
        200,
        409,
    ]


async def guess(workspace, name, address, **options):
    return await status_of(Visitor(workspace, address=address, **options).sign_in(name, "a guess"))


async def bring_near(workspace, limit, condition, *values):
    """Leaves one attempt in a count, as if the others had been made."""
    assert await workspace.sql(
        f"UPDATE attempts SET count = {limit - 1} WHERE {condition} RETURNING 1", *values
    )


async def test_one_network_cannot_try_many_names(workspace, owner):
    assert await guess(workspace, "first name", "2001:db8::1") == 401
    await bring_near(workspace, attempts.PER_ADDRESS, "name = '' AND source LIKE '%2001:db8::/64'")
    assert [await guess(workspace, f"name {n}", f"2001:db8::{n}") for n in (2, 3)] == [401, 429]
    await Visitor(workspace, address="2001:db8:1::1").sign_in(owner.name, owner.password)


async def test_many_addresses_cannot_try_one_name_or_shut_its_owner_out(workspace, owner):
    usual = Visitor(workspace)
    await usual.sign_in(owner.name, owner.password)
    await usual.call("DELETE", "/api/session")
    await workspace.sql("DELETE FROM attempts")
    assert await guess(workspace, owner.name, "192.0.2.1") == 401
    await bring_near(workspace, attempts.PER_NAME, "source = ''")
    assert [await guess(workspace, owner.name, f"192.0.2.{n}") for n in (2, 3)] == [401, 429]
    assert await status_of(Visitor(workspace).sign_in(owner.name, owner.password)) == 429
    await usual.sign_in(owner.name, owner.password)
    await workspace.sql(
        "UPDATE attempts SET until = until - make_interval(mins => $1)", attempts.WINDOW_MINUTES
    )
    await Visitor(workspace).sign_in(owner.name, owner.password)


async def test_a_burst_across_nodes_shares_one_limit_which_a_reset_lifts(workspace, owner):
    urls = [workspace.url, f"http://{await workspace.start_node()}"]
    node = workspace.processes[-1]
    statuses = await asyncio.gather(*(guess(workspace, owner.name, "192.0.2.9", url=url) for url in urls * 8))
    await workspace.stop(node)
    assert sorted(statuses) == [401] * attempts.PER_NAME_AND_SOURCE + [429] * 6

    assert_done(
        await plait("user", "password", owner.name, "--data", workspace.data, typed=f"{PASSWORD}\n" * 2)
    )
    await Visitor(workspace, address="192.0.2.9").sign_in(owner.name, PASSWORD)
    assert await status_of(owner.new_chat()) == 401
