"""Records this version's backup and device store, which every later version must open.

    python -m tests.operating.make_stored

Run it once for each release. Never change or remove the folder of a version that has been released.
"""

import asyncio
import hashlib
import json
import random
import shutil
from importlib.metadata import version
from pathlib import Path
from uuid import uuid4

from tests.device.browsers import Node, essentials
from tests.device.wire import Wire
from tests.operating.command_line import assert_done, plait
from tests.operating.inside import found
from tests.support.scripted_model import ToolCall
from tests.support.tool_cards import Card, order
from tests.support.waiting import until
from tests.support.workspace import Workspace

STORED = Path(__file__).with_name("stored")


async def fill(workspace, owner, project):
    """Returns what to find again."""
    canvas = await owner.new_file("notes/план.md", "First draft 😀\n", project)
    picture = await owner.upload_file("picture.bin", random.Random(0).randbytes(2000), project)
    sheet, table = await owner.upload_file("stock.csv", b"item,count\r\ntea,3\r\n", project), str(uuid4())
    await owner.command("table.import", file_id=sheet, table_id=table, path="Stock")
    trashed = await owner.new_file("old.md", "Thrown away", project)
    await owner.command("file.delete", file_id=trashed)
    await owner.call("PUT", "/api/secrets", {"name": "SHOP", "value": "a stored secret", "project": project})
    chat, waiting = await owner.new_chat(project), await owner.new_chat(project)
    workspace.model.reply(
        ToolCall("edit_file", {"path": "/notes/план.md", "old": "", "new": "By the agent\n"})
    )
    workspace.model.reply("Edited.")
    await owner.ask(chat, "Add a line", attachments=[await owner.attachment("brief.txt", b"Be brief.")])
    assert "By the agent" in await owner.file_text(canvas)
    await workspace.tidy()
    workspace.model.reply(order())
    await owner.say(waiting, "Order tea")
    await Card.shown(owner, waiting, "approval")
    files = (canvas, picture, sheet, table, trashed)
    return {
        "project": project,
        "chat": chat,
        "waiting": waiting,
        "canvas": canvas,
        "messages": essentials(await owner.messages(chat)),
        "files": {file: hashlib.sha256(await owner.file_bytes(file)).hexdigest() for file in files},
        "text": await owner.file_text(canvas),
    }


async def go_ahead(workspace, owner, site):
    """A device saves an edit that the backup lacks, then works offline. Returns its store."""
    node, wire, doc = await Node.start(), await Wire.start(workspace.url), f"file:{site['canvas']}"
    browser = await node.browser(wire.url, owner)
    tab = await browser.tab()

    async def has_chat():
        return await tab.transcript(site["chat"]) == site["messages"]

    await until(has_chat)
    await tab.shows(doc, site["text"])
    await tab.type(doc, "[saved]", "")
    await tab.reaches(work="saved")
    wire.unplug()
    await tab.type(doc, "[offline]", "[saved]")
    upload = await tab.upload("late.txt", "Attached offline")
    attachments = [{"upload_id": upload, "file_id": str(uuid4()), "name": "late.txt"}]
    command = {
        "type": "message.send",
        "chat_id": site["chat"],
        "text": "Sent offline",
        "attachments": attachments,
    }
    await tab.send(command, {"lane": site["chat"], "uploads": [upload]})
    await tab.reaches(work="on_device")
    await tab.close()
    store = await browser.exportStore()
    await node.stop()
    await wire.close()
    return store


async def main():
    folder = STORED / version("plait")
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    async with Workspace.running(PLAIT_SEARCH="true") as workspace:
        owner = await workspace.account("owner", admin=True)
        site = await fill(workspace, owner, await owner.new_project(editor=await workspace.account("editor")))
        await until(lambda: found(owner, "draft"), 300)
        # These name the machine that it was made on.
        await workspace.sql("UPDATE installation SET home = NULL")
        await workspace.sql("UPDATE search_state SET host = NULL, url = NULL")
        assert_done(await plait("backup", folder / "backup.zip", "--with-key", "--data", workspace.data))
        (folder / "backup.zip").chmod(0o644)
        site["store"] = await go_ahead(workspace, owner, site)
        site["owner"] = {"id": owner.id, "name": owner.name, "password": owner.password}
    (folder / "site.stored").write_text(json.dumps(site, indent=1, ensure_ascii=False) + "\n")
    print(f"Wrote {folder}.")


if __name__ == "__main__":
    asyncio.run(main())
