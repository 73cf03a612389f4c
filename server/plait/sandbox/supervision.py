"""Runs an engine's process, passes its output on, and ends it at a limit that it cannot be held to from inside."""

import asyncio
import codecs
import os
import shutil
import socket
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from plait.embedded.processes import last_lines, tethered
from plait.sandbox.job import MB, Limits, Output, Result

RESERVE_BYTES = 256 * MB
"""Free space that a script may not touch: the database is usually on the same disk."""
_WATCH_SECONDS = 0.2


def spare_bytes(folder: Path) -> int:
    return shutil.disk_usage(folder).free - RESERVE_BYTES


async def supervise(
    command: Sequence[str], env: Mapping[str, str], folder: Path, limits: Limits, output: Output
) -> Result:
    """Everything that the process can write to lies in `folder`."""
    log, pieces = folder / "engine.log", list[str]()
    watch = await asyncio.to_thread(_Watch, folder, limits)
    near_end, far_end = socket.socketpair()
    with near_end, far_end:
        near_end.setblocking(False)
        async with tethered(command, log, env, far_end.fileno()) as process:
            far_end.close()
            # The engine's own process holds the far end until it exits, whatever the script closes.
            tasks = [
                asyncio.create_task(_relay(near_end, limits, pieces, output)),
                asyncio.create_task(watch.run(process.pid)),
            ]
            try:
                done, _ = await asyncio.wait(tasks, timeout=limits.seconds, return_when="FIRST_COMPLETED")
            finally:
                for task in tasks:
                    task.cancel()
                await asyncio.gather(*tasks, return_exceptions=True)
            failure = done.pop().result() if done else f"It reached the time limit of {limits.seconds:g} s."
            status = None if failure else await process.wait()
    text = "".join(pieces)
    if status:
        failure = _explain(text, limits) or f"It exited with status {status}. {last_lines(log)}".strip()
    return Result(text, failure)


async def _relay(source: socket.socket, limits: Limits, pieces: list[str], output: Output) -> str | None:
    decoder, room = codecs.getincrementaldecoder("utf-8")("replace"), limits.output
    while data := await asyncio.get_running_loop().sock_recv(source, 2**16):
        pieces.append(decoder.decode(data[:room]))
        output(pieces[-1])
        if (room := room - len(data)) < 0:
            return f"It reached the output limit of {limits.output // MB} MB. Write long results to a file."
    return None


def _memory(limits: Limits) -> str:
    return f"It reached the memory limit of {limits.memory // MB:,} MB."


def _disk(limits: Limits) -> str:
    return f"It reached the disk limit of {limits.disk // MB:,} MB in {limits.entries:,} files."


def _explain(output: str, limits: Limits) -> str | None:
    """Limits that are enforced inside show only as an exception."""
    last = output.rstrip().rpartition("\n")[2]
    if "MemoryError" in last:
        return _memory(limits)
    if "File too large" in last or "write limit" in last:
        return _disk(limits)
    if last.startswith("BlockingIOError") or "can't start new thread" in last:
        return f"It reached the limit of {limits.processes} processes and threads."
    return None


class _Watch:
    """The kernel limits each process and each file. This limits their sums."""

    def __init__(self, folder: Path, limits: Limits) -> None:
        self._folder, self._limits = folder, limits
        size, entries = _usage(folder)
        self._most_bytes, self._most_entries = size + limits.disk, entries + limits.entries

    async def run(self, pid: int) -> str | None:
        while True:
            await asyncio.sleep(_WATCH_SECONDS)
            if excess := await asyncio.to_thread(self._excess, pid):
                return excess

    def _excess(self, pid: int) -> str | None:
        memory = 0
        with suppress(psutil.NoSuchProcess):
            for process in psutil.Process(pid).children(recursive=True):
                with suppress(psutil.NoSuchProcess):
                    memory += process.memory_info().rss
        if memory > self._limits.memory:
            return _memory(self._limits)
        if spare_bytes(self._folder) < 0:
            return "It was ended because the server's disk is nearly full."
        try:
            size, entries = _usage(self._folder, self._most_entries)
        except OSError as error:
            return f"It was ended because it made a folder that cannot be read ({error.strerror})."
        return _disk(self._limits) if size > self._most_bytes or entries > self._most_entries else None


def _usage(folder: Path, most_entries: float = float("inf")) -> tuple[int, int]:
    size, entries, waiting = 0, 0, [str(folder)]
    while waiting and entries <= most_entries:
        with suppress(FileNotFoundError, NotADirectoryError), os.scandir(waiting.pop()) as listing:
            for entry in listing:
                entries += 1
                with suppress(FileNotFoundError):
                    size += entry.stat(follow_symlinks=False).st_blocks * 512
                if entry.is_dir(follow_symlinks=False):
                    waiting.append(entry.path)
    return size, entries
