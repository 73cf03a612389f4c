"""Knows a save from an editor that has not seen the mirror's last update, so that the save does not undo it.

The update's access time shows whether any program has read it. The file is held open, since a save by rename
unlinks it. Where that time is not kept, every update counts as read.
"""

import os
from contextlib import suppress
from typing import BinaryIO, NamedTuple

from plait.mirror.folder import open_file
from plait.mirror.renaming import Place
from plait.mirror.state import Base
from plait_sync.differences import changes

_MAX_HELD = 64


class _Update(NamedTuple):
    file: BinaryIO
    last_read: Base

    @property
    def is_unread(self) -> bool:
        return _is_unread(self.file.fileno())


def _is_unread(descriptor: int) -> bool:
    return os.fstat(descriptor).st_atime_ns == 0


def _mark_unread(descriptor: int) -> None:
    os.utime(descriptor, ns=(0, os.fstat(descriptor).st_mtime_ns))


def _distance(old: str, new: str) -> int:
    return sum(c.end - c.start + c.new_end - c.new_start for c in changes(old, new))


class Unread:
    def __init__(self) -> None:
        self._updates: dict[str, _Update] = {}

    def close(self) -> None:
        for id in list(self._updates):
            self.take(id)

    def prepare(self, staged: Place) -> BinaryIO | None:
        """Call it before the update is in place. None if reading would leave no trace."""
        with (
            suppress(OSError),
            os.fdopen(os.open(staged.name, os.O_RDONLY, dir_fd=staged.folder), "rb") as probe,
        ):
            _mark_unread(probe.fileno())
            probe.read(1)
            if not _is_unread(probe.fileno()):
                _mark_unread(probe.fileno())
                return open_file(staged)
        return None

    def hold(self, id: str, file: BinaryIO | None, replaced: Base) -> None:
        last_read = self.take(id) or replaced
        if file:
            self._updates[id] = _Update(file, last_read)
        if len(self._updates) > _MAX_HELD:
            self.take(next(iter(self._updates)))

    def take(self, id: str) -> Base | None:
        """Lets go of a file's update. If that was unread, returns the version before it."""
        if (update := self._updates.pop(id, None)) is None:
            return None
        with update.file:
            return update.last_read if update.is_unread else None

    def origin(self, id: str, base: Base, saved: str) -> Base:
        """The version that a save was made from. A text that came from elsewhere is set against the newest."""
        if (older := self.take(id)) is None:
            return base
        distance = _distance(older.text, saved)
        is_akin = distance < max(len(older.text), len(saved))
        return older if is_akin and distance < _distance(base.text, saved) else base
