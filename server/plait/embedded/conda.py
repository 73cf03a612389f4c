"""Installs a program from conda-forge. It blocks, and rattler is heavy: use it in a process of its own."""

import asyncio
import os
import shutil
from pathlib import Path

import rattler

from plait.embedded.errors import SetupError


def install(package: str, program: str, prefix: Path, downloads: Path) -> None:
    """Replaces whatever is at `prefix`. Once it returns, the program is on the disk, whole."""
    channel = os.environ.get("PLAIT_CONDA_CHANNEL", "conda-forge")

    async def fetch() -> None:
        records = await rattler.solve(
            [channel],
            [package],
            gateway=rattler.Gateway(cache_dir=downloads / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, prefix, cache_dir=downloads / "packages", show_progress=False)

    shutil.rmtree(prefix, ignore_errors=True)
    try:
        asyncio.run(fetch())
    except Exception as error:  # rattler's errors have no base of their own.
        raise SetupError(
            f"{package.split()[0]} could not be installed from {channel}: {str(error)[:500]}. Check the network "
            f"and the free space, name a mirror in PLAIT_CONDA_CHANNEL, or put `{program}` on PATH."
        ) from error
    shutil.rmtree(downloads)
    os.sync()
