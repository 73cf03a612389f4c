"""The full engine: this same Python, in Linux namespaces that hold nothing else."""

import os
import site
import sys
from pathlib import Path

import msgspec

from plait.sandbox.guest import enter
from plait.sandbox.job import Job

PYTHON = os.path.realpath(vars(sys)["_base_executable"])
_PREFIX = os.path.realpath(sys.base_prefix)
_SYSTEM = ("/usr/lib", "/usr/lib64", "/lib", "/lib64", "/etc/ld.so.cache", "/usr/share/zoneinfo")
_ENVIRONMENT = {
    "HOME": "/tmp",
    "USER": "nobody",
    "LANG": "C.UTF-8",
    "PYTHONUTF8": "1",
    "PYTHONUNBUFFERED": "1",
    "PYTHONDONTWRITEBYTECODE": "1",
    "PYTHONPATH": ".:/libraries",
    "MPLBACKEND": "Agg",
    # Each thread reserves address space, which counts against the memory limit.
    "OPENBLAS_NUM_THREADS": "1",
    "MALLOC_ARENA_MAX": "2",
}


def is_supported() -> bool:
    return sys.platform == "linux" and os.uname().machine in enter.MACHINES


def isolation(program: str) -> list[str]:
    line = [program, "--die-with-parent", "--cap-drop", "ALL", "--hostname", "sandbox", "--dev", "/dev"]
    line += ["--unshare-net", "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try"]
    return line if os.geteuid() == 0 else [*line, "--unshare-user"]


def interpreter() -> list[str]:
    # There is no /proc, from which the loader would learn where the interpreter is.
    line = ["--setenv", "LD_ORIGIN_PATH", str(Path(PYTHON).parent)]
    for path in dict.fromkeys([*_SYSTEM, f"{_PREFIX}/lib", f"{_PREFIX}/{sys.platlibdir}", PYTHON]):
        line += _mount("--ro-bind-try", path, path)
    return line


def command(program: str, job: Job, temporary: Path, libraries: Path | None) -> list[str]:
    line = [*isolation(program), "--clearenv"]
    if os.geteuid() == 0:
        line += ["--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]
    for name, value in _ENVIRONMENT.items():
        line += ["--setenv", name, value]
    line += ["--bind", str(temporary), "/tmp", "--bind", str(temporary), "/dev/shm", *interpreter()]
    for path in site.getsitepackages([_PREFIX]):
        if Path(path).is_dir():
            line += ["--tmpfs", path, "--remount-ro", path]
    if libraries:
        line += _mount("--ro-bind", str(libraries), "/libraries")
    line += _mount("--ro-bind", enter.__file__, "/plait/enter.py")
    line += _mount("--ro-bind", job.script, "/plait/script.py")
    for mount in job.mounts:
        line += _mount("--bind" if mount.writable else "--ro-bind", mount.source, mount.target)
    line += ["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/"]
    limits = msgspec.json.encode(job.limits).decode()
    return [*line, PYTHON, "-I", "-S", "/plait/enter.py", "/plait/script.py", job.directory, limits]


def _mount(option: str, source: str, target: str) -> list[str]:
    """The folders that bubblewrap makes by itself above a mount may be closed to `nobody`."""
    return ["--dir", str(Path(target).parent), option, source, target]
