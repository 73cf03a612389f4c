import shlex
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TOOLS = ROOT / ".tools"


def run(*command: str | Path, advice: str, cwd: Path = ROOT, env: Mapping[str, str] | None = None) -> None:
    """Run a command. If it fails, exit with advice under its own output, in place of a traceback."""
    if subprocess.run(command, cwd=cwd, env=env).returncode != 0:
        sys.exit(f"\n{advice}")


def write_launcher(path: Path, *command: str | Path) -> None:
    """Write a script that runs `command` with the script's own arguments added."""
    script = f'#!/bin/sh\nexec {shlex.join(map(str, command))} "$@"\n'
    if not path.exists() or path.read_text() != script:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(script)
    path.chmod(0o755)
