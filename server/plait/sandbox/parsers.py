"""Puts Plait's own child processes in namespaces that hold its code, and none of its data."""

import asyncio
import os
import site
import sys
from asyncio.subprocess import DEVNULL, PIPE
from collections.abc import Sequence
from contextlib import suppress
from importlib.resources import files
from pathlib import Path

import structlog

from plait import config
from plait.embedded.errors import SetupError
from plait.sandbox import bubblewrap
from plait.sandbox.cache import Cache

_SYSTEM = (
    *("/usr/share/fonts", "/usr/local/share/fonts", "/etc/fonts"),
    # Libraries for speech choose their instructions by these.
    *("/proc/cpuinfo", "/sys/devices/system/cpu"),
)
_PACKAGES = ("plait", "plait_sync", "plait_search", "plait_bridge")

logger = structlog.get_logger()

_choosing = asyncio.Lock()
_chosen: list[str | None] = []


async def wrapper(reads: Sequence[Path], writes: Sequence[Path]) -> list[str]:
    """What to put before a command that runs this Python. It is empty where there are no namespaces."""
    async with _choosing:
        if not _chosen:
            _chosen.append(await _working_bubblewrap())
    return _line(_chosen[0], reads, writes) if _chosen[0] else []


def _line(program: str, reads: Sequence[Path], writes: Sequence[Path]) -> list[str]:
    line = [*bubblewrap.isolation(program), "--tmpfs", "/tmp", "--setenv", "HOME", "/tmp"]
    line += ["--setenv", "PLAIT_CONFINED", "1", *bubblewrap.interpreter()]
    code = [*site.getsitepackages(), f"{sys.prefix}/pyvenv.cfg", *map(files, _PACKAGES)]
    for path in map(str, [*_SYSTEM, *code, *reads]):
        line += ["--ro-bind-try", path, path]
    for path in map(str, writes):
        line += ["--bind", path, path]
    if sys.executable != bubblewrap.PYTHON:
        line += ["--symlink", bubblewrap.PYTHON, sys.executable]
    return [*line, "--remount-ro", "/", "--chdir", "/"]


async def _working_bubblewrap() -> str | None:
    if not bubblewrap.is_supported() or config.from_environment().sandbox != "auto":
        return None
    try:
        program = await Cache().fetch_bubblewrap()
        command = [*_line(program, [], []), sys.executable, "-I", "-c", "import msgspec, plait.documents"]
        trial = await asyncio.create_subprocess_exec(*command, stdin=DEVNULL, stderr=PIPE, env={})
        try:
            _, complaint = await trial.communicate()
        finally:
            with suppress(ProcessLookupError):
                trial.kill()
        if trial.returncode == os.EX_OK:
            return program
        reason = complaint.decode(errors="replace").strip()
    except (SetupError, OSError) as error:
        reason = str(error)
    logger.warning("Documents are read outside the sandbox", reason=reason)
    return None
