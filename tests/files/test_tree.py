import asyncio
import io
import random
import zipfile
from contextlib import suppress
from uuid import UUID, uuid4

import pytest

from plait.files import tree
from tests.support.account import Refused


async def new_folder(owner, path):
    await owner.command(
        "file.create", file_id=(id := str(uuid4())), project_id=owner.project, path=path, kind="folder"
    )
    return id


async def paths(owner):
    return sorted(entry["path"] for entry in (await owner.files()).values() if not entry["trashed"])


async def test_two_devices_that_create_the_same_path_both_keep_their_file(owner):
    one, two = await asyncio.gather(
        owner.new_file("Notes/plan.md", "one"), owner.new_file("notes/PLAN.md", "two")
    )
    assert [path.lower() for path in await paths(owner)] in (
        ["notes", "notes/plan 2.md", "notes/plan.md"],
        ["notes", "notes/plan.md", "notes/plan 2.md"],
    )
    assert (await owner.file_text(one), await owner.file_text(two)) == ("one", "two")


async def test_a_taken_name_gets_the_first_free_number_without_a_query_for_each(workspace, owner):
    for path in ("Straße/A 2.MD", "Straße/a 3.md/inner", "Straße/a 5.md", "Straße/a.md"):
        await owner.new_file(path)
    async with (await workspace.engine()).transaction() as tx:
        with tx.sql.query_logger((queries := []).append):
            made = await tree.create(tx, UUID(owner.project), uuid4(), "STRASSE/a.md")
            await asyncio.sleep(0)  # The logger is called on the loop's next turn.
    assert (made.path, sum("folded_path = " in it.query for it in queries)) == ("Straße/a 4.md", 2)


async def test_a_file_is_never_used_as_a_folder(owner):
    await owner.new_file("report")
    await owner.new_file("report/draft.md")
    assert await paths(owner) == ["report", "report 2", "report 2/draft.md"]


async def test_when_two_folders_are_moved_into_each_other_one_move_is_refused(owner):
    a, b = await new_folder(owner, "a"), await new_folder(owner, "b")
    await owner.new_file("a/one.md")
    await owner.new_file("b/two.md")
    moves = (owner.command("file.move", file_id=x, folder_id=y) for x, y in [(a, b), (b, a)])
    (refusal,) = [
        result
        for result in await asyncio.gather(*moves, return_exceptions=True)
        if isinstance(result, Refused)
    ]
    assert "into itself" in refusal.message
    assert await paths(owner) in (
        ["b", "b/a", "b/a/one.md", "b/two.md"],
        ["a", "a/b", "a/b/two.md", "a/one.md"],
    )


async def test_a_folder_goes_to_the_trash_and_comes_back_with_what_it_held(owner):
    folder = await new_folder(owner, "100%_work")
    earlier = await owner.new_file("100%_work/old.md")
    await owner.new_file("100%_work/deep/kept.md")
    await owner.new_file("100%_work2/other.md")
    await owner.command("file.delete", file_id=earlier)
    await owner.command("file.delete", file_id=folder)
    assert await paths(owner) == ["100%_work2", "100%_work2/other.md"]
    await owner.command("file.restore", file_id=folder)
    assert [p for p in await paths(owner) if "work2" not in p] == [
        "100%_work",
        "100%_work/deep",
        "100%_work/deep/kept.md",
    ]


async def test_words_typed_into_a_file_that_was_deleted_meanwhile_are_kept(owner):
    file = await owner.new_file(text="Before.")
    device = await owner.connect()
    replica = await device.open(f"file:{file}")
    await owner.command("file.delete", file_id=file)
    replica.text.append(" After.")
    await device.settled()
    await owner.command("file.restore", file_id=file)
    assert await owner.file_text(file) == "Before. After."


@pytest.mark.parametrize("seed", range(3))
async def test_the_tree_stays_a_tree_and_loses_nothing(owner, seed):
    rng = random.Random(seed)

    def path():
        return "/".join(rng.choices(["a", "A", "b", "ß", "ss"], k=rng.randint(1, 3)))

    made = [await (new_folder(owner, path()) if n % 2 else owner.new_file(path())) for n in range(12)]
    for _ in range(15):
        actions = [
            rng.choice(
                [
                    ("file.move", {"folder_id": rng.choice([None, *made])}),
                    ("file.rename", {"path": path()}),
                    ("file.delete", {}),
                    ("file.restore", {}),
                    ("file.restore", {}),
                ]
            )
            for _ in range(4)
        ]
        for type, fields in actions:
            with suppress(Refused):
                await owner.command(type, file_id=rng.choice(made), **fields)
        live = [entry for entry in (await owner.files()).values() if not entry["trashed"]]
        folders = {entry["path"] for entry in live if entry["kind"] == "folder"}
        assert len({entry["path"].casefold() for entry in live}) == len(live)
        assert all(entry["path"].rpartition("/")[0] in {"", *folders} for entry in live)
    for id in made:
        await owner.command("file.restore", file_id=id)
    entries = await owner.files()
    assert not any(entries[id]["trashed"] for id in made)


@pytest.mark.parametrize(
    ("path", "cause"),
    [("../up", r"`\.\.`"), ("a\nb", "line break"), (" / ", "needs 1 to"), ("я" * 200, "too long")],
)
async def test_a_bad_path_is_refused_with_its_cause(owner, path, cause):
    with pytest.raises(Refused, match=cause):
        await owner.new_file(path)


async def test_a_folder_downloads_as_a_zip(owner):
    folder = await new_folder(owner, "outer/Проект")
    await owner.new_file("outer/Проект/deep/a.md", "text")
    await owner.upload_file("outer/Проект/..\\b.bin", b"\0\1")
    archive = zipfile.ZipFile(io.BytesIO(await owner.file_bytes(folder)))
    assert {name: archive.read(name) for name in archive.namelist()} == {
        "Проект/.._b.bin": b"\0\1",
        "Проект/deep/": b"",
        "Проект/deep/a.md": b"text",
    }


async def test_a_path_of_few_characters_but_too_many_bytes_is_refused(owner):
    pick = random.Random(1)
    names = ["".join(chr(pick.randrange(0x4E00, 0x9FFF)) for _ in range(75)) for _ in range(13)]
    await owner.new_file("/".join(names[:8]))
    with pytest.raises(Refused, match=r"400.*too long"):
        await owner.new_file("/".join(names))


async def test_a_folder_in_the_trash_does_not_download_as_its_namesake(owner):
    old = await new_folder(owner, "Plans")
    await owner.command("file.delete", file_id=old)
    await owner.new_file("Plans/new.md", "New")
    with pytest.raises(Refused, match=r"409.*Restore it"):
        await owner.call("GET", f"/api/files/{old}/content")


async def test_an_attachments_name_that_grows_when_normalised_is_shortened(owner, chat):
    attachment = await owner.attachment("\u0958" * 70 + ".txt", b"Kept")
    await owner.say(chat, "Look", attachments=[attachment])
    assert await owner.file_text(attachment["file_id"]) == "Kept"
