"""Installs uv with nothing but the standard library."""

import io
import os
import re
import sys
import zipfile
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urljoin
from urllib.request import urlopen

from ops.setup.tools import TOOLS, run

UV = "uv==0.14.0"
PIP_WHEEL = "pip-25.2-py3-none-any.whl"
ADVICE = "Check the network and any proxy, then run make again."


def fetch_pip(folder: Path) -> None:
    """Debian and Ubuntu ship Python without pip, which knows how to pick uv's build for this machine."""
    page = os.environ.get("PIP_INDEX_URL", "https://pypi.org/simple").rstrip("/") + "/pip/"
    try:
        with urlopen(page, timeout=60) as response:
            links = re.findall(r'href="([^"#]+)', response.read().decode())
        wheel = next(link for link in links if link.endswith(PIP_WHEEL))
        with urlopen(urljoin(page, wheel), timeout=60) as response:
            zipfile.ZipFile(io.BytesIO(response.read())).extractall(folder)
    except (OSError, StopIteration) as error:
        sys.exit(f"This Python has no pip, and downloading it failed: {error!r}. {ADVICE}")


def main() -> None:
    env = os.environ | {"PIP_ROOT_USER_ACTION": "ignore", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
    if not find_spec("pip"):
        fetch_pip(TOOLS / "pip")
        env["PYTHONPATH"] = str(TOOLS / "pip")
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
