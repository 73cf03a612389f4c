import json

from tests.support.scripted_model import ToolCall
from tests.support.transcript import cards

VALUE = "sk-" + "".join(f"{number:x}Qz" for number in range(50))
TEXT = f"DEBUG=on\nSHOP_KEY={VALUE}\n"


async def stored_in_a_file(owner, project):
    await owner.call("PUT", "/api/secrets", {"name": "SHOP", "value": VALUE})
    return await owner.new_file("settings.env", TEXT, project)


async def test_search_shows_no_part_of_a_secret_and_finds_nothing_within_one(owner, project, chat, model):
    await stored_in_a_file(owner, project)
    model.reply(*(ToolCall("search_files", {"query": query}) for query in ("SHOP_KEY", VALUE[-12:])))
    beside, within = cards(await owner.ask(chat, "Search"))
    assert beside["result"].endswith("2: SHOP_KEY=[secret SHOP]")
    assert within["result"] == "Nothing matches."
    assert not any(VALUE[:20] in json.dumps(request.body) for request in model.requests)


async def test_rewriting_a_file_cannot_put_a_secrets_label_over_its_value(owner, project, chat, model):
    file, path = await stored_in_a_file(owner, project), {"path": "settings.env"}
    model.reply(ToolCall("read_file", path))
    model.reply(ToolCall("write_file", {**path, "content": "DEBUG=off\nSHOP_KEY=[secret SHOP]\n"}))
    model.reply(ToolCall("edit_file", {**path, "old": "DEBUG=on", "new": "DEBUG=off"}))
    _, written, _ = cards(await owner.ask(chat, "Turn debugging off"))
    assert await owner.file_text(file) == TEXT.replace("=on", "=off")
    assert written["status"] == "failed"
    assert "edit_file" in written["result"]
