"""The model that Plait runs on this machine when it is given no other."""

import asyncio
import os
import secrets
import sys
import time
from asyncio.subprocess import PIPE
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import NoReturn

import msgspec

from plait.embedded.errors import SetupError
from plait.embedded.listening import HOST, free_port, until_healthy
from plait.embedded.model_cache import MODELS, Model, ModelCache
from plait.embedded.processes import last_lines, tethered
from plait.embedded.progress import Progress

__all__ = ["LocalModel", "Progress"]

Report = Callable[[Progress], Awaitable[None]]

FIRST_PAUSE = 2.0
LONGEST_PAUSE = 120.0

# Given through the environment, where an older llama-server ignores what it does not know, and where an
# operator's own values win.
SERVER_DEFAULTS = {
    "LLAMA_ARG_CACHE_RAM": "512",  # MiB of old prompts; the server's own limit is 8 GiB.
    "LLAMA_ARG_REASONING": "off",  # On a CPU, thinking delays the first word by minutes.
}


class LocalModel:
    """Keeps programs and weights in `cache`, and logs in `state`."""

    def __init__(self, cache: Path, state: Path) -> None:
        self._cache = ModelCache(cache)
        self._state = state
        self._name = MODELS[0].name

    async def run(self, report: Report) -> None:
        """Fetch what is missing and serve the model until cancelled, trying again after any failure."""
        pause = FIRST_PAUSE
        while True:
            began = time.monotonic()
            try:
                self._state.mkdir(mode=0o700, parents=True, exist_ok=True)
                server, model = self._cache.find_server(), self._cache.find_model()
                if server and model:
                    await self._serve(server, model, report)
                await self._prepare(report)
                continue
            except SetupError as error:
                cause = str(error)
            except OSError as error:
                cause = f"The local model cannot run: {error}. Check the folder's permissions and free space."
            if time.monotonic() - began > LONGEST_PAUSE:
                pause = FIRST_PAUSE
            advice = "Plait tries again by itself. You can also connect another model in the settings."
            await report(Progress("failed", self._name, message=f"{cause} {advice}"))
            await asyncio.sleep(pause)
            pause = min(pause * 2, LONGEST_PAUSE)

    async def _prepare(self, report: Report) -> None:
        log = self._state / "model-setup.log"
        command = [sys.executable, "-P", "-m", "plait.embedded.model_setup", str(self._cache.folder)]
        async with tethered(command, log, os.environ, stdout=PIPE) as child:
            assert child.stdout
            async for line in child.stdout:
                progress = msgspec.json.decode(line, type=Progress)
                self._name = progress.name
                if progress.stage == "failed":
                    raise SetupError(progress.message)
                await report(progress)
            if status := await child.wait():
                raise _ended("Setting up the local model", status, log)

    async def _serve(self, program: str, model: Model, report: Report) -> NoReturn:
        self._name = model.name
        await report(Progress("starting", model.name))
        port, key = free_port(), secrets.token_urlsafe(32)
        log = self._state / "llama-server.log"
        command = [
            *(program, "--model", str(self._cache.weights(model)), "--alias", model.name),
            *("--host", HOST, "--port", str(port), "--ctx-size", str(model.context_window)),
            *("--temp", str(model.temperature), "--jinja", "--no-webui"),
        ]
        # The key stays off the command line, which every local user can read.
        async with tethered(command, log, SERVER_DEFAULTS | os.environ | {"LLAMA_API_KEY": key}) as server:
            if await until_healthy(server, port):
                await report(
                    Progress(
                        "ready",
                        model.name,
                        url=f"http://{HOST}:{port}/v1",
                        key=key,
                        context_window=model.context_window,
                        tools=model.tools,
                    )
                )
            raise _ended("The local model's server", await server.wait(), log)


def _ended(what: str, status: int, log: Path) -> SetupError:
    if status == -9:
        return SetupError(f"{what} was killed, perhaps for lack of memory. Close other programs.")
    return SetupError(f"{what} ended with status {status}:\n{last_lines(log)}\nThe full log is {log}.")
