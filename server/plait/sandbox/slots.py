"""Folders for runs. There is a fixed number, shared by all processes, which bounds how many scripts run at once."""

import asyncio
import os
import subprocess
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from plait.sandbox.guest.enter import NOBODY
from plait.sandbox.job import Output


@asynccontextmanager
async def take(parent: Path, slots: int, progress: Output) -> AsyncIterator[Path]:
    """An empty folder. What a killed server left in it goes first."""
    parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    for attempt in count():
        folder = parent.resolve() / str(attempt % slots)
        lock = FileLock(folder.with_suffix(".lock"), thread_local=False)
        with suppress(Timeout):
            lock.acquire(timeout=0)
            break
        if attempt == slots - 1:
            progress("Waiting for other scripts to finish…\n")
        if attempt % slots == slots - 1:
            await asyncio.sleep(0.1)
    loop = asyncio.get_running_loop()
    # A thread outlives a cancelled task, so the lock is held until both have finished.
    emptying = loop.run_in_executor(None, _remove, folder)
    try:
        await asyncio.shield(emptying)
        folder.mkdir()
        yield folder
    finally:
        last = loop.run_in_executor(None, _remove, folder) if emptying.done() else emptying
        last.add_done_callback(lambda _: lock.release())
        await asyncio.shield(last)


def _remove(folder: Path) -> None:
    """A script can leave folders that are closed, or too deep for `shutil`."""
    if folder.exists() and subprocess.run(["rm", "-rf", folder], capture_output=True).returncode:
        subprocess.run(["chmod", "-R", "u+rwX", folder], capture_output=True)
        subprocess.run(["rm", "-rf", folder], capture_output=True)


def hand_over(path: Path) -> None:
    """Under a server that is root, scripts run as nobody, and need to own what they are given."""
    if os.geteuid() == 0:
        for each in [path, *path.rglob("*")]:
            os.lchown(each, NOBODY, NOBODY)
