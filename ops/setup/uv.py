"""Installs uv with nothing but the standard library."""

import os
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

from ops.setup.tools import TOOLS, run

UV = "uv==0.14.0"
ADVICE = "Check the network and any proxy, then run make again."


def fetch_pip(folder: Path) -> Path:
    """Debian and Ubuntu ship Python without pip. Unpacking their package of it needs no root."""
    advice = "This Python has no pip. Install it, then run make again."
    if not shutil.which("apt-get"):
        sys.exit(advice)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    run("apt-get", "download", "python3-pip-whl", cwd=folder, advice=advice)
    run("dpkg-deb", "--extract", next(folder.glob("*.deb")), folder, advice=advice)
    return next(folder.rglob("pip-*.whl"))


def main() -> None:
    env = os.environ | {"PIP_ROOT_USER_ACTION": "ignore", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
    if not find_spec("pip"):
        env["PYTHONPATH"] = str(fetch_pip(TOOLS / "pip"))
    options = ["--quiet", "--upgrade", "--no-user", "--only-binary=:all:", f"--target={TOOLS / 'uv'}"]
    run(
        sys.executable,
        "-m",
        "pip",
        "install",
        *options,
        UV,
        env=env,
        advice=f"uv was not installed. {ADVICE}",
    )


if __name__ == "__main__":
    main()
