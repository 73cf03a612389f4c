"""Renames, deletions and names."""

import asyncio
import os
import shutil
import sqlite3
import unicodedata
from contextlib import closing

import pytest

from plait.mirror import names
from plait.mirror.mirror import Mirror
from plait.projects import indexes
from plait.terminal.login import Login
from plait_sync.problems import Refusal
from plait_sync.updates import encode_vector
from tests.mirror.pair import Pair

POEM = "the quick brown fox jumps over the lazy dog\n"


async def test_local_renames_keep_the_file_and_meet_edits_made_elsewhere(pair):
    ids = await pair.begin(
        {"a.md": "a", "b.png": b"\0", "poem.md": POEM, "old/in/c.md": "c", "e1": "", "e2": ""}
    )
    pair.rename("a.md", "new/A.md")
    pair.rename("b.png", "B.png")
    pair.rename("old", "young")
    pair.rename("e2", "e3")
    pair.write({"verse.md": f"Title\n{POEM}"})
    (pair.folder / "poem.md").unlink()
    await pair.put("poem.md", f"{POEM}End\n")
    await pair.add({"old/late.md": "late"})
    await pair.sync()
    await pair.holds(
        {"new/A.md": "a", "B.png": b"\0", "verse.md": f"Title\n{POEM}End\n", "e1": "", "e3": ""}
        | {"young/in/c.md": "c", "young/late.md": "late"}
    )
    now = await pair.ids()
    assert [now[path] for path in ("new/A.md", "B.png", "verse.md", "young", "e3")] == [
        ids[path] for path in ("a.md", "b.png", "poem.md", "old", "e2")
    ]
    assert not await pair.entries(trashed=True)


async def test_renames_in_the_project_are_followed_even_when_names_are_swapped(pair):
    await pair.begin({"a.md": "was a", "b.md": "was b", "top/inner/c.md": "c", "top/.git/HEAD": "ref"})
    for old, new in [
        ("a.md", "x"),
        ("b.md", "a.md"),
        ("x", "b.md"),
        ("top/inner", "y"),
        ("top", "y/top"),
        ("y", "top"),
    ]:
        await pair.move(old, new)
    pair.write({"a.md": "was a, edited"})
    await pair.sync()
    expected = {"a.md": b"was b", "b.md": b"was a, edited", "top/c.md": b"c"}
    assert await pair.remote() == expected
    assert pair.local() == expected | {"top/top/.git/HEAD": b"ref"}


async def test_deletions_go_to_the_trash_and_come_back_from_it(pair):
    ids = await pair.begin(
        {"keep.md": "k", "a.md": "a", "f/b.md": "b", "f/g/c.png": b"\0", "f/out.md": "out"}
    )
    (pair.folder / "a.md").unlink()
    pair.rename("f/out.md", "out.md")
    shutil.rmtree(pair.folder / "f")
    await pair.sync()
    await pair.holds({"keep.md": "k", "out.md": "out"})
    assert set(await pair.entries(trashed=True)) == {"a.md", "f", "f/b.md", "f/g", "f/g/c.png"}
    await pair.account.command("file.restore", file_id=ids["f"])
    await pair.sync()
    await pair.holds({"keep.md": "k", "out.md": "out", "f/b.md": "b", "f/g/c.png": b"\0"})
    pair.write({"f/g/.DS_Store": "left by a file browser"})
    await pair.do("file.delete", "f")
    await pair.sync()
    assert set(await pair.ids()) == {"keep.md", "out.md"}
    assert set(pair.local()) == {"keep.md", "out.md", "f/g/.DS_Store"}


async def test_an_edit_outweighs_a_deletion_on_either_side(pair):
    ids = await pair.begin(
        {"k": "k", "here/a.md": "a", "here/b.md": "b", "there/c.md": "c", "there/d.md": "d"}
    )
    shutil.rmtree(pair.folder / "here")
    await pair.put("here/a.md", "a, edited there")
    await pair.do("file.delete", "there")
    pair.write({"there/c.md": "c, edited here"})
    await pair.sync()
    await pair.holds({"k": "k", "here/a.md": "a, edited there", "there/c.md": "c, edited here"})
    assert (await pair.ids())["there/c.md"] == ids["there/c.md"]


async def test_a_file_and_a_folder_can_take_each_others_name(pair):
    await pair.begin({"k": "k", "a": "file", "b/in": "inside"})
    (pair.folder / "a").unlink()
    shutil.rmtree(pair.folder / "b")
    pair.write({"a/new": "one", "b": "two"})
    await pair.sync()
    await pair.holds({"k": "k", "a/new": "one", "b": "two"})


async def test_names_that_differ_only_by_case_or_unicode_form_all_survive(pair):
    composed, decomposed = (unicodedata.normalize(form, "йé") for form in ("NFC", "NFD"))
    files = {"Notes.md": "1", "notes.md": "2", composed: "3", decomposed: "4", "Docs/a": "5", "docs/a": "6"}
    pair.write(files)
    if len(pair.local()) < len(files):
        pytest.skip("This file system cannot hold such names side by side.")
    await pair.begin({f"only {decomposed}.md": "7"})
    remote = await pair.remote()
    assert sorted(remote.values()) == [str(number).encode() for number in range(1, 8)]
    assert {names.as_stored(path): data for path, data in pair.local().items()} == remote
    assert pair.has_said("otes 2.md")
    await pair.put(f"only {composed}.md", "8")
    await pair.sync()
    assert pair.local()[f"only {decomposed}.md"] == b"8" and len(pair.local()) == 7


@pytest.mark.parametrize("how", ["missing", "emptied", "emptied and used again", "only its one file"])
async def test_a_missing_or_emptied_folder_never_deletes_the_project(pair, how):
    files = {"a.md": "a"} | ({} if how == "only its one file" else {"f/b.png": b"\0", ".hidden": "h"})
    await pair.begin(files)
    for path in [pair.folder] if how == "missing" else pair.folder.glob("[!.]*"):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    if how == "emptied and used again":
        pair.write(new := {"new.md": "new"})
        files |= new
    await pair.sync()
    await pair.holds(files)
    assert not await pair.entries(trashed=True)


async def test_what_editors_and_version_control_leave_is_not_sent(pair):
    litter = [
        ".a.md.swp",
        "a.md~",
        "4913",
        "#a.md#",
        "~$a.docx",
        ".~lock.a.odt#",
        "a.md.tmp",
        "f/.git/config",
    ]
    await pair.begin(dict.fromkeys([*litter, ".git/HEAD", "a.md", ".gitignore"], "x"))
    assert set(await pair.ids()) == {"a.md", ".gitignore"}


async def test_links_are_never_followed(pair, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "private.md").write_text("private")
    await pair.begin({"k": "k", "f/a.md": "a", "b.md": "b"})
    shutil.rmtree(pair.folder / "f")
    (pair.folder / "b.md").unlink()
    for name, target in {
        "f": "",
        "g": "",
        "b.md": "private.md",
        "c.md": "private.md",
        "d.md": "none",
    }.items():
        (pair.folder / name).symlink_to(outside / target)
    os.mkfifo(pair.folder / "pipe")
    await pair.add({"f/new.md": "new", "g/private.md": "new", "d.md": "new"})
    await pair.put("b.md", "changed")
    before = await pair.remote()
    await pair.sync()
    assert await pair.remote() == before
    assert {path.name: path.read_text() for path in outside.iterdir()} == {"private.md": "private"}
    assert pair.has_said("c.md", "link")


async def test_no_path_from_the_server_leaves_the_folder_or_lands_in_its_state_or_git(pair, tmp_path):
    await pair.begin({"k": "k", "moved.md": "m", ".git/HEAD": "ref"})
    await pair.add(
        dict.fromkeys([".git/hooks/pre-commit", ".plait/state.db", "f/.GIT/x", ".g\u200cit/x"], "x")
    )
    await pair.move("moved.md", ".git/config")
    async with (await pair.account.workspace.engine()).transaction() as tx:
        entries = await indexes.files(tx, pair.project)
        for path, (id, entry) in zip(
            ["../out", f"{tmp_path}/out", "f/../../out"], _files(entries), strict=False
        ):
            entry.path = path
            entries[id] = entry
    await pair.sync()
    assert pair.local() == {"k": b"k", ".git/HEAD": b"ref"}
    assert [path.name for path in tmp_path.iterdir()] == ["mirror"]
    assert pair.has_said(".plait", "not mirrored")


def _files(entries):
    return [(id, entry) for id, entry in entries.all().items() if entry.path.endswith(("/x", "pre-commit"))]


async def test_a_name_that_a_project_cannot_hold_is_named_and_left(pair):
    pair.write({"line\nbreak": "x", "fine.md": "fine"})
    await pair.sync()
    assert await pair.remote() == {"fine.md": b"fine"}
    assert pair.has_said("line\nbreak", "line break")


async def test_a_folder_serves_one_mirror_of_one_project(pair, owner):
    await pair.begin({"a.md": "a"})
    inner = await Pair.of(owner, pair.project, pair.folder / "inner")
    for each in (inner, pair):
        await each.sync()
    assert set(await pair.ids()) == {"a.md"}
    async with pair.mirror():
        second = await (await pair.start()).result()
    assert second.code == 1 and "Another `plait mirror`" in second.err
    with pytest.raises(Refusal, match=pair.project):
        async with Mirror.opened(Login(owner.workspace.url, owner.token), owner.project, pair.folder, print):
            pass


async def test_files_that_left_the_project_go_but_those_that_a_restored_server_lacks_are_sent(pair):
    async def unlist(*paths):
        ids = await pair.ids()
        async with (await pair.account.workspace.engine()).transaction() as tx:
            for path in paths:
                (await indexes.files(tx, pair.project)).discard(ids[path])
                await tx.sql.execute("UPDATE files SET trashed = true WHERE id = $1", ids[path])

    await pair.begin({"k": "k", "left.md": "left", "edited.md": "edited"})
    await unlist("left.md", "edited.md")
    pair.write({"edited.md": "edited here"})
    await pair.sync()
    await pair.holds(files := {"k": "k", "edited.md": "edited here"})

    # What the mirror had seen of the index is ahead of the server, as it is after a restore.
    await unlist("k")
    with closing(sqlite3.connect(pair.folder / ".plait/state.db")) as state, state:
        state.execute("UPDATE seen SET index_vector = ?", (encode_vector({1: 1}),))
    await pair.sync()
    await pair.holds(files)


async def test_the_last_file_can_be_deleted_while_the_mirror_runs(pair):
    await pair.begin({"a.md": "a"})
    async with pair.mirror() as mirror:
        await mirror.once()
        running = asyncio.create_task(mirror.run())
        (pair.folder / "a.md").unlink()
        await pair.comes_to_hold({})
        running.cancel()
        await asyncio.wait([running])
    assert set(await pair.entries(trashed=True)) == {"a.md"}
