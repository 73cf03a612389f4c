import asyncio
import io
import json
import zipfile
from uuid import uuid4

import aiohttp
import pytest

from plait.accounts import people, tokens
from tests.support.account import Refused
from tests.support.samples import picture, zipped
from tests.support.scripted_model import Hold, Think, ToolCall
from tests.support.tool_cards import QUESTION, Card, approve, order, outcomes
from tests.support.transcript import cards, said
from tests.support.waiting import until
from tests.support.workspace import PASSWORD
from tests.transfer.exports import branches, chatgpt, encoded, exchange, exported, imported, index, node


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


async def everything(account, project):
    """What a member can see of a project, without the ids of accounts."""
    chats, files = await index(account, "chats", project), await account.files(project)
    seen = {"name": (await index(account, "project", project))["project"]["name"]}
    for id, entry in chats.items():
        messages = await account.messages(id)
        for card in (card for message in messages for card in cards(message)):
            card["by"], card["image"] = card["by"] and card["by"]["name"], bool(card["image"])
        listed = [entry[field] for field in ("title", "updated", "archived", "parent")]
        seen[id] = [listed, messages, len(await branches(account, id))]
    for id, entry in files.items():
        versions = await account.call("GET", f"/api/files/{id}/versions")
        contents = [await account.file_bytes(id, f"?version={it['number']}") for it in versions]
        seen[id] = [entry, versions, contents]
    return seen


async def fill(owner, editor, project, model):
    chat = await owner.new_chat(project)
    model.reply(Think("A list."), ToolCall("create_file", {"path": "list.md", "content": "Tea" * 7000}))
    model.reply(
        ToolCall("read_file", {"path": "photo.png"}),
        ToolCall("read_file", {"path": "list.md", "limit": 9999}),
    )
    model.reply(ToolCall("delete_file", {"path": "/Old"}))
    model.reply("Всё готово.")
    await owner.new_file("Old/draft.md", "Draft", project)
    await owner.say(chat, "Shopping", attachments=[await owner.attachment("photo.png", picture())])
    await approve(editor, chat)
    await owner.settled(chat)
    last = await editor.ask(chat, "Thanks")
    await editor.command("answer.regenerate", chat_id=chat, message_id=last["id"], leaf=last["id"])
    await owner.settled(chat)
    await owner.command("chat.rename", chat_id=chat, title="Shopping")
    await owner.command("chat.archive", chat_id=await owner.new_chat(project), archived=True)
    brief = await owner.new_file("Memory/Brief.md", "\ufeffOne\r\n", project)
    await editor.request("PUT", f"/api/files/{brief}/content", data="\ufeffOne\r\nДва\r\n".encode())
    await owner.new_file("back\\slash.md", f"[Brief](file:{brief})", project)
    await owner.new_file("empty.md", project=project)
    sheet = await owner.upload_file("prices.csv", b"Item,Price\nTea,2.5\n", project)
    await owner.command("table.import", file_id=sheet, table_id=str(uuid4()), path="Prices")
    return chat


async def namesake(workspace, account):
    async with (await workspace.engine()).transaction() as tx:
        person = await people.add(tx, account.name, None)
        token = (await tokens.issue(tx.sql, person.id, "session")).token
        project = str(await tx.sql.fetchval("SELECT project FROM people WHERE id = $1", person.id))
    return type(account)(
        workspace, id=person.id, name=person.name, password=PASSWORD, token=token, project=project
    )


async def test_a_project_is_equal_on_an_empty_server_and_imports_survive_a_crash(
    owner, editor, project, model, own_workspace
):
    chat = await fill(owner, editor, project, model)
    archive, arrived = await exported(editor, project), await namesake(own_workspace, owner)
    assert await exported(owner, project) == archive
    assert unzipped(archive)["files/Memory/Brief.md"] == "\ufeffOne\r\nДва\r\n".encode()
    long_result = chatgpt("last", "Last", node("result", "root", "tool", "x" * 20_000))
    export = encoded(*(exchange(f"chat {n}", "Hi", "Hello") for n in range(59)), long_result)

    async def is_held_up():
        return await own_workspace.sql(
            "SELECT FROM pg_locks WHERE NOT granted AND relation = 'tool_results'::regclass"
        )

    # Each file has a long tool result near its end, so this lock holds its import up half-way.
    for data in (export, archive):
        async with (await own_workspace.engine()).pool.acquire() as sql, sql.transaction():
            await sql.execute("LOCK tool_results IN EXCLUSIVE MODE")
            attempt = asyncio.create_task(imported(arrived, data))
            await until(is_held_up)
            await own_workspace.kill()
        with pytest.raises(aiohttp.ClientError):
            await attempt
        await own_workspace.start()

    assert (await imported(arrived, export))["chats"] == 10
    assert len(await index(arrived, "chats")) == 60
    report = await imported(arrived, archive)
    assert (report["project"], report["problems"]) == (project, [])
    assert await everything(arrived, project) == await everything(owner, project)
    again = await imported(arrived, archive)
    assert (again["project"], again["chats"], again["updated"], again["files"]) == (project, 0, 0, 0)

    await arrived.ask(chat, "Go on")
    request = own_workspace.model.requests[-1]
    assert len(request.images) == 2 and "Два" in request.system
    made = next(
        change["file"] for change in (await arrived.messages(chat))[1]["changes"] if "list" in change["name"]
    )
    await arrived.command(
        "turn.revert", chat_id=chat, message_id=(await arrived.messages(chat))[1]["id"], file_id=made
    )
    assert (await arrived.files(project))[made]["trashed"]


async def test_an_archive_cannot_speak_for_others_or_reach_another_project(
    workspace, owner, editor, project, model
):
    chat, secret = await owner.new_chat(project), await owner.new_file("secret.md", "Owner's secret")
    note = await owner.new_file("note.md", "Note", project)
    await owner.new_file("links.md", f"[Note](file:{note})", project)
    model.reply(order())
    await owner.say(chat, "Order", attachments=[await owner.attachment("a.txt", b"A")])
    await Card.shown(owner, chat, "approval")
    before = await everything(owner, project)

    members = unzipped(await exported(editor, project))
    archived = json.loads(members[f"chats/{chat}.json"])
    (question, asked), (answer, answered) = archived["messages"]
    claimed = {"id": owner.id, "name": owner.name}
    asked[0]["file"] = archived["head"]["folder"] = secret
    answer["changes"] = [{"action": "created", "name": "secret.md", "file": secret, "versions": [1]}]
    answered.append(answered[0] | {"call": "other", "status": "done", "by": claimed})
    answered[0] |= {
        "status": "pending",
        "by": claimed,
        "approval": answered[0]["approval"] | {"allowed": True},
    }
    members[f"chats/{chat}.json"] = json.dumps(archived)
    report = await imported(editor, zipped({f"Unpacked/{name}": data for name, data in members.items()}))

    copy = report["project"]
    assert copy != project and report["problems"] == [] and await everything(owner, project) == before
    assert list(await index(editor, "members", copy)) == [editor.id]
    (twin,) = await index(editor, "chats", copy)
    question, answer = await editor.messages(twin)
    assert (question["author"], answer["status"], answer["changes"]) == (
        f"{owner.name} (imported)",
        "stopped",
        [],
    )
    assert [(card["status"], card["by"]) for card in cards(answer)] == [
        ("cancelled", None),
        ("done", {"id": "imported", "name": f"{owner.name} (imported)"}),
    ]
    paths = {entry["path"]: id for id, entry in (await editor.files(copy)).items()}
    assert await editor.file_text(paths["links.md"]) == f"[Note](file:{paths['note.md']})"
    (version,) = await editor.call("GET", f"/api/files/{paths['note.md']}/versions")
    assert version["authors"] == [f"{owner.name} (imported)"]
    await editor.command("turn.continue", chat_id=twin, message_id=answer["id"])
    assert outcomes((await editor.settled(twin))[-1]) == ["cancelled", "done"]
    assert "Owner's secret" not in json.dumps(model.requests[-1].body)
    assert not await workspace.sql("SELECT FROM audit WHERE project = $1 AND actor <> $2", copy, editor.id)


async def test_a_private_archive_goes_into_the_private_project_and_a_newer_one_adds_to_it(
    owner, editor, chat
):
    memory, both = (
        await owner.new_file("Memory/Personal.md", "Likes tea"),
        await owner.new_file("both.md", "One"),
    )
    await owner.ask(chat, "One")
    await editor.new_file("Memory/Brief.md", "Mine")
    assert (await imported(owner, await exported(owner, owner.project)))["unchanged"] == 1
    report = await imported(editor, await exported(owner, owner.project))
    assert (report["project"], report["chats"], report["files"]) == (editor.project, 1, 2)
    paths = {entry["path"]: id for id, entry in (await editor.files()).items()}
    assert sorted(paths) == ["Memory", "Memory/Brief.md", "Memory/Personal.md", "both.md"]

    await owner.ask(chat, "Two")
    for account, file, text in (
        (owner, memory, b"Likes coffee"),
        (owner, both, b"Two"),
        (editor, paths["both.md"], b"2"),
    ):
        await account.request("PUT", f"/api/files/{file}/content", data=text)
    report = await imported(editor, await exported(owner, owner.project))
    assert (report["chats"], report["updated"], [it["name"] for it in report["problems"]]) == (
        0,
        1,
        ["both.md"],
    )
    assert said(await editor.messages(next(iter(await index(editor, "chats"))))) == said(
        await owner.messages(chat)
    )
    assert [await editor.file_text(paths[path]) for path in ("Memory/Personal.md", "both.md")] == [
        "Likes coffee",
        "2",
    ]


async def test_a_broken_part_of_an_archive_is_reported_and_the_rest_imports(owner, project):
    chat = await owner.new_chat(project)
    for name in ("lost.md", "kept.md", "escaping.md"):
        await owner.new_file(name, "Text", project)
    members = unzipped(await exported(owner, project))
    del members["files/lost.md"]
    members[f"chats/{chat}.json"] = "{"
    members["plait.json"] = members["plait.json"].replace(b'"escaping.md"', b'"../escaping.md"')
    report = await imported(owner, zipped(members))
    assert (report["files"], report["chats"]) == (1, 0)
    assert [it["name"] for it in report["problems"]] == ["lost.md", "../escaping.md", f"chats/{chat}.json"]
    with pytest.raises(Refused, match=r"plait\.json is damaged"):
        await imported(owner, zipped({"plait.json": '{"format": 1}'}))


async def test_a_chat_exports_as_markdown(owner, chat, model):
    model.reply(Think("Private musing"), QUESTION)
    model.reply("Here:\n\n```python\nprint(1)\n", hold := Hold())
    await owner.say(chat, "Make *tea*", attachments=[await owner.attachment("a_b.txt", b"A")])
    await (await Card.shown(owner, chat, "question")).reply(owner, {"kind": "answer", "chosen": ["Tea"]})
    await hold.reached()
    await owner.last(chat, lambda answer: "print(1)" in answer["text"])
    await owner.command("turn.stop", chat_id=chat)
    await owner.command("chat.rename", chat_id=chat, title="Чай / #1")
    response = await owner.request("GET", f"/api/chats/{chat}/export")
    assert response.content_disposition.filename == "Чай ∕ #1.md"
    lines = [line for line in (await response.text()).splitlines() if line and " UTC" not in line]
    assert lines == [
        *("# Чай / \\#1", f"## {owner.name}", "*Attached: a\\_b.txt*", "Make *tea*", "## Plait"),
        *("> Q: Which?", ">", "> A: Tea", "Here:", "```python", "print(1)", "```", "*Stopped.*"),
    ]
