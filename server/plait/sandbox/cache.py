"""What the sandbox installs at first need, in a folder that several servers may share."""

import hashlib
import os
import re
import shutil
import sys
import sysconfig
import tempfile
from asyncio.subprocess import PIPE
from pathlib import Path
from typing import Literal

from plait.embedded.errors import SetupError
from plait.embedded.processes import last_lines, tethered
from plait.sandbox.job import Output

Part = Literal["bubblewrap", "libraries"]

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

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        build = f"{sysconfig.get_config_var('SOABI')} {REQUIREMENTS.read_text()}"
        self._names = {"libraries": f"libraries-{hashlib.sha256(build.encode()).hexdigest()[:12]}"}

    def place(self, part: Part) -> Path:
        return self.folder / self._names.get(part, part)

    def mark(self, part: Part) -> Path:
        return self.place(part) / "installed"

    def find_libraries(self) -> Path | None:
        return self.place("libraries") if self.mark("libraries").exists() else None

    def find_bubblewrap(self) -> str | None:
        installed = str(self.place("bubblewrap") / "bin/bwrap") if self.mark("bubblewrap").exists() else None
        return shutil.which("bwrap") or installed

    async def install(self, part: Part, progress: Output) -> None:
        command = [sys.executable, "-P", "-m", "plait.sandbox.installer", str(self.folder), part]
        with tempfile.TemporaryDirectory(prefix="plait-") as scratch:
            log = Path(scratch, "install.log")
            async with tethered(command, log, os.environ, PIPE) as process:
                assert process.stdout
                async for line in process.stdout:
                    progress(line.decode())
                if await process.wait():
                    raise SetupError(last_lines(log))
