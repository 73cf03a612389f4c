import pytest

from tests.support.scripted_model import Hold, ToolCall
from tests.support.transcript import cards
from tests.support.typists import Typist

LONG = "".join(f"Line {number} of the report.\n" for number in range(1000))


@pytest.mark.parametrize(
    ("before", "old", "new", "after"),
    [
        ("Я 😀 люблю чай.", "😀 люблю", "👍 пью", "Я 👍 пью чай."),
        ("One.", "", " Two.", "One. Two."),
        ("One. Two.", " Two.", "", "One."),
        ("\ufeffa\r\nb\r\nc", "a\nb", "x\ny\nb", "\ufeffx\r\ny\r\nb\r\nc"),
        ("a\r\nb\r\nc", "\nb\n", "\n", "a\r\nc"),
        ("a\r\nb\nc\r\nd\r\n", "c\nd", "c\ne", "a\r\nb\nc\r\ne\r\n"),
        ("a\rb\r", "", "c\n", "a\rb\rc\r"),
    ],
    ids=["replace", "append", "delete", "BOM and CRLF", "line ends at the edges", "mixed ends", "CR"],
)
async def test_an_edit_changes_one_passage(owner, project, call, before, old, new, after):
    file = await owner.new_file("a.md", before, project)
    await call("edit_file", path="a.md", old=old, new=new)
    assert await owner.file_bytes(file) == after.encode()


@pytest.mark.parametrize(("old", "cause"), [("milk", "not in a.md"), ("tea", "more than once")])
async def test_an_edit_that_cannot_be_placed_changes_nothing(owner, project, call, old, cause):
    file = await owner.new_file("a.md", "tea and tea", project)
    card = await call("edit_file", path="a.md", old=old, new="x")
    assert card["status"] == "failed" and cause in card["result"]
    assert await owner.file_text(file) == "tea and tea"


async def test_an_edit_of_a_passage_that_changed_since_it_was_read_is_refused(owner, project, chat, model):
    file = await owner.new_file("a.md", "We meet on Monday.", project)
    typist = await Typist.open(owner, file)
    model.reply(ToolCall("read_file", {"path": "a.md"}))
    model.reply(
        hold := Hold(), ToolCall("edit_file", {"path": "a.md", "old": "meet on Monday", "new": "rest"})
    )
    await owner.say(chat, "Go")
    await hold.reached()
    await typist.type("meet ", "online ")
    hold.release()
    _, answer = await owner.settled(chat)
    assert "Read the file again" in cards(answer)[1]["result"] and answer["changes"] == []
    assert await owner.file_text(file) == "We meet online on Monday."


async def test_a_whole_text_needs_a_read_and_keeps_the_files_own_form(owner, project, call):
    file = await owner.new_file("a.csv", "\ufeffa;b\r\n1,5;2", project)
    assert "first" in (await call("write_file", path="a.csv", content="x"))["result"]
    assert (await call("read_file", path="a.csv"))["result"].endswith(":\na;b\n1,5;2")
    await call("write_file", path="a.csv", content="a;b\n1,5;2\n3;4")
    assert await owner.file_bytes(file) == "\ufeffa;b\r\n1,5;2\r\n3;4".encode()


async def test_whole_texts_in_a_row_never_remove_or_repeat_what_was_typed(owner, project, call):
    file = await owner.new_file("a.md", "One. Two.", project)
    await call("read_file", path="a.md")
    await call("edit_file", path="a.md", old="", new=" Three.")
    await (await Typist.open(owner, file)).type("One.", " Mine.")
    card = await call("write_file", path="a.md", content="One. Two. Three. Four.")
    assert "changes made since" in card["result"]
    await call("write_file", path="a.md", content="First. Two. Three. Four.")
    assert await owner.file_text(file) == "First. Mine. Two. Three. Four."


@pytest.mark.parametrize(
    "between",
    [("edit_file", {"old": "", "new": "\nThree."}), ("read_file", {"offset": 2})],
    ids=["edit", "read on"],
)
async def test_typing_that_the_agent_has_not_seen_never_counts_as_read(owner, project, call, between):
    file = await owner.new_file("a.md", "One.\nTwo.", project)
    await call("read_file", path="a.md", limit=1)
    await (await Typist.open(owner, file)).type("One.", " Mine.")
    await call(between[0], path="a.md", **between[1])
    assert (await call("write_file", path="a.md", content="One.\nTwo.\nThree."))["status"] == "failed"
    assert "Mine." in await owner.file_text(file)


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [("write_file", {"content": LONG[:10_000]}), ("edit_file", {"old": LONG[10_000:], "new": ""})],
    ids=["write", "edit"],
)
async def test_a_large_removal_needs_confirming(owner, project, call, tool, arguments):
    file = await owner.new_file("a.md", LONG, project)
    await call("read_file", path="a.md")
    assert "confirm_removal" in (await call(tool, path="a.md", **arguments))["result"]
    assert await owner.file_text(file) == LONG
    await call(tool, path="a.md", confirm_removal=True, **arguments)
    assert await owner.file_text(file) == LONG[:10_000]


@pytest.mark.parametrize(("size", "kept"), [(4000, 10), (100_000, 91_000)], ids=["under 4 KB", "under 10%"])
async def test_a_smaller_removal_does_not(owner, project, call, size, kept):
    await owner.new_file("a.md", (LONG * 5)[:size], project)
    await call("read_file", path="a.md")
    assert (await call("write_file", path="a.md", content=(LONG * 5)[:kept]))["status"] == "done"


async def test_bytes_are_not_edited_as_text(owner, project, call):
    file = await owner.upload_file("a.txt", b"caf\xe9", project)
    assert "not UTF-8" in (await call("edit_file", path="a.txt", old="", new="x"))["result"]
    assert await owner.file_bytes(file) == b"caf\xe9"
    assert (await call("create_file", path="a.docx", content="Text"))["status"] == "failed"


async def test_a_selection_edit_leaves_every_other_byte(owner, project, chat, model):
    before, after = "\ufeff# Tea 😀\r\n\ttabs  \nmixed\r\n", "\r\né\u0301\xa0no final newline"
    file = await owner.new_file("a.md", f"{before}Old one.\r\nOld two.{after}", project)
    selection = (await Typist.open(owner, file)).select("Old one.\r\nOld two.\r\n")
    model.reply("New one.\nNew two.\nNew three.\n")
    await owner.ask(chat, "Renew", selection=selection)
    assert await owner.file_bytes(file) == f"{before}New one.\r\nNew two.\r\nNew three.{after}".encode()


@pytest.mark.parametrize("point", ["tool.before_commit", "tool.after_result"])
async def test_a_kill_during_a_rewrite_of_the_whole_applies_it_once(
    workspace, owner, project, chat, model, call, point
):
    file = await owner.new_file("a.md", "Start.", project)
    await call("read_file", path="a.md")
    model.reply(hold := Hold(), ToolCall("write_file", {"path": "a.md", "content": "Start. Added."}))
    workspace.arm(point)
    await owner.say(chat, "Go")
    hold.release()
    await workspace.sprung(point)
    await workspace.exited()
    await workspace.start()
    assert (await owner.settled(chat))[-1]["changes"][0]["versions"] == [2]
    assert await owner.file_text(file) == "Start. Added."
    assert len(await owner.call("GET", f"/api/files/{file}/versions")) == 2
