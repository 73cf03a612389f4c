"""What files hold, while the mirror is stopped between one run and the next."""

import asyncio
import random
import stat
from contextlib import asynccontextmanager

import pytest

from plait.mirror import remote, transfers
from plait.terminal.api import Api
from plait_sync import crash
from tests.mirror.pair import Pair
from tests.support.waiting import until

AS_SAVED = {
    "windows.txt": b"one\r\ntwo\r\n",
    "marked.md": "\ufeff# Заголовок 😀\r\nmixed\nends\r".encode(),
    "latin.txt": "café".encode("latin-1"),
    "wide.txt": "wide".encode("utf-16"),
    "nul.dat": b"a\0b",
    "empty": b"",
    "empty.png": b"",
    "deep/er/photo.png": random.Random(1).randbytes(3000),
    "long.log": b"a line\n" * 620_000,
    ".hidden": b"no final line end",
}


async def test_files_come_back_byte_for_byte(pair, editor, tmp_path, monkeypatch):
    monkeypatch.setattr(remote, "DOCUMENTS_PER_SOCKET", 2)
    (pair.folder / "nothing here").mkdir()
    await pair.begin(AS_SAVED)
    other = await Pair.of(editor, pair.project, tmp_path / "other")
    await other.sync()
    await other.holds(AS_SAVED)
    assert (other.folder / "nothing here").is_dir()
    kinds = {path: entry["kind"] for path, entry in (await pair.entries()).items()}
    assert [kinds[path] for path in ("marked.md", "latin.txt", "long.log")] == ["text", "blob", "blob"]


async def test_edits_on_both_sides_while_it_was_stopped_merge(pair):
    await pair.begin({"run.sh": "\ufeffone 😀\r\ntwo\r\nthree\r\n"})
    (pair.folder / "run.sh").chmod(0o750)
    pair.write({"run.sh": "\ufeffuno 😀\r\ntwo\r\nthree\r\n"})
    await pair.put("run.sh", "\ufeffone 😀\r\ntwo\r\nthree\r\nчетыре\r\n")
    await pair.sync()
    await pair.holds({"run.sh": "\ufeffuno 😀\r\ntwo\r\nthree\r\nчетыре\r\n"})
    assert stat.S_IMODE((pair.folder / "run.sh").stat().st_mode) == 0o750


async def test_a_binary_file_gets_versions_and_a_conflict_is_kept_as_a_copy(pair):
    ids = await pair.begin({"a.png": b"\0first"})
    pair.write({"a.png": b"\0second"})
    await pair.sync()
    assert await pair.account.file_bytes(ids["a.png"], "?version=1") == b"\0first"
    await pair.holds({"a.png": b"\0second"})
    pair.write({"a.png": b"\0mine"})
    await pair.put("a.png", b"\0theirs")
    await pair.sync()
    await pair.holds({"a.png": b"\0theirs", "a (conflict).png": b"\0mine"})
    assert pair.has_said("a (conflict).png")


async def test_a_file_can_stop_being_text_and_become_text_again(pair):
    await pair.begin({"a.txt": "café", "b.txt": "café"})
    pair.write({"a.txt": b"caf\xe9", "b.txt": b"caf\xe9"})
    await pair.put("b.txt", "café noir")
    await pair.sync()
    await pair.holds({"a.txt": b"caf\xe9", "b.txt": "café noir", "b (conflict).txt": b"caf\xe9"})
    for text in ("café au lait", "café au lait, twice"):
        pair.write({"a.txt": text})
        await pair.sync()
        assert (await pair.remote())["a.txt"] == text.encode()
    assert (await pair.entries())["a.txt"]["kind"] == "text"


async def test_a_first_mirror_into_a_full_folder_adopts_what_is_the_same(pair):
    await pair.add({"docs/same.md": "same", "same.png": b"\0", "other.md": "theirs", "clash/in.md": "in"})
    pair.write({"Docs/Same.md": "same", "same.png": b"\0", "other.md": "mine", "clash": "a file"})
    await pair.sync()
    await pair.holds(
        {"docs/same.md": "same", "same.png": b"\0", "other.md": "theirs", "clash/in.md": "in"}
        | {"other (conflict).md": "mine", "clash (conflict)": "a file"}
    )


@pytest.mark.parametrize("how", ["in place", "by rename"])
async def test_a_save_at_the_moment_of_an_update_is_merged(pair, monkeypatch, how):
    await pair.begin({"a.md": "one two"})
    await pair.put("a.md", "one two three")

    def save():
        del crash.attached["mirror.before_exchange"]
        pair.write({"a.md" if how == "in place" else "a.tmp": "zero one two"})
        if how == "by rename":
            pair.rename("a.tmp", "a.md")

    monkeypatch.setattr(crash, "attached", {"mirror.before_exchange": save})
    await pair.sync()
    await pair.holds({"a.md": "zero one two three"})


async def test_a_viewers_work_is_kept_with_a_message_and_sent_once_they_may(pair, owner, viewer, tmp_path):
    files = {"a.md": "text", "b.png": b"\0", "c.md": "stays", "d.md": "keeps its name"}
    await pair.add(files)
    await owner.command("member.set", project_id=pair.project, user=viewer.name, role="viewer")
    theirs = await Pair.of(viewer, pair.project, tmp_path / "viewer")
    await theirs.sync()
    before = theirs.local()
    theirs.write({"a.md": "text of mine", "b.png": b"\0mine", "new.md": "new"})
    (theirs.folder / "c.md").unlink()
    theirs.rename("d.md", "e.md")
    await theirs.sync()
    kept = {"a (conflict).md": b"text of mine", "b (conflict).png": b"\0mine", "new.md": b"new"}
    assert theirs.local() == before | kept
    assert await pair.remote() == before
    assert theirs.has_said("a.md", "refused") and theirs.has_said("b.png", "refused")
    assert theirs.has_said("new.md", "editor role") and theirs.has_said("c.md", "editor role")
    await owner.command("member.set", project_id=pair.project, user=viewer.name, role="editor")
    await theirs.sync()
    await theirs.holds(before | kept)


async def test_a_file_over_the_upload_limit_stays_and_holds_up_nothing(pair):
    pair.write({"small.md": "small"})
    with (pair.folder / "huge.bin").open("wb") as huge:
        huge.truncate(2**34)
    await pair.sync()
    assert await pair.remote() == {"small.md": b"small"}
    assert pair.has_said("huge.bin", "up to 100 MB")
    (pair.folder / "huge.bin").unlink()


async def test_large_transfers_hold_up_no_other_change(pair, monkeypatch):
    large, moving, held = b"\0" * (transfers.LARGE_BYTES + 1), asyncio.Event(), []
    await pair.begin({"a.md": "one", "changed.png": b"\0"})
    await pair.add({"down.png": large, "trashed.png": large})
    pair.write({"up.png": large, "changed.png": large, "deleted.png": large})
    stream = Api.stream

    @asynccontextmanager
    async def slow_stream(api, method, path, **options):
        if method != "POST":
            held.append(path)
            await moving.wait()
        async with stream(api, method, path, **options) as response:
            yield response

    monkeypatch.setattr(Api, "stream", slow_stream)
    async with pair.mirror() as mirror:
        running = asyncio.create_task(mirror.run())
        await until(lambda: len(held) == 4)
        (pair.folder / "deleted.png").unlink()
        await pair.do("file.delete", "trashed.png")
        await pair.put("a.md", "one two")
        await until(lambda: (pair.folder / "a.md").read_text() == "one two")
        pair.write({"new.md": "new"})

        async def has_arrived():
            return (await pair.remote()).get("new.md") == b"new"

        await until(has_arrived)
        assert not pair.has_said("Up to date: 5")
        moving.set()
        files = dict.fromkeys(["down.png", "up.png", "changed.png"], large)
        await pair.comes_to_hold(files | {"a.md": "one two", "new.md": "new"})
        await until(lambda: pair.has_said("Up to date: 5") and not any(pair.folder.glob(".plait/staging/*")))
        running.cancel()
        await asyncio.wait([running])


async def test_a_text_stays_writable_under_a_pictures_name(pair):
    await pair.begin({"a.md": "one"})
    await pair.move("a.md", "a.png")
    await pair.put("a.png", "one two")
    await pair.sync()
    pair.write({"a.png": "one two three"})
    await pair.sync()
    await pair.holds({"a.png": "one two three"})
