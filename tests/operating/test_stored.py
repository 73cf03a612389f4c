"""What each release stored, on the server and on a device, opens whole in this one."""

import hashlib
import json
from importlib.metadata import version

import pytest

from plait.vault import Vault
from tests.accounts.visitor import Visitor
from tests.device.browsers import Node, essentials
from tests.device.wire import Wire
from tests.operating.command_line import assert_done, plait
from tests.operating.inside import found
from tests.operating.make_stored import STORED
from tests.support.account import Account, Refused
from tests.support.tool_cards import outcomes
from tests.support.transcript import said
from tests.support.waiting import until
from tests.support.workspace import Workspace


def test_this_version_has_its_fixtures():
    assert (STORED / version("plait")).is_dir(), "Run `python -m tests.operating.make_stored`."


async def signed_in(workspace, person):
    """By password, since a stored session would expire."""
    account = Account(workspace, **person, token="", project=None)
    response = await account.request(
        "POST", "/api/session", json={"name": account.name, "password": account.password}
    )
    account.token = response.cookies["plait_session"].value
    return account


@pytest.mark.parametrize("release", sorted(path.name for path in STORED.iterdir()))
async def test_a_backup_and_a_device_that_is_ahead_of_it_open_and_meet(release):
    class Restored(Workspace):
        async def start(self):
            assert_done(await plait("restore", STORED / release / "backup.zip", "--data", self.data))
            await super().start()

    site = json.loads((STORED / release / "site.stored").read_text())
    chat, doc = site["chat"], f"file:{site['canvas']}"
    async with Restored.running(PLAIT_SEARCH="true") as workspace:
        owner = await signed_in(workspace, site["owner"])
        # Nothing shows what the site did after this backup, so only its administrator gets in unasked.
        assert len(await owner.call("GET", "/api/devices")) == 1
        [editor] = await owner.call("GET", "/api/admin/waiting")
        assert editor["roles"] == [["Shared", "editor"]]
        with pytest.raises(Refused, match="restored from a backup"):
            await Visitor(workspace).sign_in(editor["name"], owner.password)
        await owner.call("POST", "/api/admin/waiting", {"people": [editor["id"]]})
        await (await Visitor(workspace).sign_in(editor["name"], owner.password)).messages(chat)
        assert essentials(await owner.messages(chat)) == site["messages"]
        for file, digest in site["files"].items():
            assert hashlib.sha256(await owner.file_bytes(file)).hexdigest() == digest
        assert await owner.file_bytes(site["canvas"], "?version=1") == "First draft 😀\n".encode()
        assert outcomes((await owner.messages(site["waiting"]))[-1]) == ["unknown"]
        [(sealed,)] = await workspace.sql("SELECT sealed FROM secrets")
        assert Vault.open(None, workspace.data / "secret.key").unseal(sealed) == "a stored secret"

        node, wire = await Node.start(), await Wire.start(workspace.url)
        workspace.cleanup.push_async_callback(wire.close)
        workspace.cleanup.push_async_callback(node.stop)
        wire.unplug()
        browser = await node.browser(wire.url, owner)
        await browser.importStore(site["store"])
        tab, text = await browser.tab(), f"[saved][offline]{site['text']}"
        await tab.shows(doc, text)

        async def shows(messages):
            return await tab.transcript(chat) == messages

        await until(lambda: shows(site["messages"]))

        # The same server, as an app that speaks an older protocol finds it.
        wire.protocol = 0
        wire.plug_in()
        await tab.reaches(link="outdated", work="on_device")
        await tab.close()
        store, browser = await browser.exportStore(), await node.browser(workspace.url, owner)
        await browser.importStore(store)
        tab = await browser.tab()
        await tab.shows(doc, text)
        await tab.reaches(link="online", work="saved", returned=[])
        assert await owner.file_text(site["canvas"]) == text
        messages = await owner.settled(chat)
        assert said(messages)[:-1] == [*said(site["messages"]), "Sent offline"]
        assert "Attached offline" in messages[-1]["text"]
        await until(lambda: shows(essentials(messages)))
        assert site["canvas"] in await until(lambda: found(owner, "draft"), 200)
        assert workspace.outside.effects == []
        assert "Traceback" not in workspace.log
