import json

import pytest
from aiohttp import web

from plait.agent.tools.tool import ToolError
from plait.outside.connections import address
from tests.support.account import Refused
from tests.support.scripted_model import ToolCall
from tests.support.scripted_web import KEY, Service, drop, redirect, respond
from tests.support.tool_cards import Card, outcomes
from tests.support.transcript import cards

BASE = "https://shop.test/v1"
ORDER = "send__Shop", {"method": "POST", "path": "/orders", "body": '{"item": "чай"}'}


def get(path):
    return "get__Shop", {"path": path}


@pytest.fixture
async def shop(site, owner):
    return await Service.add(
        owner, owner.project, "connection", "Shop", f"{site.url}/v1", key=KEY, writes=True
    )


def test_path_stays_under_the_saved_address():
    for path in ("items?a=..", "/items?a=..", f"{BASE}/items?a=.."):
        assert address(f"{BASE}/", path) == f"{BASE}/items?a=.."
    assert address("https://shop.test", "@other.test/") == "https://shop.test/@other.test/"
    for path in (
        "../admin",
        "/a/%2E%2e/b",
        "/%252e%252e/",
        "/..;/b",
        "/..\\b",
        "/..#",
        f"{BASE}0/",
        "https://other.test/v1",
    ):
        with pytest.raises(ToolError):
            address(BASE, path)


async def test_key_is_added_on_the_way_out_and_is_shown_to_nobody(
    workspace, site, other_site, shop, turn, owner, model
):
    async def echo(request):
        return web.json_response({"you": request.headers["authorization"], "next": f"{site.url}/v1/away"})

    site.routes = {"/v1/me": echo, "/v1/away": redirect(other_site.url)}
    me, away, composed = await turn(get("me"), get("/away"), get("/me?note=private"))
    assert site.seen[0].headers["authorization"] == f"Bearer {KEY}"
    assert "Bearer [secret Shop]" in me["result"]
    assert away["result"].startswith("302 Found") and other_site.seen == []
    assert composed["status"] == "approval"
    uses = await workspace.sql(
        "SELECT subject, detail FROM audit WHERE action = 'secret.used' AND project = $1", owner.project
    )
    assert [*map(tuple, uses)] == [("Shop", "get__Shop")] * 2
    stored = await workspace.sql("SELECT services::text, encode(sealed_key, 'escape') FROM services")
    assert KEY not in json.dumps(
        [await shop.shown(), [it.body for it in model.requests], [*map(tuple, stored)]]
    )

    with pytest.raises(Refused, match="enter the key again"):
        await shop.save(url=other_site.url, key=None)
    await shop.save(key=None, header="X-Api-Key", writes=False)
    await turn(get("/other"), decide="allow")
    assert site.seen[-1].headers["x-api-key"] == KEY
    assert "send__Shop" not in model.requests[0].tools


async def test_change_waits_for_approval_and_a_lost_reply_is_an_unknown_outcome(
    site, shop, turn, owner, model
):
    site.routes["/v1/orders"] = respond(422, text="No such item")
    (card,) = await turn(ORDER)
    assert (card["status"], site.seen) == ("approval", [])
    (card,) = await turn(ORDER, decide="always")
    assert card["status"] == "failed" and "No such item" in card["result"]
    assert (site.seen[0].method, site.seen[0].body) == ("POST", '{"item": "чай"}')

    site.routes["/v1/orders"] = drop
    assert (await turn(ORDER))[0]["status"] == "approval", "the shop's answer is untrusted content"
    model.reset()
    for _ in range(2):
        model.reply(ToolCall(*ORDER))
    await owner.say(clean := await owner.new_chat(), "Go")
    lost, again = cards((await Card.shown(owner, clean, "approval")).answer)
    assert (lost["status"], again["status"], again["approval"]["repeat"]) == ("unknown", "approval", True)
    assert len(site.seen) == 2


async def test_approval_is_void_once_the_connection_points_elsewhere(
    site, other_site, shop, turn, owner, chat
):
    await turn(ORDER)
    await shop.save(url=other_site.url)
    await (await Card.shown(owner, chat, "approval")).decide(owner, "always")
    assert outcomes((await owner.settled(chat))[-1]) == ["void"]
    assert (await turn(ORDER))[0]["status"] == "approval"
    assert site.seen == other_site.seen == []


async def test_projects_service_is_out_of_reach_of_other_projects(site, shop, editor, model):
    await editor.ask(await editor.new_chat(), "Hello")
    assert "get__Shop" not in model.requests[0].tools
    with pytest.raises(Refused, match="404"):
        await editor.call("DELETE", f"{shop.path}?project={editor.project}")
    with pytest.raises(Refused, match="409"):
        await editor.call("PUT", shop.path, shop.settings | {"project": editor.project, "key": None})
    with pytest.raises(Refused, match="400"):
        await Service.add(editor, editor.project, "program", "Mine", site.url)
