"""Starting and ending the long-lived programs that Plait runs, and those that a crash left behind."""

import asyncio
import signal
import time
from asyncio.subprocess import DEVNULL, Process
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import psutil


async def launch(command: Sequence[str | Path], log: Path, env: Mapping[str, str]) -> Process:
    """Start a program with a fresh log, keeping the previous run's beside it."""
    with suppress(FileNotFoundError):
        log.replace(log.with_suffix(".previous.log"))
    with log.open("ab") as output:
        # In a session of its own the program misses the terminal's Ctrl-C, so Plait can drain first.
        return await asyncio.create_subprocess_exec(
            *command, stdin=DEVNULL, stdout=output, stderr=output, env=env, start_new_session=True
        )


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
