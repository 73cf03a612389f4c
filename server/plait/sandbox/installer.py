"""Installs the sandbox's libraries, printing its progress. It runs as a process of its own, which ends with the server."""

import os
import shutil
import subprocess
import sys
from collections import deque
from pathlib import Path

from filelock import FileLock, Timeout
from uv import find_uv_bin

from plait.embedded.errors import SetupError
from plait.sandbox.cache import REQUIREMENTS, Cache

_PROGRESS = ("Downloading", "Prepared", "Installed", "Bytecode")


def say(line: str) -> None:
    print(line, flush=True)


def install_libraries(place: Path, downloads: Path) -> None:
    shutil.rmtree(place, ignore_errors=True)
    command = [
        find_uv_bin(),
        "pip",
        "install",
        "--requirements",
        str(REQUIREMENTS),
        "--python",
        sys.executable,
    ]
    # The sandbox cannot write bytecode for itself. Building from source would run code outside it.
    command += ["--target", str(place), "--compile-bytecode", "--only-binary", ":all:"]
    command += ["--cache-dir", str(downloads), "--color", "never"]
    last = deque[str](maxlen=5)
    with subprocess.Popen(command, cwd=place.parent, stderr=subprocess.PIPE, text=True) as process:
        for line in process.stderr or ():
            last.append(line.strip())
            if line.startswith(_PROGRESS):
                say(line.strip())
    if process.returncode:
        raise SetupError(
            f"The data and Office libraries could not be installed: {' '.join(last)[:600]}. Check the server's "
            "network and that its disk has 500 MB free, or name a PyPI mirror in UV_DEFAULT_INDEX, then run again."
        )
    shutil.rmtree(downloads)
    os.sync()


def install(cache: Cache) -> None:
    cache.folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(cache.folder / "libraries.lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        say("Waiting for another run to install the sandbox's libraries…")
    with lock:
        if not cache.find_libraries():
            say("Installing the sandbox's libraries. This happens once.")
            install_libraries(cache.libraries, cache.folder / "downloads" / "libraries")
            cache.mark.touch()


if __name__ == "__main__":
    # Under a server that is root, scripts run as nobody.
    os.umask(0o022)
    try:
        install(Cache(Path(sys.argv[1])))
    except SetupError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(
            f"The sandbox cannot be installed in {sys.argv[1]}: {error}. Check that the folder is writable."
        )
