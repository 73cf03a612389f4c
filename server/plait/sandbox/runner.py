"""Chooses the engine that this machine allows, and runs code in it. There is no way to run code without one."""

import asyncio
import os
import sys
import tempfile
import time
from pathlib import Path

import msgspec
import structlog

from plait.embedded.errors import SetupError
from plait.sandbox import bubblewrap, slots
from plait.sandbox.cache import Cache
from plait.sandbox.job import MB, Job, Limits, Mount, Output, Result
from plait.sandbox.supervision import supervise

_RETRY_SECONDS = 300
_TRIAL = Limits(seconds=60, memory=512 * MB, disk=MB)

logger = structlog.get_logger()


class Sandbox:
    def __init__(self, cache: Cache, limits: Limits, *, namespaces: bool = True) -> None:
        self.cache, self.limits = cache, limits
        self.lack = (
            "PLAIT_SANDBOX is monty" if not namespaces else "bubblewrap needs Linux on x86-64 or ARM64"
        )
        """Why the engine is Monty, while it is."""
        self._bwrap: str | None = None
        self._next_trial = 0.0 if namespaces and bubblewrap.is_supported() else float("inf")
        self._choosing = asyncio.Lock()

    @property
    def is_full(self) -> bool:
        return self._bwrap is not None

    async def prepare(self, progress: Output, *, libraries: bool = False) -> None:
        """Call it before `run`. A failure to install the libraries raises `SetupError`."""
        async with self._choosing:
            if not self.is_full and time.monotonic() >= self._next_trial:
                try:
                    self._bwrap = await self._working_bubblewrap()
                except SetupError as error:
                    self.lack, self._next_trial = str(error), time.monotonic() + _RETRY_SECONDS
                    logger.warning("Scripts run in Monty, without libraries", reason=self.lack)
        if libraries and self.is_full and not self.cache.find_libraries():
            await self.cache.install_libraries(progress)

    async def _working_bubblewrap(self) -> str:
        program = await self.cache.fetch_bubblewrap()
        with tempfile.TemporaryDirectory(prefix="plait-") as folder:
            trial = await self._run(program, "", Path(folder), [], "/tmp", _TRIAL, lambda _: None)
        if trial.failure:
            raise SetupError(f"bubblewrap does not work here. {trial.failure} {trial.output}".strip())
        return program

    async def run(
        self, code: str, folder: Path, mounts: list[Mount], directory: str, output: Output
    ) -> Result:
        """`folder` is private to this run, and holds the sources of the mounts, after `slots.hand_over`."""
        return await self._run(self._bwrap, code, folder, mounts, directory, self.limits, output)

    async def _run(
        self,
        bwrap: str | None,
        code: str,
        folder: Path,
        mounts: list[Mount],
        directory: str,
        limits: Limits,
        output: Output,
    ) -> Result:
        own = Path(tempfile.mkdtemp(dir=folder))
        script, temporary = own / "script.py", own / "tmp"
        script.write_text(code)
        temporary.mkdir()
        job = Job(str(script), mounts, directory, limits)
        if bwrap is None:
            arguments = [
                "-P",
                "-u",
                "-X",
                "utf8",
                "-m",
                "plait.sandbox.monty",
                msgspec.json.encode(job).decode(),
            ]
            env = {name: os.environ[name] for name in ("PATH", "HOME", "PYTHONPATH") if name in os.environ}
            return await supervise([sys.executable, *arguments], env, folder, limits, output)
        for path in (script, temporary):
            await asyncio.to_thread(slots.hand_over, path)
        command = bubblewrap.command(bwrap, job, temporary, self.cache.find_libraries())
        return await supervise(command, {}, folder, limits, output)
