"""The protocol's reference server, as a program and over HTTP, and what only the operator can set."""

import asyncio
import json
import re
import shutil
from pathlib import Path

import psutil
import pytest

from plait.embedded.errors import SetupError
from plait.outside import programs
from tests.conftest import assert_no_fault
from tests.sandbox.scripts import have_ended
from tests.support.account import Refused
from tests.support.scripted_model import ToolCall
from tests.support.scripted_web import KEY, McpServer, Service, Site, hang, redirect
from tests.support.tool_cards import approve
from tests.support.transcript import cards
from tests.support.waiting import until
from tests.support.workspace import ROOT, Workspace

EVERYTHING = ROOT / "node_modules/@modelcontextprotocol/server-everything/dist/index.js"


@pytest.fixture(scope="module")
async def allowed_site():
    async with Site.running() as site:
        yield site


@pytest.fixture(scope="module")
async def reference_port():
    server = await asyncio.create_subprocess_exec(
        *(shutil.which("node"), Path(__file__).with_name("everything.mjs")),
        stdout=asyncio.subprocess.DEVNULL,
        stderr=asyncio.subprocess.PIPE,
        env={},
    )
    async for line in server.stderr:
        if port := re.fullmatch(rb"port (\d+)\n", line):
            break
    yield int(port[1])
    server.kill()
    await server.wait()


@pytest.fixture(scope="module")
async def configured(tmp_path_factory, allowed_site, reference_port):
    file = tmp_path_factory.mktemp("mcp") / "mcp.json"
    local = {
        "command": shutil.which("node"),
        "args": [str(EVERYTHING), "stdio"],
        "env": {"GREETING": "Hello", "SHOP_KEY": KEY},
    }
    file.write_text(
        json.dumps({"mcpServers": {"Local": local, "Missing": {"command": str(file.with_name("none"))}}})
    )
    allowed = f"127.0.0.1:{allowed_site.port}, 127.0.0.1:{reference_port}"
    async with Workspace.running(PLAIT_MCP_CONFIG=str(file), PLAIT_ALLOW_PRIVATE=allowed) as workspace:
        yield workspace
        assert_no_fault(workspace.log)


@pytest.fixture
async def workspace(configured):
    yield configured
    await configured.tidy()


async def test_reference_server_works_over_http(reference_port, owner, turn, model):
    url = f"http://127.0.0.1:{reference_port}/mcp"
    service = await Service.add(owner, owner.project, "mcp", "Reference", url)
    assert not any(tool["problem"] for tool in (await service.tools()).values())
    for name in ("get-tiny-image", "get-structured-content"):
        await service.mark(name, "safe")
    total, image, invalid = await turn(
        ("mcp__Reference__get-sum", {"a": 19, "b": 23}),
        ("mcp__Reference__get-tiny-image", {}),
        ("mcp__Reference__get-structured-content", {"location": 7}),
        decide="allow",
    )
    assert "42" in total["result"] and image["status"] == "done"
    assert invalid["status"] == "failed" and "location" in invalid["result"]
    assert model.rejections == []


async def test_operators_program_runs_without_the_servers_secrets(admin, turn):
    async def listed():
        services = (await admin.call("GET", "/api/services"))["services"]
        return len(services) == 2 and all(it["tools"] or it["problem"] for it in services) and services

    local, missing = await until(listed)
    assert "could not be run" in missing["problem"]
    with pytest.raises(Refused, match="PLAIT_MCP_CONFIG"):
        await admin.call("DELETE", f"/api/services/{local['id']}")
    (card,) = await turn(("mcp__Local__get-env", {}), decide="allow")
    assert "GREETING" in card["result"] and "PLAIT_" not in card["result"]
    assert "[secret SHOP_KEY]" in card["result"]


async def test_session_lasts_between_a_chats_calls_and_is_not_shared(reference_port, owner, turn, model):
    service = await Service.add(
        owner, owner.project, "mcp", "Reference", f"http://127.0.0.1:{reference_port}/mcp"
    )
    await service.mark("toggle-subscriber-updates", "safe")
    toggle = "mcp__Reference__toggle-subscriber-updates", {}
    (first,) = await turn(toggle)
    model.reply(ToolCall(*toggle))
    (elsewhere,) = cards(await owner.ask(await owner.new_chat(), "Go"))
    (second,) = await turn(toggle)
    assert [card["result"].split()[0] for card in (first, elsewhere, second)] == [
        "Started",
        "Started",
        "Stopped",
    ]


async def test_no_tool_reaches_a_private_address_that_is_not_allowed(allowed_site, site, admin, owner, turn):
    allowed_site.routes["/"] = redirect(site.url)
    for kind in ("mcp", "searxng"):
        with pytest.raises(Refused, match="private address"):
            await Service.add(admin, None, kind, "Inner", site.url)
    await Service.add(owner, owner.project, "connection", "Inner", site.url)
    urls = [site.url, f"http://localhost:{site.port}", allowed_site.url]
    made = await turn(
        *(("read_page", {"url": url}) for url in urls), ("get__Inner", {"path": ""}), text=" ".join(urls)
    )
    assert ["private address" in card["result"] for card in made] == [True] * 4
    assert (allowed_site.paths, site.seen) == (["/"], [])


async def test_call_is_not_repeated_after_a_restart_or_a_hang(
    workspace, allowed_site, owner, chat, turn, model
):
    server = McpServer(allowed_site, order=hang)
    await Service.add(owner, owner.project, "mcp", "Shop", server.url, key=KEY)
    order = "mcp__Shop__order", {}
    await turn(("mcp__Local__echo", {"message": "Hi"}), decide="allow")
    started = [
        it for it in psutil.Process(workspace.server.pid).children() if str(EVERYTHING) in it.cmdline()
    ]
    await turn(order)
    await approve(owner, chat)
    await until(lambda: server.calls)
    assert await workspace.stop() == 0
    assert started
    await until(lambda: have_ended(started))

    await workspace.start(PLAIT_MCP_SECONDS="2", PLAIT_MCP_CONFIG=None)
    (cut_off,) = cards((await owner.settled(chat))[-1])
    assert (cut_off["status"], len(server.calls)) == ("unknown", 1)
    hung, after = await turn(order, ("list_files", {}), decide="allow")
    assert (hung["status"], hung["approval"]["repeat"], after["status"]) == ("timed_out", True, "done")
    assert not any(name.startswith("mcp__Local") for name in model.requests[-1].tools)
    await workspace.stop()
    await workspace.start()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "truncated"),
        ('{"mcpServers": {"a": {"url": "x"}}}', "needs a command"),
        ('{"mcpServers": {"a": {"command": " "}}}', "needs a command"),
        ('{"mcpServers": {"a/b": {"command": "x"}}}', "Rename"),
    ],
)
def test_wrong_file_of_programs_names_the_cause(tmp_path, text, cause):
    (tmp_path / "mcp.json").write_text(text)
    with pytest.raises(SetupError, match=cause):
        programs.configured(str(tmp_path / "mcp.json"))
