"""Random work in two folders and in the project. All three end alike, and no line is lost or doubled."""

import asyncio
import random
import re
import shutil
from contextlib import suppress
from itertools import count

import pytest

from plait_sync import crash
from tests.mirror.pair import Pair
from tests.support.launcher import crash_points

NAMES = ["a.md", "A.md", "b.md", "c.png", "f/a.md", "f/d.png", "F/e.md", "f/g/b.md", "h/b.md"]
FOLDERS = ["f", "h", "i", "f/g"]
POINTS = [point for point in crash_points() if point.startswith("mirror.")]


class Cut(Exception):
    pass


def lines_of(data):
    return re.findall(rb"line\d+x", data)


class Story:
    def __init__(self, seed, pairs):
        self.rng, self.pairs, self._numbers = random.Random(seed), pairs, count()
        self.written, self.discarded = set(), set()

    def line(self):
        self.written.add(line := b"line%dx" % next(self._numbers))
        return line + b"\n"

    def new(self, path):
        return (b"\0" if path.endswith(".png") else b"") + self.line()

    def edited(self, data):
        lines = data.splitlines(keepends=True)
        lines.insert(self.rng.randint(0, len(lines)), self.line())
        return b"".join(lines)

    def work_locally(self, pair):
        rng, files = self.rng, pair.local()
        action = (
            rng.choice(["new", "new", "edit", "edit", "edit", "rename", "delete", "folder"])
            if files
            else "new"
        )
        path, free = (
            rng.choice(sorted(files) or [None]),
            rng.choice([n for n in NAMES if n not in files] or [None]),
        )
        folder, target = (pair.folder / name for name in rng.sample(FOLDERS, 2))
        if action == "new" and free:
            pair.write({free: self.new(free)})
        elif action == "edit":
            pair.write({"save.tmp": self.edited(files[path])})
            pair.rename("save.tmp", path)
        elif action == "rename" and free:
            pair.rename(path, free)
        elif action == "delete":
            (pair.folder / path).unlink()
        elif action == "folder" and folder.is_dir() and target.exists():
            shutil.rmtree(folder)
        elif action == "folder":
            with suppress(OSError):
                folder.rename(target)
        self.discarded |= set(lines_of(b"".join(files.values()))) - set(
            lines_of(b"".join(pair.local().values()))
        )

    async def work_in_project(self, pair):
        rng, entries = self.rng, await pair.entries()
        path, name = rng.choice(sorted(entries) or [None]), rng.choice(NAMES)
        action = rng.choice(["new", "edit", "edit", "rename", "delete"]) if entries else "new"
        is_folder = path and entries[path]["kind"] == "folder"
        if action == "new":
            await pair.add({name: self.new(name)})
        elif action == "edit" and entries[path]["kind"] == "text":
            text = (await pair.device.open(f"file:{entries[path]['id']}")).text
            text.become(self.edited(await pair.account.file_bytes(entries[path]["id"])).decode())
            await pair.device.settled()
        elif action == "edit" and not is_folder:
            await pair.put(path, self.edited(await pair.account.file_bytes(entries[path]["id"])))
        elif action == "rename":
            await pair.move(path, rng.choice(FOLDERS[:3]) if is_folder else name)
        elif action == "delete":
            before = await pair.remote()
            await pair.do("file.delete", path)
            after = await pair.remote()
            self.discarded |= set(
                lines_of(b"".join(data for path, data in before.items() if path not in after))
            )

    async def sync_or_crash(self, pair):
        def cut():
            raise Cut

        crash.attached.update(dict.fromkeys(self.rng.sample(POINTS, self.rng.choice([0, 0, 3])), cut))
        try:
            with suppress(Cut):
                await pair.sync()
        finally:
            crash.attached.clear()


@pytest.mark.parametrize(
    "seed", [0, 1, *(pytest.param(seed, marks=pytest.mark.soak) for seed in range(2, 60))]
)
async def test_random_work_converges_and_keeps_every_line(pair, editor, tmp_path, seed):
    other = await Pair.of(editor, pair.project, tmp_path / "other")
    story = Story(seed, [pair, other])
    for _ in range(12):
        for _ in range(story.rng.randint(1, 6)):
            side = story.rng.choice([pair, other, None])
            story.work_locally(side) if side else await story.work_in_project(pair)
        await story.sync_or_crash(story.rng.choice([pair, other]))
    await asyncio.gather(pair.sync(), other.sync())
    for side in (pair, other, pair):
        await side.sync()
    files = await pair.remote()
    assert pair.local() == other.local() == files
    assert story.written - story.discarded <= set(lines_of(b"".join(files.values())))
    for path, data in files.items():
        assert len(lines_of(data)) == len(set(lines_of(data))), path
