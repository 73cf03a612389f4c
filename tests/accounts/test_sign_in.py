import aiohttp
import pytest
from websockets import InvalidStatus
from websockets.asyncio.client import connect

from plait_sync.problems import Refusal
from tests.accounts.visitor import Visitor
from tests.support.account import Refused


@pytest.fixture
async def browser():
    async with aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True)) as http:
        yield http


async def sign_in(browser, workspace, name, password):
    return await browser.post(f"{workspace.url}/api/session", json={"name": name, "password": password})


async def test_the_printed_link_makes_one_account_and_it_is_the_administrator(own_workspace, browser):
    url, token = f"{own_workspace.url}/api/setup", own_workspace.setup_link.partition("#")[2]
    body = {"token": token, "name": "owner", "password": "long enough"}
    assert (await browser.post(url, json=body | {"token": "guess"})).status == 403
    assert "8 to" in (await (await browser.post(url, json=body | {"password": "short"})).json())["message"]
    assert await (await browser.get(url)).json() == {"needed": True}
    assert (await browser.post(url, json=body)).ok
    assert (await (await browser.get(f"{own_workspace.url}/api/session")).json())["admin"]
    assert (await browser.post(url, json=body | {"name": "second"})).status == 409
    assert await (await browser.get(url)).json() == {"needed": False}


async def test_a_name_signs_in_whatever_its_case_and_spacing(workspace, owner, browser):
    response = await sign_in(browser, workspace, f" {owner.name.upper()} ", owner.password)
    assert (await response.json())["person"] == {"id": owner.id, "name": owner.name}
    assert "HttpOnly" in response.headers["set-cookie"]


async def test_a_wrong_password_and_an_unknown_name_get_the_same_answer(workspace, owner, browser):
    wrong = await sign_in(browser, workspace, owner.name, "not the password")
    unknown = await sign_in(browser, workspace, "nobody", "not the password")
    assert wrong.status == unknown.status == 401
    assert await wrong.json() == await unknown.json()


async def test_guessing_is_cut_off(workspace, owner, browser):
    assert [(await sign_in(browser, workspace, owner.name, "guess")).status for _ in range(11)] == [
        401
    ] * 10 + [429]
    assert (await sign_in(browser, workspace, owner.name, owner.password)).status == 429


async def test_an_api_token_works_until_it_is_revoked_and_only_its_digest_is_stored(workspace, owner):
    made = await owner.call("POST", "/api/tokens", {"name": "script"})
    assert await owner.call("GET", "/api/tokens") == [{key: made[key] for key in ("id", "name", "created")}]
    assert made["token"] not in str(await workspace.sql("SELECT * FROM tokens"))
    session, owner.token = owner.token, made["token"]
    device = await owner.connect()
    await device.open("site")
    await owner.call("DELETE", f"/api/tokens/{made['id']}")
    with pytest.raises(Refusal, match="signed out"):
        await device.until(lambda: False)
    with pytest.raises(Refused, match="Sign in"):
        await owner.new_chat()
    owner.token = session
    assert await owner.call("GET", "/api/tokens") == []


async def test_changing_the_password_signs_other_browsers_out(workspace, owner, browser):
    await sign_in(browser, workspace, owner.name, owner.password)
    with pytest.raises(Refused, match="current password is wrong"):
        await owner.call("PUT", "/api/password", {"current": "wrong", "password": "a new password"})
    await owner.call("PUT", "/api/password", {"current": owner.password, "password": "a new password"})
    assert (await browser.get(f"{workspace.url}/api/session")).status == 401
    assert (await owner.call("GET", "/api/session"))["person"]["id"] == owner.id
    assert (await sign_in(browser, workspace, owner.name, "a new password")).ok


@pytest.mark.parametrize("origin", [None, "null", "http://other.example", "http://127.0.0.1:1"])
async def test_c1_a_cookie_is_no_good_from_another_origin(workspace, owner, origin):
    cookie = {"cookie": f"plait_session={owner.token}"}

    async def make_token(origin):
        headers = cookie | ({"origin": origin} if origin else {})
        return (
            await workspace.http.post(f"{workspace.url}/api/tokens", json={"name": "x"}, headers=headers)
        ).status

    assert (await make_token(origin), await make_token(workspace.url)) == (403, 201)
    with pytest.raises(InvalidStatus, match="403"):
        await connect(workspace.sync_url, origin=origin, additional_headers=cookie)
    async with connect(workspace.sync_url, origin=workspace.url, additional_headers=cookie) as socket:
        assert owner.id.encode() in await socket.recv()


async def test_a_host_name_that_is_not_the_servers_is_refused(owner):
    response = await owner.request("GET", "/api/session", headers={"host": "rebound.example"})
    assert response.status == 403
    assert "PLAIT_URL" in (await response.json())["message"]


async def test_a_browser_learns_whether_its_session_was_ended_or_only_lost(workspace, owner):
    ended, lost = Visitor(workspace), Visitor(workspace)
    await (await ended.sign_in(owner.name, owner.password)).call("DELETE", "/api/session")
    token = (await lost.sign_in(owner.name, owner.password)).token
    assert (await lost.call("GET", "/api/visitor"))["session"]["person"]["id"] == owner.id
    await workspace.sql("DELETE FROM tokens WHERE digest = sha256($1)", token.encode())
    answers = [await each.call("GET", "/api/visitor") for each in (ended, lost, Visitor(workspace))]
    assert [(it["session"], it["keeps_copies"]) for it in answers] == [
        (None, False),
        (None, True),
        (None, False),
    ]
