"""The Meilisearch that Plait runs when it is given no outside one. As a script, it installs it into a cache."""

import asyncio
import os
import secrets
import shutil
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from plait.embedded.errors import SetupError
from plait.embedded.listening import HOST, free_port, until_healthy
from plait.embedded.processes import last_lines, tethered

PROGRAM = "meilisearch"


class Running(NamedTuple):
    url: str
    key: str
    process: asyncio.subprocess.Process


def find(cache: Path) -> str | None:
    prefix = cache / PROGRAM
    return shutil.which(PROGRAM) or (
        str(prefix / "bin" / PROGRAM) if (prefix / "installed").exists() else None
    )


async def fetch(cache: Path, log: Path) -> str:
    """The program's path, after installing it if need be."""
    if not find(cache):
        async with tethered([sys.executable, "-P", "-m", __name__, cache], log, os.environ) as child:
            await child.wait()
    if program := find(cache):
        return program
    raise SetupError(last_lines(log))


@asynccontextmanager
async def running(cache: Path, folder: Path) -> AsyncIterator[Running]:
    """Serves the indexes in `folder` on the loopback address, under a new key. Only one process may at a time."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    program = await fetch(cache, folder / "install.log")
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


def _install(cache: Path) -> None:
    from plait.embedded import conda

    cache.mkdir(parents=True, exist_ok=True)
    with FileLock(cache / f"{PROGRAM}.lock"):
        if not find(cache):
            conda.install(f"{PROGRAM} >=1.5", PROGRAM, cache / PROGRAM, cache / "downloads" / PROGRAM)
            (cache / PROGRAM / "installed").touch()


if __name__ == "__main__":
    try:
        _install(Path(sys.argv[1]))
    except SetupError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(
            f"Meilisearch cannot be stored in {sys.argv[1]}: {error}. Check that the folder is writable."
        )
