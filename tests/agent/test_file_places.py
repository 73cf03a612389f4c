import pytest

from tests.support.scripted_model import ToolCall
from tests.support.tool_cards import Card, outcomes
from tests.support.transcript import cards
from tests.support.typists import Typist


async def paths(owner, project):
    entries = (await owner.files(project)).values()
    return sorted(entry["path"] for entry in entries if entry["kind"] != "folder" and not entry["trashed"])


async def id_of(owner, project, path):
    return next(id for id, entry in (await owner.files(project)).items() if entry["path"] == path)


@pytest.fixture(autouse=True)
async def titled(owner, chat):
    await owner.command("chat.rename", chat_id=chat, title="Trip")


async def test_new_files_go_to_the_working_folder_unless_the_path_leads_elsewhere(
    owner, project, chat, model
):
    await owner.new_file("docs/old.md", "", project)
    asked = ["a.md", "new/b.md", "Docs/c.md", "/d.md", ".scratch/e.md"]
    model.reply(*(ToolCall("create_file", {"path": path, "content": "Раз 😀"}) for path in asked))
    answer = await owner.ask(chat, "Go")
    listed = ["Chats/Trip/a.md", "Chats/Trip/new/b.md", "docs/c.md", "d.md"]
    assert [change["name"] for change in answer["changes"]] == listed
    assert await paths(owner, project) == sorted([*listed, "Chats/Trip/.scratch/e.md", "docs/old.md"])
    file = answer["changes"][0]["file"]
    assert f"[Chats/Trip/a.md](file:{file})" in cards(answer)[0]["result"]
    assert await owner.file_text(file) == "Раз 😀"


async def test_a_path_means_the_working_folder_first(owner, project, call):
    await owner.new_file("a.md", "The project's.", project)
    await call("create_file", path="a.md", content="The chat's.")
    assert (await call("read_file", path="A.md"))["result"].endswith("The chat's.")
    assert (await call("read_file", path="/a.md"))["result"].endswith("The project's.")
    assert (await call("list_files"))["result"].startswith("[Working folder: /Chats/Trip]")


async def test_creating_and_moving_never_overwrite(owner, project, call):
    file = await owner.new_file("a.md", "Mine.", project)
    await owner.new_file("b.md", "Other.", project)
    assert "exists" in (await call("create_file", path="/A.md", content="Theirs."))["result"]
    assert "exists" in (await call("move_file", path="b.md", to="a.md"))["result"]
    assert await owner.file_text(file) == "Mine." and await paths(owner, project) == ["a.md", "b.md"]


@pytest.mark.parametrize(
    ("to", "path"),
    [
        ("b.md", "docs/b.md"),
        ("old", "old/a.md"),
        ("/", "a.md"),
        ("/new/", "new/a.md"),
        ("old/b.md", "old/b.md"),
    ],
)
async def test_a_move_takes_a_name_a_folder_or_a_path(owner, project, call, to, path):
    file = await owner.new_file("docs/a.md", "", project)
    await owner.new_file("old/kept.md", "", project)
    await call("move_file", path="docs/a.md", to=to)
    assert (await owner.files(project))[file]["path"] == path


async def test_a_file_that_leaves_the_scratch_folder_is_listed_as_created(call):
    await call("create_file", path=".scratch/draft.md", content="Text")
    (change,) = (await call("move_file", path=".scratch/draft.md", to="final.md"))["changes"]
    assert (change["action"], change["name"], change["versions"]) == ("created", "Chats/Trip/final.md", [1])


async def test_a_read_only_folder_is_named_to_the_model_and_refuses_every_write(owner, project, chat, model):
    file = await owner.new_file("top/laws/a.md", "Fixed.", project)
    await owner.new_file("b.md", "Free.", project)
    await owner.command("file.delete", file_id=await owner.new_file("top/laws/gone.md", "", project))
    await owner.ask(chat, "Before")
    folder = await id_of(owner, project, "top/laws")
    await owner.command("chat.attach_folder", chat_id=chat, folder_id=folder, access="read")
    writes = [
        ToolCall("create_file", {"path": "top/LAWS/new.md", "content": ""}),
        ToolCall("edit_file", {"path": "top/laws/a.md", "old": "", "new": "x"}),
        ToolCall("write_file", {"path": "top/laws/a.md", "content": "x"}),
        ToolCall("move_file", {"path": "top/laws/a.md", "to": "/a.md"}),
        ToolCall("move_file", {"path": "b.md", "to": "top/laws/"}),
        ToolCall("move_file", {"path": "top", "to": "other"}),
        ToolCall("delete_file", {"path": "top"}),
        ToolCall("restore_file", {"path": "top/laws/gone.md"}),
        ToolCall("restore_file", {"path": "top/laws/a.md", "version": 1}),
    ]
    model.reply(ToolCall("read_file", {"path": "top/laws/a.md"}), *writes)
    read, *refused = cards(await owner.ask(chat, "Go"))
    assert read["status"] == "done" and ["read-only" in card["result"] for card in refused] == [True] * 9
    before, after = model.requests[:2]
    assert after.messages[-1].text == "[Attached folder, read-only: /top/laws]\n\nGo"
    assert (after.system, after.messages[0]) == (before.system, before.messages[0])
    answer = await owner.ask(chat, "Reword", selection=(await Typist.open(owner, file)).select("Fixed."))
    assert "read-only" in answer["cause"]["message"]
    assert await owner.file_text(file) == "Fixed." and await paths(owner, project) == [
        "b.md",
        "top/laws/a.md",
    ]


async def test_a_file_comes_back_from_the_trash_and_goes_back_to_a_version(owner, project, call):
    file = await owner.new_file("a.md", "First.", project)
    await call("edit_file", path="a.md", old="First.", new="Second.")
    await owner.command("file.delete", file_id=file)
    await call("restore_file", path="a.md")
    assert await paths(owner, project) == ["a.md"]
    assert f"upload, {owner.name}, 6 bytes" in (await call("restore_file", path="a.md"))["result"]
    await call("restore_file", path="a.md", version=1)
    assert await owner.file_text(file) == "First."
    assert [version["number"] for version in await owner.call("GET", f"/api/files/{file}/versions")] == [
        3,
        2,
        1,
    ]


async def test_approval_to_delete_a_folder_is_void_once_a_file_in_it_changes(owner, project, chat, model):
    file = await owner.new_file("docs/a.md", "Old.", project)
    model.reply(ToolCall("delete_file", {"path": "docs"}))
    await owner.say(chat, "Go")
    card = await Card.shown(owner, chat, "approval")
    await (await Typist.open(owner, file)).type("Old.", " Needed.")
    await card.decide(owner)
    assert outcomes((await owner.settled(chat))[-1]) == ["void"]
    assert await paths(owner, project) == ["docs/a.md"]
