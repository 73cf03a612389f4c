import json
from uuid import uuid4

import pytest

from tests.support.account import Refused
from tests.support.scripted_model import Hold, ToolCall
from tests.support.tool_cards import Card, approve, outcomes
from tests.support.transcript import cards

VALUE = "sk-7Qp2vLx9Zr4TnB8w"
ASK = ToolCall("ask_secret", {"name": "shop", "reason": "To order tea."})


def signed_order(item="tea"):
    return ToolCall("place_signed_order", {"item": item, "token": "SHOP"})


async def store(account, value=VALUE, project=None):
    await account.call("PUT", "/api/secrets", {"name": "SHOP", "value": value, "project": project})


async def give(account, card, **fields):
    body = {"message_id": card.answer["id"], "part": card.parts[0], "value": VALUE, **fields}
    await account.call("POST", f"/api/chats/{card.target['chat_id']}/secret", body)


async def tables_holding(workspace, text):
    """Documents are rows too, and Yjs keeps text as it is."""
    found = []
    for (table,) in await workspace.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'"):
        query = f"SELECT FROM {table} t WHERE strpos(t::text, $1) > 0 OR strpos(t::text, $2) > 0"
        found += [table] if await workspace.sql(query, text, text.encode().hex()) else []
    return found


async def test_secret_reaches_its_tool_and_nothing_else(workspace, admin, owner, project, model, charges):
    chat = await owner.new_chat(project)
    model.reply(ASK)
    model.reply(signed_order())
    model.reply(ToolCall("create_file", {"path": "receipt.md", "content": "Ordered with SHOP."}))
    workspace.outside.reply(f"Signed with {VALUE[:9]}", hold := Hold(), f"{VALUE[9:]}, and done.")
    await owner.say(chat, "Order tea")
    await give(owner, await Card.shown(owner, chat, "question"))
    assert (await approve(owner, chat)).call["approval"]["secrets"] == ["SHOP"]
    assert cards(await owner.last(chat, lambda it: cards(it)[1]["text"]))[1]["text"] == "Signed with "
    hold.release()
    card = cards((await owner.settled(chat))[-1])[1]
    assert card["text"] == card["result"] == "Signed with [secret SHOP], and done."
    assert workspace.outside.effects[0]["SHOP"] == VALUE

    await owner.ask(chat, f"It is {VALUE}, or {model.key}")
    assert (await owner.messages(chat))[-2]["text"] == "It is [secret SHOP], or [secret provider key]"
    await charges(6)
    receipt = next(id for id, entry in (await owner.files(project)).items() if entry["kind"] == "text")
    async with workspace.http.get(
        f"{workspace.url}/api/files/{receipt}/export?format=html",
        headers={"authorization": f"Bearer {owner.token}"},
    ) as export:
        exported = await export.text()
    shown = [await owner.call("GET", "/api/secrets"), await admin.call("GET", "/api/audit"), exported]
    assert all("SHOP" in json.dumps(it) for it in shown)
    asked = [request.body for request in model.requests + model.title_requests]
    everything = json.dumps([shown, asked, await owner.messages(chat), workspace.log])
    assert VALUE[:9] not in everything and VALUE[9:] not in everything and model.key not in everything
    assert await tables_holding(workspace, "Signed with")
    assert await tables_holding(workspace, VALUE[:9]) == await tables_holding(workspace, model.key) == []


async def test_secret_that_was_already_in_a_chat_or_file_is_kept_from_the_model(owner, project, chat, model):
    value = "earlier-9f8e7d6c"
    await owner.new_file("notes.md", f"key = {value}", project)
    await owner.ask(chat, f"Remember {value}")
    await store(owner, value, project)
    model.reply(ToolCall("read_file", {"path": "notes.md"}))
    assert "key = [secret SHOP]" in cards(await owner.ask(chat, "Read"))[0]["result"]
    assert [value in json.dumps(request.body) for request in model.requests] == [True, False, False]


async def test_placeholder_for_a_providers_key_is_left_in_messages(admin, owner, chat, model):
    provider = {"name": "Keyless", "kind": "openai", "url": model.openai_url, "key": "anything", "models": []}
    await admin.call("PUT", f"/api/providers/{uuid4()}", provider)
    await owner.ask(chat, "Say anything")
    assert model.requests[0].messages[-1].text == "Say anything"


async def test_rewrite_takes_no_secret_from_its_passage_or_the_edge_of_its_surroundings(
    owner, project, chat, model
):
    await store(owner)
    text = f"Old {'.' * 1989}{VALUE}"
    file = await owner.new_file("notes.md", text, project)
    spans = (await (await owner.connect()).open(f"file:{file}")).text.spans
    with pytest.raises(Refused, match="holds a secret"):
        await owner.say(
            chat, "Shorten", selection={"file_id": file, "text": text, "spans": spans(0, len(text))}
        )
    await owner.ask(chat, "Shorten", selection={"file_id": file, "text": "Old", "spans": spans(0, 3)})
    asked = model.requests[0].messages[-1].text
    assert "[secret" in asked and VALUE[:8] not in asked


async def test_tools_error_is_masked(owner, chat, model):
    await store(owner)
    model.reply(signed_order("error"))
    await owner.say(chat, "Order")
    await approve(owner, chat)
    assert cards((await owner.settled(chat))[-1])[0]["result"] == "[secret SHOP]"


async def test_tools_fault_is_masked_in_the_log(shared_workspace):
    workspace = shared_workspace
    owner = await workspace.account()
    await store(owner)
    workspace.model.reply(signed_order("fault"))
    await owner.say(chat := await owner.new_chat(), "Order")
    await approve(owner, chat)
    await owner.settled(chat)
    await workspace.tidy()
    assert "KeyError: '[secret SHOP]'" in workspace.log and VALUE not in workspace.log


async def test_own_secret_serves_only_its_owner(workspace, owner, editor, chat, model):
    await store(owner)
    model.reply(signed_order())
    assert "SHOP is not in the vault" in cards(await editor.ask(chat, "Order"))[0]["result"]
    model.reply(signed_order())
    await owner.say(chat, "Order")
    with pytest.raises(Refused, match=r"403.*only they"):
        await approve(editor, chat)
    assert (await editor.call("GET", "/api/secrets"), workspace.outside.effects) == ([], [])


async def test_each_use_asks_and_a_new_value_voids_the_approval(
    workspace, owner, editor, project, chat, model
):
    await store(owner, project=project)
    model.reply(signed_order())
    model.reply(signed_order("coffee"))
    await editor.say(chat, "Order")
    await approve(owner, chat, "always")
    await owner.last(chat, lambda answer: outcomes(answer) == ["done", "approval"])
    await store(owner, "another value", project)
    await approve(editor, chat)
    assert outcomes((await owner.settled(chat))[-1]) == ["done", "void"]
    assert [effect["item"] for effect in workspace.outside.effects] == ["tea"]


async def test_request_for_a_secret_takes_only_its_form(owner, editor, project, chat, model):
    model.reply(ASK)
    await editor.say(chat, "Order")
    card = await Card.shown(editor, chat, "question")
    with pytest.raises(Refused, match=r"400.*own form"):
        await card.reply(editor, {"kind": "answer", "text": "typed instead"})
    with pytest.raises(Refused, match=r"400.*8 to"):
        await give(editor, card, value="short")
    with pytest.raises(Refused, match=r"403.*admin"):
        await give(editor, card, shared=True)
    with pytest.raises(Refused, match=r"403.*working for"):
        await give(owner, card)
    await give(owner, card, shared=True)
    with pytest.raises(Refused, match="409"):
        await give(owner, card, shared=True)
    assert cards((await owner.settled(chat))[-1])[0]["result"] == "SHOP is now in the vault."
    assert [it["name"] for it in await editor.call("GET", f"/api/secrets?project={project}")] == ["SHOP"]
