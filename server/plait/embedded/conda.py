"""Installs packages from conda-forge, into a cache that several servers may share."""

import asyncio
import os
import shutil
import sys
import tempfile
from pathlib import Path

from filelock import FileLock

from plait.embedded.errors import SetupError
from plait.embedded.processes import last_lines, tethered

_MARK = "installed"


def is_installed(prefix: Path) -> bool:
    return (prefix / _MARK).exists()


def find(program: str, prefix: Path) -> str | None:
    return shutil.which(program) or (str(prefix / "bin" / program) if is_installed(prefix) else None)


async def fetch(package: str, prefix: Path) -> None:
    """Installs it, unless it is there, in a process that ends with this one."""
    if is_installed(prefix):
        return
    with tempfile.TemporaryDirectory(prefix="plait-") as scratch:
        log = Path(scratch, "install.log")
        async with tethered(
            [sys.executable, "-P", "-m", __name__, package, prefix], log, os.environ
        ) as child:
            await child.wait()
        if not is_installed(prefix):
            raise SetupError(last_lines(log))


def install(package: str, prefix: Path) -> None:
    """It blocks, and rattler is heavy: call it in a process of its own."""
    import rattler

    channel = os.environ.get("PLAIT_CONDA_CHANNEL", "conda-forge")
    downloads = prefix.parent / "downloads" / prefix.name

    async def download() -> None:
        records = await rattler.solve(
            [channel],
            [package],
            gateway=rattler.Gateway(cache_dir=downloads / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, prefix, cache_dir=downloads / "packages", show_progress=False)

    prefix.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{prefix}.lock"):
        if is_installed(prefix):
            return
        shutil.rmtree(prefix, ignore_errors=True)
        try:
            asyncio.run(download())
        except Exception as error:  # rattler's errors have no base of their own.
            raise SetupError(
                f"{package.split()[0]} could not be installed from {channel}: {str(error)[:500]}. Check the network "
                "and the free space, name a mirror in PLAIT_CONDA_CHANNEL, or install it on the system."
            ) from error
        shutil.rmtree(downloads)
        os.sync()
        (prefix / _MARK).touch()


if __name__ == "__main__":
    # Under a server that is root, scripts run as nobody.
    os.umask(0o022)
    try:
        install(sys.argv[1], Path(sys.argv[2]))
    except SetupError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(
            f"{sys.argv[1].split()[0]} cannot be stored in {sys.argv[2]}: {error}. Check that the folder is writable."
        )
