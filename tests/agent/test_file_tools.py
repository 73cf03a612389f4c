import pytest

from tests.support.scripted_model import Hold, ToolCall
from tests.support.transcript import cards


@pytest.fixture
def call(owner, chat, model):
    async def call(name, **arguments):
        model.reply(ToolCall(name, arguments))
        (card,) = cards(await owner.ask(chat, "Go"))
        return card

    return call


async def test_a_created_file_is_listed_read_and_linked(owner, call):
    created = await call("create_file", path="/заметки/plan.md", content="Раз 😀\nДва\n")
    file = created["changes"][-1]["file"]
    assert f"[заметки/plan.md](file:{file})" in created["result"]
    assert await owner.file_text(file) == "Раз 😀\nДва\n"
    assert "заметки/plan.md" in (await call("list_files"))["result"]
    assert (await call("read_file", path="Заметки/PLAN.md"))["result"].endswith("of 2:\nРаз 😀\nДва\n")


async def test_creating_never_overwrites(owner, project, call):
    file = await owner.new_file("a.md", "Mine.", project)
    assert "exists" in (await call("create_file", path="/A.md", content="Theirs."))["result"]
    assert await owner.file_text(file) == "Mine."


async def test_only_the_projects_live_files_are_within_reach(owner, project, call):
    await owner.new_file("private.md", "Secret.")
    await owner.command("file.delete", file_id=await owner.new_file("trashed.md", "Gone.", project))
    assert ".md" not in (await call("list_files"))["result"]
    for path in ("private.md", "trashed.md", "../private.md"):
        assert (await call("read_file", path=path))["status"] == "failed"


async def test_a_long_file_is_read_in_parts_that_add_up(owner, project, call):
    text = "".join(f"Line {number} {'word ' * 10}\n" for number in range(600))
    await owner.new_file("long.md", text, project)
    parts, offset = [], "1"
    while offset:
        heading, body = (await call("read_file", path="long.md", offset=int(offset)))["result"].split(
            ":\n", 1
        )
        parts.append(body)
        offset = heading.partition("go on with offset ")[2]
    assert len(parts) > 1 and "".join(parts) == text


@pytest.mark.parametrize(
    ("before", "old", "new", "after"),
    [
        ("Я 😀 люблю чай.", "😀 люблю", "👍 пью", "Я 👍 пью чай."),
        ("One.", "", " Two.", "One. Two."),
        ("One. Two.", " Two.", "", "One."),
        ("a\r\nb\r\nc", "a\nb", "a\nx\nb", "a\r\nx\r\nb\r\nc"),
    ],
    ids=["replace", "append", "delete", "Windows line ends"],
)
async def test_an_edit_changes_one_passage(owner, project, call, before, old, new, after):
    file = await owner.new_file("a.md", before, project)
    await call("edit_file", path="a.md", old=old, new=new)
    assert await owner.file_text(file) == after


@pytest.mark.parametrize(("old", "cause"), [("milk", "not in a.md"), ("tea", "more than once")])
async def test_an_edit_that_cannot_be_placed_changes_nothing(owner, project, call, old, cause):
    file = await owner.new_file("a.md", "tea and tea", project)
    card = await call("edit_file", path="a.md", old=old, new="x")
    assert card["status"] == "failed" and cause in card["result"]
    assert await owner.file_text(file) == "tea and tea"


async def test_an_edit_keeps_what_was_typed_since_the_file_was_read(owner, editor, project, chat, model):
    file = await owner.new_file("a.md", "First. Second.", project)
    model.reply(ToolCall("read_file", {"path": "a.md"}))
    model.reply(hold := Hold(), ToolCall("edit_file", {"path": "a.md", "old": "Second.", "new": "Last."}))
    device = await editor.connect()
    replica = await device.open(f"file:{file}")
    await owner.say(chat, "Go")
    await hold.reached()
    replica.text.splice(0, 0, "Набрано 😀 ")
    await device.settled()
    hold.release()
    await device.until(lambda: str(replica.text) == "Набрано 😀 First. Last.")
