"""The two renames that cannot destroy what an editor saves at the same moment. Python's `os` has neither."""

import ctypes
import errno
import os
import sys
from contextlib import suppress
from typing import NamedTuple

_FUNCTION, _NO_REPLACE = ("renameatx_np", 4) if sys.platform == "darwin" else ("renameat2", 1)
_EXCHANGE = 2
_libc = ctypes.CDLL(None, use_errno=True)


class Place(NamedTuple):
    folder: int
    """An open directory."""
    name: str

    def stat(self) -> os.stat_result:
        return os.stat(self.name, dir_fd=self.folder, follow_symlinks=False)


def _rename(source: Place, target: Place, flag: int) -> bool:
    """False on file systems that lack the flag, such as NFS."""
    arguments = (source.folder, os.fsencode(source.name), target.folder, os.fsencode(target.name), flag)
    if getattr(_libc, _FUNCTION)(*arguments) == 0:
        return True
    if (number := ctypes.get_errno()) in (errno.EINVAL, errno.ENOSYS, errno.ENOTSUP):
        return False
    raise OSError(number, os.strerror(number))


def _replace(source: Place, target: Place) -> None:
    os.rename(source.name, target.name, src_dir_fd=source.folder, dst_dir_fd=target.folder)


def move(source: Place, target: Place) -> None:
    """Raises FileExistsError if the name is taken."""
    with suppress(FileExistsError):
        if _rename(source, target, _NO_REPLACE):
            return
    # Where case is disregarded, a file's new spelling is taken by the file itself.
    with suppress(FileNotFoundError):
        if not os.path.samestat(target.stat(), source.stat()):
            raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST))
    _replace(source, target)


def exchange(source: Place, target: Place) -> None:
    """Where the file system cannot, `source` replaces `target`."""
    if not _rename(source, target, _EXCHANGE):
        _replace(source, target)
