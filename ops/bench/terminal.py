"""The command line and the folder mirror, each in a process of its own."""

import asyncio
import time

from ops.bench.measuring import default_server, prose, timed, within
from ops.bench.report import Row
from tests.support.command_line import CommandLine

FILES = 2000


async def _saves(path, copy, replica, device):
    """From the end of a save by rename until a socket, and then another folder, has it."""
    to_device, to_folder = [], []
    for number in range(15):
        text = f"{path.read_text()} Save {number}."
        path.with_suffix(".tmp").write_text(text)
        path.with_suffix(".tmp").rename(path)
        start = time.monotonic()
        await device.until(lambda text=text: str(replica.text) == text)
        to_device.append(time.monotonic() - start)
        while copy.read_text() != text:
            await asyncio.sleep(0.002)
        to_folder.append(time.monotonic() - start)
        await asyncio.sleep(0.3)
    return to_device, to_folder


async def run():
    async with default_server() as workspace:
        owner = await workspace.account()
        plait, project = CommandLine(owner, workspace.folder), await owner.new_project()
        plait.env["PYTHONDONTWRITEBYTECODE"] = None
        await plait.run("--help")
        yield within("`plait --help`", [await timed(plait.run("--help")) for _ in range(7)], 300)

        here, there = workspace.folder / "here", workspace.folder / "there"
        files = {f"folder {n % 40}/note {n}.md": prose(1000, n) for n in range(FILES)}
        for path, text in files.items():
            (here / path).parent.mkdir(parents=True, exist_ok=True)
            (here / path).write_text(text)
        for folder, what in [(here, "to the server"), (there, "to an empty folder")]:
            start = time.monotonic()
            result = await plait.run("mirror", project, folder, "--once")
            seconds = time.monotonic() - start
            assert result.code == 0, result.err
            yield Row(
                f"First mirror of {FILES:,} small files {what}",
                f"{seconds:.1f} s",
                "under 10 s",
                seconds < 10,
            )
        assert all((there / path).read_text() == text for path, text in files.items())

        start = time.monotonic()
        await (await plait.start("mirror", project, here)).says("Up to date")
        yield Row("Starting again with nothing changed", f"{time.monotonic() - start:.1f} s")
        await (await plait.start("mirror", project, there)).says("Up to date")
        path, device = next(iter(files)), await owner.connect()
        id = next(id for id, entry in (await owner.files(project)).items() if entry["path"] == path)
        replica = await device.open(f"file:{id}")
        to_device, to_folder = await _saves(here / path, there / path, replica, device)
        yield within("A saved file among them on another device", to_device, 500)
        yield within("The same in another mirrored folder", to_folder, 500)
