import asyncio
import base64
import json
import os
import zipfile
from pathlib import Path

import pytest

from tests.support.account import Refused, records
from tests.support.samples import picture, zipped
from tests.support.transcript import Transcript, cards, said
from tests.transfer.exports import (
    START,
    branches,
    chatgpt,
    chats_by_title,
    encoded,
    exchange,
    exported,
    imported,
    index,
    node,
)

THOUGHTS = {
    "content_type": "thoughts",
    "thoughts": [{"summary": "Planning", "content": "Check the forecast."}],
}
TRIP = chatgpt(
    "trip",
    "Поездка",
    node("system", "root", "system", "Hidden system prompt"),
    node("context", "system", "user", "Hidden instructions", is_visually_hidden_from_conversation=True),
    node("ask", "context", "user", "Rain in Oslo?", at=10),
    node("think", "ask", "assistant", content=THOUGHTS, at=9, model_slug="o3"),
    node(
        "recap",
        "think",
        "assistant",
        content={"content_type": "reasoning_recap", "content": "Thought for 2s"},
    ),
    node(
        "call",
        "recap",
        "assistant",
        content={"content_type": "code", "text": '{"q": "Oslo"}'},
        recipient="web.run",
    ),
    node("found", "call", "tool", "Showers", name="web.run"),
    node(
        "answer",
        "found",
        "assistant",
        "Yes. \ue200cite\ue202turn0search1\ue201",
        content_references=[
            {"matched_text": "\ue200cite\ue202turn0search1\ue201", "alt": "([Met](https://met.example))"}
        ],
    ),
    node("again", "ask", "assistant", "Probably.", at=20),
    node("edited", "context", "user", "Snow in Oslo?", at=30),
    current="answer",
)
CITED = "Yes. ([Met](https://met.example))"


def kinds(message):
    return [part["type"] for part in message["parts"]]


async def test_a_chatgpt_export_keeps_branches_times_reasoning_and_calls_and_starts_no_turn(
    workspace, owner, model
):
    assert (await imported(owner, encoded(TRIP)))["chats"] == 1
    ((chat, entry),) = (await index(owner, "chats")).items()
    assert (entry["title"], entry["updated"], entry["state"]) == ("Поездка", START + 100, "idle")
    question, answer = await owner.messages(chat)
    assert (question["author"], question["at"], question["status"]) == (owner.name, START + 10, "done")
    assert (answer["text"], answer["at"], answer["model"]) == (CITED, START + 9, "o3")
    assert kinds(answer) == ["reasoning", "tool", "text"]
    assert answer["parts"][0]["text"] == "**Planning**\n\nCheck the forecast."
    assert [(it["name"], json.loads(it["arguments"]), it["result"]) for it in cards(answer)] == [
        ("web_run", {"q": "Oslo"}, "Showers")
    ]
    assert await branches(owner, chat) == [
        ["Rain in Oslo?", "Probably."],
        ["Rain in Oslo?", CITED],
        ["Snow in Oslo?"],
    ]
    forks = records((await Transcript.open(owner, chat)).head, "forks")
    assert {key: len(fork["children"]) for key, fork in forks.items()} == {"root": 2, question["id"]: 2}
    assert not await workspace.sql("SELECT FROM chats WHERE id = $1 AND job IS NOT NULL", chat)
    assert model.requests == []

    assert (await owner.ask(chat, "And tomorrow?"))["text"] == "You said: And tomorrow?"
    assert [it.role for it in model.requests[0].messages] == [
        "user",
        "assistant",
        "tool",
        "assistant",
        "user",
    ]
    assert "Hidden" not in json.dumps(model.requests[0].body)
    await owner.command("chat.switch", chat_id=chat, message_id=forks["root"]["children"][1]["id"])
    assert said(await owner.messages(chat)) == ["Snow in Oslo?"]


async def test_a_claude_export_keeps_thinking_branches_and_the_text_of_attachments(owner):
    def message(id, parent, sender, second, *content, **more):
        at = f"2025-01-01T00:00:0{second}Z"
        return {
            "uuid": id,
            "parent_message_uuid": parent,
            "sender": sender,
            "created_at": at,
            "content": content,
            **more,
        }

    def text(words):
        return {"type": "text", "text": words}

    files = {
        "attachments": [{"file_name": "a.pdf", "extracted_content": "Rent: 900"}],
        "files": [{"file_name": "b.png"}],
    }
    messages = [
        message("q", "00000000-0000-4000-8000-000000000000", "human", 1, text("Sum it up"), **files),
        message("a", "q", "assistant", 2, text("Old")),
        message(
            "b",
            "q",
            "assistant",
            3,
            {"type": "thinking", "thinking": "It is short."},
            {"type": "tool_use", "name": "artifacts", "input": {"content": "# Rent"}},
            {"type": "tool_result", "name": "artifacts", "content": [text("OK")]},
            text("New"),
            text="It is short. New",
        ),
    ]
    export = encoded({"uuid": "c", "name": "", "chat_messages": messages}, {"uuid": "d", "chat_messages": []})
    report = await imported(owner, zipped({"conversations.json": export, "users.json": "[{}]"}))
    assert (report["chats"], report["empty"], report["skipped"]) == (1, 1, 0)
    chat = (await chats_by_title(owner))["Sum it up"]
    question, answer = await owner.messages(chat)
    assert question["text"] == "[Attached, but not imported: b.png]\n\nSum it up"
    assert await owner.file_text(question["parts"][0]["file"]) == "Rent: 900"
    assert (answer["text"], answer["at"], kinds(answer)) == ("New", 1735689603, ["reasoning", "tool", "text"])
    assert len(await branches(owner, chat)) == 2


async def test_an_open_webui_export_keeps_reasoning_and_the_chosen_branch(owner):
    reasoned = '<details type="reasoning" done="true">\n<summary>Thought</summary>\n> 2 &lt; 3\n> So yes.\n</details>\nYes'
    image = {"type": "image", "url": "data:image/png;base64," + base64.b64encode(picture()).decode()}
    output = [
        {"type": "reasoning", "content": [{"text": "Hm"}]},
        {"type": "message", "content": [{"text": "No"}]},
    ]
    messages = {
        "s": {"parentId": None, "role": "system", "content": "Hidden"},
        "q": {
            "parentId": "s",
            "role": "user",
            "content": "Less?",
            "timestamp": START * 1000,
            "files": [image],
        },
        "a": {"parentId": "q", "role": "assistant", "content": reasoned, "timestamp": START + 1},
        "b": {"parentId": "q", "role": "assistant", "content": "", "output": output, "timestamp": START + 2},
    }
    chat = {"id": "", "title": "Sums", "history": {"messages": messages, "currentId": "a"}}
    other = {"id": "", "title": "Other", "history": {"messages": {"q": {"role": "user", "content": "Else"}}}}
    assert (await imported(owner, encoded({"id": "w", "chat": chat}, other)))["chats"] == 2
    id = (await chats_by_title(owner))["Sums"]
    question, answer = await owner.messages(id)
    assert (question["at"], await owner.file_bytes(question["parts"][0]["file"])) == (START, picture())
    assert [part["text"] for part in answer["parts"]] == ["2 < 3\nSo yes.", "Yes"]
    assert await branches(owner, id) == [["Less?", "No"], ["Less?", "Yes"]]


async def test_an_open_webui_answer_is_read_from_its_output_and_each_call_gets_its_own_result(owner):
    def result(id, text):
        pieces = [{"type": "input_text", "text": text}, {"type": "input_image", "image_url": "/a.png"}]
        return {"type": "function_call_output", "call_id": id, "output": pieces}

    output = [
        {"type": "reasoning", "content": [{"type": "output_text", "text": "Hm"}], "summary": None},
        {"type": "function_call", "call_id": "1", "name": "weather", "arguments": '{"in": "Oslo"}'},
        {"type": "function_call", "call_id": "2", "name": "weather", "arguments": '{"in": "Rome"}'},
        result("2", "Sun"),
        result("1", "Rain") | {"status": "failed"},
        {"type": "open_webui:context_compaction", "call_id": "1", "summary": "Hidden"},
        {
            "type": "open_webui:code_interpreter",
            "code": "print(2)",
            "output": {"stdout": "2", "result": None},
        },
        {"type": "message", "content": [{"type": "output_text", "text": it} for it in ("Go to Ro", "me")]},
    ]
    older = (
        '<details type="code_interpreter" done="true" output="{&quot;stdout&quot;: &quot;3&quot;}">\n'
        "<summary>Analyzed</summary>\n```python\nprint(3)\n```\n</details>\nThree"
    )
    messages = [
        {"role": "user", "content": "Where?"},
        {"role": "assistant", "content": "Go to Rome", "output": output},
        {"role": "user", "content": "And?"},
        {"role": "assistant", "content": older},
    ]
    assert (await imported(owner, encoded({"title": "Trip", "messages": messages})))["problems"] == []
    _, new, _, old = await owner.messages((await chats_by_title(owner))["Trip"])
    assert [(it["text"] or it["result"], it.get("status")) for it in new["parts"] + old["parts"]] == [
        *(("Hm", None), ("Rain", "failed"), ("Sun", "done"), ("2", "done"), ("Go to Rome", None)),
        *(("3", "done"), ("Three", None)),
    ]
    assert "print(3)" in old["parts"][0]["arguments"]


@pytest.mark.parametrize(
    ("name", "count", "opening"),
    [
        ("chatgpt", 10, "Can you explain how"),
        ("claude", 2, "Can you greet me?"),
        ("open-webui", 2, "what was the"),
    ],
)
async def test_a_public_export_is_the_same_bare_and_zipped(owner, editor, name, count, opening):
    path = Path(os.environ.get("PLAIT_TEST_DATA", ""), "exports", f"{name}.json")
    if not path.is_file():
        pytest.skip("PLAIT_TEST_DATA has no exports")
    bare, packed = (
        path.read_bytes(),
        zipped({"export/conversations.json": path.read_bytes(), "chat.html": "<p>"}),
    )
    seen = []
    for account, first, second in ((owner, bare, packed), (editor, packed, bare)):
        assert [(await imported(account, data))["chats"] for data in (first, second)] == [1, 0]
        (chat,) = await index(account, "chats")
        seen.append([(it["role"], it["at"], it["parts"]) for it in await account.messages(chat)])
    assert seen[0] == seen[1] and len(seen[0]) == count
    assert seen[0][0][2][0]["text"].startswith(opening)


async def test_a_zip_of_zips_with_numbered_files_brings_its_images(owner):
    pointer = {"content_type": "image_asset_pointer", "asset_pointer": "sediment://file_00ab"}
    shown = {"content_type": "multimodal_text", "parts": [pointer, "What is this?"]}
    inner = zipped(
        {
            "conversations-000.json": encoded(
                chatgpt("a", "Photo", node("q", "root", "user", content=shown))
            ),
            "conversations-001.json": encoded(exchange("b", "Hi", "Hello")),
            "shared_conversations.json": '[{"id": "x"}]',
            "file_00ab-sanitized.png": picture(),
        }
    )
    report = await imported(
        owner, zipped({"User Online Activity/Conversations__user-chatgpt-0001.zip": inner})
    )
    assert (report["chats"], report["skipped"]) == (2, 0)
    (question,) = await owner.messages((await chats_by_title(owner))["Photo"])
    assert question["parts"][0]["path"] == "Chats/Photo/image.png"
    assert await owner.file_bytes(question["parts"][0]["file"]) == picture()


async def test_broken_conversations_are_reported_and_the_rest_import(owner):
    circle = chatgpt("circle", "Circle", node("a", "b", "user", "A"), node("b", "a", "assistant", "B"))
    pieces = [
        json.dumps(exchange("first", 'Half an emoji \ud83d, a "] }" and \\ud83d\0')),
        json.dumps({"title": "Wrong", "mapping": {"a": {"message": 7}}}),
        json.dumps(circle),
        '{"title": "Bad", "mapping": {"a": 1e}}',
        '{"mapping": ' + "[" * 100 + "]" * 100 + "}",
        json.dumps(chatgpt("odd", "Odd", node("a", "root", "user.", "Would be lost"))),
        json.dumps(exchange("last", "Fine")),
        '{"title": "Cut',
    ]
    report = await imported(owner, f"\ufeff[{','.join(pieces)}".encode())
    assert report["chats"] == 2
    expected = {
        "Wrong": "$.mapping",
        "Circle": "in a circle",
        "Conversation 4": "damaged",
        "Conversation 5": "nested over 64",
        "Odd": "unknown role",
        "The file, after conversation 7": "ends too early",
    }
    assert [it["name"] for it in report["problems"]] == list(expected)
    assert all(expected[it["name"]] in it["reason"] for it in report["problems"])
    assert await owner.call("GET", "/api/import") == report
    first = (await chats_by_title(owner))["first"]
    assert said(await owner.messages(first)) == ['Half an emoji \ufffd, a "] }" and \\ud83d\0']


async def test_what_is_no_export_is_refused_with_the_cause(owner):
    good = zipped({"conversations.json": encoded(exchange("a", "Hi"))})
    for data, cause in [
        (b"", "empty"),
        (b"<html>", "not a list of conversations"),
        (encoded(exchange("a", "Hi")).decode().encode("utf-16"), "UTF-8"),
        (b'[{"colour": "red"}]', "not a conversation from"),
        (b"[" * 100_000, "not a list of conversations"),
        (good[:-30], "damaged or incomplete"),
        (zipped({"photo.png": picture()}), "no conversations.json"),
        (zipped({"conversations.json": b" " * (65 * 2**20)}), "expands to over 64 MB"),
        (zipped({"plait.json": '{"format": 99}'}), "newer version"),
        (good.replace(b"\x08\x00", bytes([zipfile.ZIP_LZMA, 0])), "unusual compression"),
    ]:
        with pytest.raises(Refused, match=f"400.*{cause}"):
            await imported(owner, data)
    assert await index(owner, "chats") == {}
    assert (await owner.call("GET", "/api/import"))["state"] == "failed"


async def test_imports_of_one_file_at_once_add_each_chat_once(owner):
    conversations = [exchange(f"chat {n}", "Hi", "Hello") for n in range(60)]
    files = [encoded(*conversations, conversations[-1]), encoded(*reversed(conversations))]
    reports = await asyncio.gather(*(imported(owner, data) for data in files * 2))
    assert sum(report["chats"] for report in reports) == len(await index(owner, "chats")) == 60


async def test_a_long_conversation_is_paged_like_a_live_one(owner):
    texts = [f"Message {n}" for n in range(230)]
    await imported(owner, encoded(exchange("long", *texts)))
    device = await Transcript.open(owner, (await chats_by_title(owner))["long"])
    await device.shows(texts)
    assert device.state["pages"] == 3


async def test_a_newer_export_adds_its_messages_and_loses_none(owner):
    older, newer = exchange("a", "One", "Half an ans"), exchange("a", "One", "Half an answer", "Two", "Done")
    await imported(owner, encoded(older))
    chat = (await chats_by_title(owner))["a"]
    await owner.command("chat.rename", chat_id=chat, title="Mine")
    report = await imported(owner, encoded(newer))
    assert (report["chats"], report["updated"]) == (0, 1)
    assert (await imported(owner, encoded(older)))["unchanged"] == 1
    assert said(await owner.messages(chat)) == ["One", "Half an answer", "Two", "Done"]

    await owner.ask(chat, "Here")
    await imported(owner, encoded(exchange("a", "One", "Half an answer", "Two", "Done", "There")))
    assert said(await owner.messages(chat))[-2:] == ["Here", "You said: Here"]
    assert [way[-1] for way in await branches(owner, chat)][::2] == ["Half an ans", "There"]
    assert await chats_by_title(owner) == {"Mine": chat}


@pytest.mark.parametrize("source", ["export", "archive"])
async def test_a_deleted_chat_comes_back_only_when_that_is_asked_for(owner, editor, source):
    data = encoded(exchange("kept", "One"), exchange("gone", "Two"))
    if source == "archive":
        await imported(editor, data)
        data = await exported(editor, editor.project)
    await imported(owner, data)
    await owner.command("chat.delete", chat_id=(await chats_by_title(owner))["gone"])
    report = await imported(owner, data)
    assert (report["unchanged"], report["deleted"], list(await chats_by_title(owner))) == (1, 1, ["kept"])
    assert (await (await owner.request("POST", "/api/import?restore=true", data=data)).json())["chats"] == 1
    assert (await imported(owner, data))["unchanged"] == len(await chats_by_title(owner)) == 2


async def test_a_chat_that_was_shared_since_gains_nothing_from_a_newer_export(owner, project):
    await imported(owner, encoded(exchange("a", "One", "Two")))
    chat = (await chats_by_title(owner))["a"]
    seen = (await owner.call("GET", f"/api/chats/{chat}/move?to={project}"))["seen"]
    await owner.command("chat.move", chat_id=chat, project_id=project, seen=seen)
    assert (await imported(owner, encoded(exchange("a", "One", "Two"))))["chats"] == 0
    assert (await imported(owner, encoded(exchange("a", "One", "Two", "Private"))))["chats"] == 1
    assert said(await owner.messages(chat)) == ["One", "Two"]
    assert said(await owner.messages((await chats_by_title(owner))["a"])) == ["One", "Two", "Private"]
