"""`plait mirror` in a process of its own, with its real patience."""

import shutil
import signal
from contextlib import suppress

from tests.browser.network import Network
from tests.support.launcher import crash_points


async def test_it_follows_editors_live_goes_offline_and_catches_up(pair, workspace):
    await pair.add({"a.md": "one\n", "gone.md": "gone", "b.png": b"\0"})
    ids = await pair.ids()
    async with Network(workspace.port) as network:
        mirror = await pair.start(
            "--url", network.url, "--token", pair.account.token, env={"PLAIT_TOKEN": None}
        )
        await mirror.says("Up to date: 3 files")
        files = {"a.md": "one\ntwo\n", "gone.md": "gone", "b.png": b"\0"}

        pair.write({".a.md.tmp": files["a.md"]})
        pair.rename(".a.md.tmp", "a.md")
        await pair.comes_to_hold(files)

        with suppress(OSError):  # not every file system allows the name
            (pair.folder / "caf\udce9").mkdir()
            await mirror.says("caf\ufffd: not mirrored")
        pair.rename("a.md", "a.md~")
        pair.write(change := {"a.md": "one\ntwo\nthree\n", "new/deep/c.md": "c"})
        (pair.folder / "a.md~").unlink()
        await pair.comes_to_hold(files := files | change)

        pair.write(change := {"new/deep/c.md": "c, in a folder that was not there at the start"})
        typed = await pair.device.open(f"file:{ids['a.md']}")
        typed.text.append("four\n")
        await pair.comes_to_hold(files := files | change | {"a.md": "one\ntwo\nthree\nfour\n"})

        network.cut()
        await mirror.says("Offline")
        pair.write({"a.md": "zero\none\ntwo\nthree\nfour\n", "b.png": b"\0\0"})
        pair.rename("a.md", "z.md")
        (pair.folder / "gone.md").unlink()
        typed.text.append("five\n")
        await pair.device.settled()
        network.restore()
        await pair.comes_to_hold({"z.md": "zero\none\ntwo\nthree\nfour\nfive\n", "b.png": b"\0\0"} | change)
        assert (await pair.ids())["z.md"] == ids["a.md"]
        assert set(await pair.entries(trashed=True)) == {"gone.md"}

        mirror.process.send_signal(signal.SIGTERM)
        assert (await mirror.result()).code == 0

        network.cut()
        result = await (await pair.start("--url", network.url, "--once")).result()
        assert result.code == 1 and "cannot be reached" in result.err


async def test_emptying_or_removing_the_folder_under_it_deletes_nothing(pair):
    await pair.begin(files := {"a.md": "a", "f/b.md": "b"})
    mirror = await pair.start()
    await mirror.says("Up to date")
    (pair.folder / "a.md").unlink()
    shutil.rmtree(pair.folder / "f")
    await mirror.says("was emptied")
    await pair.comes_to_hold(files)
    pair.folder.rename(pair.folder.with_name("elsewhere"))
    result = await mirror.result()
    assert result.code == 1 and "Nothing was deleted" in result.err
    assert not pair.folder.exists() and not await pair.entries(trashed=True)


async def test_someone_who_is_removed_from_the_project_keeps_their_folder(pair, editor):
    await pair.add({"a.md": "a"})
    mirror = await pair.start("--token", editor.token)
    await mirror.says("Up to date")
    await pair.account.command("member.set", project_id=pair.project, user=editor.name, role=None)
    result = await mirror.result()
    assert result.code == 1 and "you are not in it" in result.err
    await pair.holds({"a.md": "a"})


# In the order in which a mirror meets them, so that each run gets a little further.
POINTS = [
    "before_edit_stored",
    "after_edit_stored",
    "after_rename_sent",
    "after_remove",
    "after_move",
    "before_write",
    "before_exchange",
    "after_exchange",
    "after_write",
    "after_version_sent",
    "before_create_sent",
    "after_create_sent",
    "after_delete_sent",
]


def test_every_crash_point_is_covered():
    covered = sorted(f"mirror.{point}" for point in [*POINTS, "after_table_sent"])
    assert covered == [point for point in crash_points() if point.startswith("mirror.")]


async def kill_at(pair, point):
    faults = pair.folder.with_name("faults")
    faults.mkdir(exist_ok=True)
    (faults / f"mirror.{point}").write_text("kill")
    result = await (await pair.start("--once", env={"PLAIT_TEST_FAULTS": str(faults)})).result()
    assert result.code == -signal.SIGKILL, (point, result.err)


async def test_kill_9_at_any_point_neither_loses_nor_doubles_an_edit(pair):
    files = {"a.md": "start\n", "b.png": b"\0", "here.md": "h", "there.md": "t", "x.md": "x", "y.md": "y"}
    ids = await pair.begin(files)
    typed = await pair.device.open(f"file:{ids['a.md']}")
    preparations = {
        "after_rename_sent": lambda: pair.rename("here.md", "here 2.md"),
        "after_remove": lambda: pair.do("file.delete", "y.md"),
        "after_move": lambda: pair.move("there.md", "there 2.md"),
        "after_write": lambda: pair.add({"fetched.md": "fetched"}),
        "after_version_sent": lambda: pair.write({"b.png": b"\0\0"}),
        "before_create_sent": lambda: pair.write({"new.md": "new", "new.png": b"\0new"}),
        "after_delete_sent": lambda: (pair.folder / "x.md").unlink(),
    }
    lines = ["start"]
    for point in POINTS:
        if work := preparations.get(point, lambda: None)():
            await work
        pair.write({"a.md": f"local-{point}\n".encode() + pair.local()["a.md"]})
        typed.text.append(f"remote-{point}\n")
        await pair.device.settled()
        lines = [f"local-{point}", *lines, f"remote-{point}"]
        await kill_at(pair, point)
    await pair.sync()
    await pair.holds(
        {"a.md": "\n".join([*lines, ""]), "b.png": b"\0\0", "here 2.md": "h", "there 2.md": "t"}
        | {"fetched.md": "fetched", "new.md": "new", "new.png": b"\0new"}
    )
    assert set(await pair.entries(trashed=True)) == {"x.md", "y.md"}
    assert len(await pair.account.call("GET", f"/api/files/{ids['b.png']}/versions")) == 2
    assert not list((pair.folder / ".plait/staging").iterdir())
