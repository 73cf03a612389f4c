"""Real servers and validators from conda-forge, fetched once into the user's cache."""

import asyncio
import subprocess
import sys

from filelock import FileLock
from platformdirs import user_cache_path

PACKAGES = {
    "caddy": "caddy >=2.10",
    "docker-compose": "docker-compose >=2.30",
    "nginx": "nginx >=1.26",
    "valkey-server": "valkey-server >=8",
    "weed": "seaweedfs >=4.18,<5",
}


def _installed(name):
    prefix = user_cache_path("plait-tests", ensure_exists=True) / name
    with FileLock(prefix.with_suffix(".lock")):
        if not (prefix / "installed").exists():
            subprocess.run([sys.executable, __file__, name, prefix], check=True)
            (prefix / "installed").touch()
    return next(path for folder in ("bin", "sbin") if (path := prefix / folder / name).exists())


async def program(name):
    return await asyncio.to_thread(_installed, name)


if __name__ == "__main__":
    from pathlib import Path

    from plait.embedded import conda

    name, prefix = sys.argv[1], Path(sys.argv[2])
    conda.install(PACKAGES[name], name, prefix, prefix.with_suffix(".downloads"))
