"""The Meilisearch that Plait runs when it is given no outside one."""

import asyncio
import secrets
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import NamedTuple

from plait.embedded import conda
from plait.embedded.errors import SetupError
from plait.embedded.listening import HOST, free_port, until_healthy
from plait.embedded.processes import last_lines, tethered

PROGRAM = "meilisearch"


class Running(NamedTuple):
    url: str
    key: str
    process: asyncio.subprocess.Process


def find(cache: Path) -> str | None:
    return conda.find(PROGRAM, cache / PROGRAM)


async def fetch(cache: Path) -> str:
    """The program's path, after installing it if need be."""
    if not find(cache):
        await conda.fetch(f"{PROGRAM} >=1.5", cache / PROGRAM)
    return str(find(cache))


@asynccontextmanager
async def running(cache: Path, folder: Path) -> AsyncIterator[Running]:
    """Serves the indexes in `folder` on the loopback address, under a new key. Only one process may at a time."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    program = await fetch(cache)
    port, key, log = free_port(), secrets.token_urlsafe(32), folder / "meilisearch.log"
    # Otherwise it would read a config.toml, and write dumps, wherever Plait was started.
    (settings := folder / "config.toml").write_text("")
    command: list[str | Path] = [
        *(program, "--config-file-path", settings, "--db-path", folder / "indexes"),
        *("--dump-dir", folder / "dumps", "--snapshot-dir", folder / "snapshots"),
        *("--http-addr", f"{HOST}:{port}", "--env", "production", "--no-analytics"),
        *("--max-indexing-memory", "512MiB", "--log-level", "WARN"),
    ]
    # The key stays off the command line, which every local user can read.
    async with tethered(command, log, {"MEILI_MASTER_KEY": key, "TMPDIR": str(folder)}) as process:
        if not await until_healthy(process, port):
            # Damaged files, or those of another version, would stop it every time. They are derived data.
            shutil.rmtree(folder / "indexes", ignore_errors=True)
            raise SetupError(f"Meilisearch did not start:\n{last_lines(log)}\nThe full log is {log}.")
        yield Running(f"http://{HOST}:{port}", key, process)
