"""What the sandbox installs at first need, in a folder that several servers may share."""

import hashlib
import os
import re
import sys
import sysconfig
import tempfile
from asyncio.subprocess import PIPE
from pathlib import Path

from platformdirs import user_cache_path

from plait.embedded import conda
from plait.embedded.errors import SetupError
from plait.embedded.processes import last_lines, tethered
from plait.sandbox.job import Output

REQUIREMENTS = Path(__file__).with_name("libraries.txt")
_MODULES = (
    "cryptography|dateutil|docx|lxml|matplotlib|mpl_toolkits|numpy|openpyxl|pandas|PIL|pptx|pypdf|reportlab"
    "|xlsxwriter"
)
_IMPORT = re.compile(rf"(?:import|from)[^\n#]{{0,200}}?(?<![\w.])(?:{_MODULES})\b")


def imports_libraries(code: str) -> bool:
    return _IMPORT.search(code) is not None


class Cache:
    """What its methods find is whole."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = (folder or user_cache_path("plait") / "sandbox").resolve()
        build = f"{sysconfig.get_config_var('SOABI')} {REQUIREMENTS.read_text()}"
        self.libraries = self.folder / f"libraries-{hashlib.sha256(build.encode()).hexdigest()[:12]}"
        self.mark = self.libraries / "installed"

    def find_libraries(self) -> Path | None:
        return self.libraries if self.mark.exists() else None

    def find_bubblewrap(self) -> str | None:
        return conda.find("bwrap", self.folder / "bubblewrap")

    async def fetch_bubblewrap(self) -> str:
        if not self.find_bubblewrap():
            await conda.fetch("bubblewrap >=0.8", self.folder / "bubblewrap")
        return str(self.find_bubblewrap())

    async def install_libraries(self, progress: Output) -> None:
        command = [sys.executable, "-P", "-m", "plait.sandbox.installer", str(self.folder)]
        with tempfile.TemporaryDirectory(prefix="plait-") as scratch:
            log = Path(scratch, "install.log")
            async with tethered(command, log, os.environ, PIPE) as process:
                assert process.stdout
                async for line in process.stdout:
                    progress(line.decode())
                if await process.wait():
                    raise SetupError(last_lines(log))
