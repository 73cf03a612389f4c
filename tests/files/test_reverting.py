import asyncio

import pytest

from tests.support.account import Refused
from tests.support.scripted_model import Hold, ToolCall
from tests.support.tool_cards import approve
from tests.support.typists import Typist
from tests.support.waiting import until
from tests.sync.inside import locked, someone_waits_for_a_lock

TEXT = "We leave on Monday at dawn.\n\nPack warm socks 🧦 and a torch.\n"
REWRITTEN = "We leave on Monday at dawn.\n\nBring thick boots and one lamp.\n"


def edit(old, new):
    return ToolCall("edit_file", {"path": "a.md", "old": old, "new": new})


@pytest.fixture
async def file(owner):
    return await owner.new_file("a.md", TEXT)


@pytest.fixture
def revert(owner, chat):
    return lambda answer, **only: owner.command("turn.revert", chat_id=chat, message_id=answer["id"], **only)


@pytest.fixture
def turn(owner, chat, model):
    async def turn(*calls):
        model.reply(*calls)
        await owner.say(chat, "Go")
        if any(call.name == "delete_file" for call in calls):
            await approve(owner, chat)
        return (await owner.settled(chat))[-1]

    return turn


async def live(owner):
    entries = (await owner.files()).values()
    return sorted(entry["path"] for entry in entries if entry["kind"] != "folder" and not entry["trashed"])


@pytest.mark.parametrize("back_before_revert", [True, False])
async def test_words_typed_online_and_offline_survive_a_rewrite_and_its_revert(
    workspace, owner, model, back_before_revert
):
    editor = await workspace.account("editor")
    project = await owner.new_project(editor=editor)
    chat, file = await owner.new_chat(project), await owner.new_file("a.md", TEXT, project)
    online, offline = await Typist.open(owner, file), await Typist.open(editor, file)
    offline.go_offline()
    model.reply(ToolCall("read_file", {"path": "a.md"}))
    model.reply(ToolCall("write_file", {"path": "a.md", "content": REWRITTEN}, hold := Hold(), after="Bring"))
    await owner.say(chat, "Go")
    await hold.reached()
    await online.type("leave ", "together ")
    await online.type("warm ", "шерстяные ")
    offline.type_offline("Monday ", "next ")
    offline.type_offline("and a ", "bright 😀 ")
    hold.release()
    answer = (await owner.settled(chat))[-1]
    if back_before_revert:
        await offline.come_back()
        merged = await owner.file_text(file)
        for words in ("together ", "шерстяные ", "next ", "bright 😀 ", "Bring thick boots", "one lamp"):
            assert merged.count(words) == 1
        await online.sees(merged)
        await offline.sees(merged)
    await owner.command("turn.revert", chat_id=chat, message_id=answer["id"])
    await offline.come_back()
    text = await owner.file_text(file)
    if back_before_revert:
        assert text.endswith("Pack warm шерстяные socks 🧦 and a bright 😀 torch.\n")
    assert text.count("bright 😀 ") == 1
    assert text.replace("bright 😀 ", "") == (
        "We leave together on Monday next at dawn.\n\nPack warm шерстяные socks 🧦 and a torch.\n"
    )
    await online.sees(text)
    await offline.sees(text)


async def test_edits_between_typing_are_shown_and_reverted_apart_from_it(owner, chat, model, file, revert):
    typist, holds = await Typist.open(owner, file), [Hold(), Hold()]
    model.reply(edit("Monday", "a sunny Friday"))
    model.reply(holds[0], edit("sunny", "rainy"), edit("warm socks 🧦 and ", ""))
    model.reply(holds[1], edit("", "Goodbye.\n"))
    await owner.say(chat, "Go")
    for hold, typing in zip(holds, [("We ", "all "), ("torch", " or two")], strict=True):
        await hold.reached()
        await typist.type(*typing)
        hold.release()
    answer = (await owner.settled(chat))[-1]
    await typist.type("Goodbye.\n", "Later.")
    before = "We all leave on Monday at dawn.\n\nPack warm socks 🧦 and a torch or two.\n"
    assert await owner.call("GET", f"/api/chats/{chat}/messages/{answer['id']}/changes/{file}") == {
        "before": before,
        "after": "We all leave on a rainy Friday at dawn.\n\nPack a torch or two.\nGoodbye.\n",
    }
    await revert(answer)
    await typist.sees(f"{before}Later.")


async def test_words_typed_into_the_agents_own_stay_whole_and_part_no_word(owner, file, turn, revert):
    answer = await turn(edit("Monday", "some Friday"))
    await (await Typist.open(owner, file)).type("some ", "fine ")
    await revert(answer)
    assert await owner.file_text(file) == TEXT.replace("Monday", "fine Monday")


async def test_reverting_twice_acts_once(owner, chat, file, turn, revert):
    answer = await turn(edit("warm socks", "boots"))
    await revert(answer)
    await revert(answer, file_id=file)
    assert await owner.file_text(file) == TEXT
    causes = [version["cause"] for version in await owner.call("GET", f"/api/files/{file}/versions")]
    assert causes == ["revert", "agent", "upload"]
    assert (await owner.messages(chat))[-1]["changes"][0]["reverted"]


@pytest.mark.parametrize(
    "edits",
    [
        [("Monday", "Friday"), ("on Friday", "by Sunday"), ("Sunday at dawn", "noon")],
        [("on ", ""), ("leave Monday", "rest")],
    ],
    ids=["the same words", "around a deletion"],
)
async def test_turns_revert_one_after_another(owner, file, turn, revert, edits):
    texts, answers = [], []
    for old, new in edits:
        texts.append(await owner.file_text(file))
        answers.append(await turn(edit(old, new)))
    for answer in reversed(answers):
        await revert(answer)
        assert await owner.file_text(file) == texts.pop()


async def test_typing_between_two_reverts_stays(owner, file, turn, revert):
    first = await turn(edit("Monday", "Friday"))
    for later in [await turn(edit("Friday", "Sunday")), await turn(edit("Pack warm socks", "Go"))]:
        await revert(later)
    await (await Typist.open(owner, file)).type("Pack ", "very ")
    await revert(first)
    assert await owner.file_text(file) == TEXT.replace("warm", "very warm")


async def test_an_earlier_turn_reverts_without_a_later_one(owner, file, turn, revert):
    earlier = await turn(edit("Monday", "Friday"))
    await turn(edit("torch", "lamp"))
    await revert(earlier)
    assert await owner.file_text(file) == TEXT.replace("torch", "lamp")


async def test_a_created_file_goes_to_the_trash_whole_unless_someone_added_to_it(owner, turn, revert):
    answer = await turn(
        *(ToolCall("create_file", {"path": f"/{name}.md", "content": "Made."}) for name in "ab")
    )
    untouched, added_to = (change["file"] for change in answer["changes"])
    await (await Typist.open(owner, added_to)).type("Made.", "Mine.")
    await revert(answer)
    assert await live(owner) == ["b.md"]
    assert (await owner.file_text(untouched), await owner.file_text(added_to)) == ("Made.", "Mine.")


async def test_moves_deletions_and_restores_are_taken_back(owner, file, turn, revert):
    await owner.upload_file("docs/b.bin", b"\0")
    await owner.command("file.delete", file_id=await owner.new_file("c.md", "Gone."))
    answer = await turn(
        edit("Monday", "Friday"),
        ToolCall("move_file", {"path": "a.md", "to": "/old/z.md"}),
        ToolCall("create_file", {"path": "/a.md", "content": "In its place."}),
        ToolCall("restore_file", {"path": "c.md"}),
        ToolCall("delete_file", {"path": "docs"}),
    )
    assert await live(owner) == ["a.md", "c.md", "old/z.md"]
    await revert(answer)
    assert await live(owner) == ["a.md", "docs/b.bin"]
    assert (await owner.files())[file]["path"] == "a.md" and await owner.file_text(file) == TEXT


async def test_a_file_made_and_deleted_in_one_turn_is_not_a_change(turn):
    made = ToolCall("create_file", {"path": "b.md", "content": "Made."})
    assert (await turn(made, ToolCall("delete_file", {"path": "b.md"})))["changes"] == []


async def test_bytes_go_back_to_their_version_but_never_over_a_newer_one(owner, turn, revert):
    file = await owner.upload_file("a.bin", b"\0one")

    async def replace(data):
        await owner.command("file.replace", file_id=file, upload_id=await owner.upload(data))

    await replace(b"\0two")
    back = ToolCall("restore_file", {"path": "a.bin", "version": 1})
    await revert(await turn(back))
    assert await owner.file_bytes(file) == b"\0two"
    answer = await turn(back)
    await replace(b"\0three")
    with pytest.raises(Refused, match="newer version"):
        await revert(answer)
    assert await owner.file_bytes(file) == b"\0three"


async def test_what_a_continued_turn_writes_after_a_revert_can_be_reverted(owner, chat, model, file, revert):
    model.reply(edit("Monday", "Friday"))
    model.reply("Next", hold := Hold())
    await owner.say(chat, "Go")
    await hold.reached()
    await owner.command("turn.stop", chat_id=chat)
    await revert(answer := (await owner.settled(chat))[-1])
    model.reply(edit("dawn", "noon"))
    await owner.command("turn.continue", chat_id=chat, message_id=answer["id"])
    await owner.settled(chat)
    assert await owner.file_text(file) == TEXT.replace("dawn", "noon")
    await revert(answer)
    assert await owner.file_text(file) == TEXT


async def test_a_revert_that_waits_for_one_file_leaves_the_project_free(workspace, owner, file, turn, revert):
    answer = await turn(
        edit("Monday", "Friday"), ToolCall("create_file", {"path": "/b.md", "content": "New"})
    )
    async with locked(workspace, f"file:{file}"):
        reverting = asyncio.create_task(revert(answer))
        await someone_waits_for_a_lock(workspace)
        free = "SELECT FROM documents WHERE id = $1 FOR NO KEY UPDATE SKIP LOCKED"
        # The chat's title may be arriving.
        await until(lambda: workspace.sql(free, f"project:{owner.project}"))
    await reverting
    assert await live(owner) == ["a.md"]
