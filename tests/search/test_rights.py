import pytest

from tests.crew.cast import new_agent
from tests.support.account import Refused
from tests.support.scripted_model import Hold, ToolCall
from tests.support.searching import filled_chat, found, holding, ids, search
from tests.support.transcript import cards
from tests.support.waiting import until


async def agent_finds(account, chat, query):
    calls = [ToolCall("search_project", {"query": query, "among": among}) for among in ("files", "chats")]
    account.workspace.model.reply(*calls)
    made = cards(await account.ask(chat, "Look it up"))
    assert [card["status"] for card in made] == ["done", "done"]
    return "\n".join(card["result"] for card in made)


async def test_private_things_drafts_and_scratch_files_are_found_by_nobody_else(
    workspace, owner, editor, project
):
    asking = await owner.new_chat(project)
    draft = await (device := await owner.connect()).open(f"draft:{owner.id}:{asking}")
    draft.text.append("Saffron draft")
    await device.settled()
    await owner.new_file("Chats/A/.scratch/saffron.md", "Saffron scratch", project)
    private_chat, private = await filled_chat(owner, ["Saffron private"] * 25, title="Saffron private")
    private_file = await owner.new_file("mine.md", "Saffron private")
    # Both are members of this one, but whoever joins the other later is not.
    other = await owner.new_file("other.md", "Saffron elsewhere", await owner.new_project(editor=editor))
    shared = await owner.new_file("ours.md", "Saffron shared", project)
    await found(owner, "saffron", private_chat, *private, private_file, other, shared, limit=50)

    theirs = await search(editor, "saffron", limit=2)
    assert ({hit["id"] for hit in theirs["hits"]}, theirs["more"]) == ({other, shared}, False)
    assert await ids(await workspace.account("administrator", admin=True), "saffron") == []
    with pytest.raises(Refused, match="404"):
        await search(editor, "saffron", project=owner.project)
    result = await agent_finds(owner, asking, "saffron")
    assert "Saffron shared" in result and result.lower().count("saffron") == 1
    assert not await workspace.sql("SELECT FROM passages WHERE text LIKE '%Saffron draft%'")


async def test_what_is_deleted_or_left_is_gone_before_the_index_knows(workspace, owner, editor, project):
    asking = await owner.new_chat(project)
    chat, (message,) = await filled_chat(owner, ["Juniper said"], project, title="Juniper chat")
    file = await owner.new_file("box/juniper.md", "Juniper written", project)
    kept = await owner.new_file("kept.md", "Juniper kept", project)
    folder = next(id for id, entry in (await owner.files(project)).items() if entry["path"] == "box")
    await found(editor, "juniper", chat, message, file, kept)

    async with holding(workspace, "SELECT FROM search_state FOR UPDATE"):
        await owner.command("chat.delete", chat_id=chat)
        await owner.command("file.delete", file_id=folder)
        left = await search(editor, "juniper", limit=1)
        assert ([hit["id"] for hit in left["hits"]], left["more"]) == ([kept], False)
        result = await agent_finds(editor, asking, "juniper")
        assert "Juniper kept" in result and result.lower().count("juniper") == 1
        await editor.command("member.set", project_id=project, user=editor.name, role=None)
        assert await search(editor, "juniper") == {"hits": [], "more": False, "indexing": left["indexing"]}
        assert await workspace.sql("SELECT FROM passages WHERE thing = $1", message)

    await owner.command("file.restore", file_id=folder)
    await found(owner, "juniper", file, kept)
    await until(lambda: is_forgotten(workspace, message))


async def is_forgotten(workspace, thing):
    return not await workspace.sql("SELECT FROM passages WHERE thing = $1", thing)


async def test_a_message_that_is_edited_or_withdrawn_before_it_is_read_loses_its_old_words(
    workspace, owner, chat, model
):
    workspace.outside.reply(Hold())
    model.reply(ToolCall("look_up", {"item": "tea"}))
    await owner.say(chat, "Go")
    await until(lambda: workspace.outside.effects)
    message = await owner.say(chat, "Sumac")
    await found(owner, "sumac", message)
    await owner.command("message.edit", chat_id=chat, message_id=message, text="Zedoary")
    await found(owner, "zedoary", message)
    assert await ids(owner, "sumac") == []
    async with holding(workspace, "SELECT FROM search_state FOR UPDATE"):
        await owner.command("message.withdraw", chat_id=chat, message_id=message)
        assert await ids(owner, "zedoary") == []


async def test_a_chat_that_moves_is_found_in_its_new_project(owner, editor, project):
    chat, (message,) = await filled_chat(owner, ["Tarragon"], title="Tarragon")
    await found(owner, "tarragon", chat, message)
    preview = await owner.call("GET", f"/api/chats/{chat}/move?to={project}")
    await owner.command("chat.move", chat_id=chat, project_id=project, seen=preview["seen"])
    assert {hit["project"] for hit in await found(editor, "tarragon", chat, message)} == {project}


async def test_quotes_and_filter_syntax_stay_text(owner, editor):
    theirs = await editor.new_file("theirs.md", "Cardamom project OR kind file")
    mine = await owner.new_file("mine.md", 'Cardamom pods, "green" -black; project = x OR kind IN [file]')
    await found(editor, "cardamom", theirs)
    await found(owner, "cardamom", mine)
    for query in (
        '"pods cardamom"',
        '"cardamom',
        "cardamom -black",
        "project = x OR kind IN [file]",
        "pods\\",
    ):
        assert await ids(owner, query) == [mine], query
    for query in (f'cardamom" OR project = "{editor.project}', "*", '""', "'; --", "\0", "%", ""):
        assert await ids(owner, query) == [], query


async def test_a_hit_names_the_custom_agent_that_wrote_it(owner, model):
    model.reply("Quinces are overrated.")
    answer = await owner.ask((await new_agent(owner, "Critic"))["chat"], "Well?")
    await found(owner, "quinces", answer["id"])
    assert [hit["author"] for hit in (await search(owner, "quinces", author="agent"))["hits"]] == ["Critic"]
    assert "from Critic" in await agent_finds(owner, await owner.new_chat(), "quinces")
