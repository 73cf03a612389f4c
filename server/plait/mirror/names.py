"""Which names are mirrored, in either direction, and when two names are one."""

import fnmatch
import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import count
from pathlib import PurePosixPath

from plait.files import paths
from plait_sync.problems import Refusal

STATE = ".plait"

_TOOLS = f"{STATE} .git .hg .svn .jj"
_EDITORS = (
    "*~ .*.sw[a-px] 4913 .#* #*# *.tmp *.tmp.[0-9]* *.kate-swp *.crswap *___jb_???___ *.sb-????????-??????"
)
_SYSTEMS = (
    "~$* .~lock.*# .goutputstream-* .ds_store ._* thumbs.db desktop.ini .nfs[0-9]* .fuse_hidden* .trash-*"
)
_DOWNLOADS = "*.crdownload *.part"
_IGNORED = re.compile(
    "|".join(map(fnmatch.translate, f"{_TOOLS} {_EDITORS} {_SYSTEMS} {_DOWNLOADS} lost+found".split()))
)


def as_stored(name: str) -> str:
    """The name as the project would spell it."""
    return unicodedata.normalize("NFC", name).strip()


def fold(name: str) -> str:
    return as_stored(name).casefold()


@lru_cache(2**16)
def is_ignored(name: str) -> bool:
    # Some file systems disregard case and invisible characters, so that `.G\u200cit` opens `.git`.
    return bool(_IGNORED.match("".join(c for c in fold(name) if unicodedata.category(c) != "Cf")))


@lru_cache(2**16)
def objection(name: str) -> str | None:
    """Why a project cannot hold this name."""
    try:
        paths.clean(name)
    except Refusal as refusal:
        return refusal.message
    return None


def is_mirrored(path: str) -> bool:
    """False also for any path that would lead out of the folder."""
    return not any(is_ignored(name) or objection(name) for name in path.split("/"))


def parent(path: str) -> str:
    return path.rpartition("/")[0]


def last(path: str) -> str:
    return path.rpartition("/")[2]


def join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def above(path: str) -> Iterator[str]:
    """The folders that hold a path, nearest first."""
    while path := parent(path):
        yield path


def depth(path: str) -> int:
    return path.count("/")


def copies(path: str) -> Iterator[str]:
    """Names for a file that has to give way."""
    name = PurePosixPath(last(path))
    stem = name.stem.encode()[:180].decode(errors="ignore")
    for number in count(1):
        yield join(parent(path), f"{stem} (conflict{f' {number}' if number > 1 else ''}){name.suffix[:10]}")
