"""Hears of changes in the folder. It only says where to look, so a missed event delays and never loses."""

import asyncio
import os
from collections.abc import Callable
from contextlib import aclosing
from pathlib import Path

from watchfiles import awatch

from plait.mirror import names
from plait.mirror.folder import Scan, is_folder
from plait.mirror.reports import Reports

_POLL_SECONDS = 2


class Watching:
    """Folders are watched one by one: a recursive watch would follow links, and enter `.git`."""

    def __init__(self, root: Path, changed: Callable[[str | None], None], reports: Reports) -> None:
        """`changed` gets a path, or None if anything may have changed."""
        self._root, self._changed, self._reports = root, changed, reports
        self._folders: set[tuple[str, int]] = set()
        self._outdated = asyncio.Event()

    def cover(self, scan: Scan) -> None:
        folders = {(path, status.st_ino) for path, status in scan.found.items() if is_folder(status)}
        if folders != self._folders:
            self._folders = folders
            self._outdated.set()

    async def run(self) -> None:
        while True:
            self._outdated, pause = asyncio.Event(), 0.0
            try:
                await self._watch()
            except* (FileNotFoundError, RuntimeError):
                # A folder has just gone, or an event was about a name that is not text.
                pause = 0.2
            except* OSError as failures:
                why = failures.exceptions[0]
                self._reports.problem(str(self._root), f"checked every {_POLL_SECONDS} s, not watched. {why}")
                pause = _POLL_SECONDS
            # Inside `except*`, being cancelled would come out as a group of errors.
            if pause:
                self._changed(None)
                await asyncio.sleep(pause)

    async def _watch(self) -> None:
        batches = awatch(
            self._root,
            *(self._root / path for path, _ in self._folders),
            recursive=False,
            watch_filter=None,
            debounce=100,
            step=20,
            rust_timeout=200,
            yield_on_timeout=True,
            stop_event=self._outdated,
        )
        is_first = True
        async with aclosing(batches):
            async for batch in batches:
                if is_first:
                    self._changed(None)
                    is_first = False
                for _, absolute in batch:
                    path = os.path.relpath(absolute, self._root)
                    if path == names.STATE or not names.is_ignored(names.last(path)):
                        self._changed(path)
