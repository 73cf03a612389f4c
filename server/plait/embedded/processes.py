"""Starting and ending the long-lived programs that Plait runs, and those that a crash left behind."""

import asyncio
import os
import signal
import time
from asyncio.subprocess import DEVNULL, Process
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import psutil

# Runs its arguments, beside a watcher that kills their process group once standard input closes.
TETHER = 'exec 3<&0; (read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 & exec "$@" </dev/null 3<&-'


async def launch(
    command: Sequence[str | Path],
    log: Path,
    env: Mapping[str, str],
    stdin: int = DEVNULL,
    stdout: int | None = None,
) -> Process:
    """Start a program with a fresh log, keeping the previous run's beside it."""
    with suppress(FileNotFoundError):
        log.replace(log.with_suffix(".previous.log"))
    with log.open("ab") as output:
        # In a session of its own the program misses the terminal's Ctrl-C, so Plait can drain first.
        return await asyncio.create_subprocess_exec(
            *command,
            stdin=stdin,
            stdout=stdout or output,
            stderr=output,
            env=dict(env),
            start_new_session=True,
        )


@asynccontextmanager
async def tethered(
    command: Sequence[str | Path], log: Path, env: Mapping[str, str], stdout: int | None = None
) -> AsyncIterator[Process]:
    """Run a program that ends with the block, or with Plait, even when Plait is killed with -9."""
    far_end, near_end = os.pipe()
    try:
        process = await launch(["/bin/sh", "-c", TETHER, "sh", *command], log, env, far_end, stdout)
        try:
            yield process
        finally:
            await end(process, signal.SIGTERM, patience=3)
    finally:
        os.close(far_end)
        os.close(near_end)


async def end(process: Process, polite: signal.Signals, patience: float) -> None:
    """Ask a child to exit, and kill it if it takes more than `patience` seconds."""
    try:
        with suppress(ProcessLookupError, TimeoutError):
            process.send_signal(polite)
            await asyncio.wait_for(process.wait(), patience)
    finally:
        with suppress(ProcessLookupError):
            process.kill()
    await process.wait()


def end_leftovers(program: str, mark: str, uid: int, polite: signal.Signals, patience: float) -> None:
    """End the user's processes of `program` whose command line holds `mark`, and block until they are gone.

    A recorded pid may have passed to another program since; a mark in the command line cannot.
    """
    deadline = time.monotonic() + patience
    while found := _marked(program, mark, uid):
        for process in found:
            with suppress(psutil.NoSuchProcess):
                process.send_signal(polite if time.monotonic() < deadline else signal.SIGKILL)
        time.sleep(0.05)


def _marked(program: str, mark: str, uid: int) -> list[psutil.Process]:
    found = []
    for pid in psutil.pids():
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            if (
                process.name() == program
                and process.uids().real == uid
                and mark in " ".join(process.cmdline())
            ):
                found.append(process)
    return found


def last_lines(log: Path) -> str:
    return "\n".join(log.read_text(errors="replace").strip().splitlines()[-6:])
