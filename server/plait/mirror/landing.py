"""The mirror's own changes to the folder. Each is written down first, so after a crash none looks like a person's."""

import os
import stat
from contextlib import suppress

from plait.mirror import names, renaming, trail
from plait.mirror.folder import Folder, digest_at
from plait.mirror.ignoring import RULES
from plait.mirror.renaming import Place
from plait.mirror.reports import Reports
from plait.mirror.state import Base, Record, State
from plait_sync import crash

_REMOVED = ".removed"
_COPY = ".copy"


class Landing:
    def __init__(self, folder: Folder, state: State, reports: Reports) -> None:
        self._folder, self._state, self._reports = folder, state, reports

    def recover(self) -> None:
        for record in list(self._state.records.values()):
            if record.incoming:
                self._conclude(record)
            if target := record.moving_to:
                if self._folder.status(record.local) is None and self._folder.status(target):
                    self._state.relocate(record, target)
                record.moving_to = None
                self._state.save(record)
        left = self._folder.staged()
        for name in left:
            if name.endswith(_REMOVED) and (removed := self._state.records.get(name.removesuffix(_REMOVED))):
                self._bring_out(name, removed.local)
        self._commit()
        for name in left:
            self._folder.unstage(name)

    def _commit(self) -> None:
        self._folder.flush()
        self._state.commit()

    def _staged(self, name: str) -> Place:
        return Place(self._folder.staging, name)

    def land(self, arrivals: list[tuple[Record, Base]]) -> None:
        """Puts staged files in place, except over a file that has changed since it was read."""
        if not arrivals:
            return
        for record, incoming in arrivals:
            record.incoming = incoming
            self._state.save(record)
        self._commit()
        crash.point("mirror.before_write")
        for record, _ in arrivals:
            with self._reports.about(record.local):
                self._replace(record, record.base) if record.base else self._add(record)
        crash.point("mirror.after_write")
        for record, _ in arrivals:
            self._conclude(record)
        self._commit()
        for record, _ in arrivals:
            self._folder.unstage(record.id)

    def _add(self, record: Record) -> None:
        assert record.incoming
        with self._folder.place(record.local, to_change=True) as place:
            if digest_at(place) == record.incoming.digest:
                self._folder.unstage(record.id)
                return
            if self._folder.status(record.local):
                self.set_aside(record.local)
            renaming.move(self._staged(record.id), place)

    def _replace(self, record: Record, base: Base) -> None:
        staged = self._staged(record.id)
        with self._folder.place(record.local, to_change=True) as place:
            if digest_at(place) != base.digest:
                self._reports.is_outdated = True
                return
            os.chmod(staged.name, self._mode(record), dir_fd=staged.folder)
            crash.point("mirror.before_exchange")
            renaming.exchange(staged, place)
            crash.point("mirror.after_exchange")
            if digest_at(staged) not in (base.digest, None):
                # Someone saved at that very moment. Their file goes back, and is merged next.
                renaming.exchange(staged, place)
                self._reports.is_outdated = True

    def _conclude(self, record: Record) -> None:
        """The staged name tells what happened: it holds the new content only if that is not in place."""
        incoming, record.incoming = record.incoming, None
        assert incoming
        left = digest_at(self._staged(record.id))
        if left != incoming.digest:
            if left and record.base and left != record.base.digest:
                self._bring_out(record.id, record.local)
            trail.extend(record, incoming)
            record.base, record.signature = incoming, None
            self._reports.is_outdated |= names.last(record.local) == RULES
            with suppress(OSError), self._folder.place(record.local) as place:
                record.inode = place.stat().st_ino
        self._state.save(record) if record.base else self._state.forget(record)

    def _bring_out(self, name: str, path: str) -> None:
        """Returns a person's file from staging."""
        if names.parent(path) and not self._folder.status(names.parent(path)):
            path = names.last(path)
        target = self._folder.free_copy_of(path) if self._folder.status(path) else path
        with self._folder.place(target, to_change=True) as place:
            renaming.move(self._staged(name), place)
        if target != path:
            self._reports.say(
                f"{path} was saved just as it was being updated. That save is kept as {target}."
            )

    def keep_copy(self, record: Record) -> None:
        """Writes the base beside the file, before a save overwrites it."""
        assert record.base
        with self._folder.stage(record.id + _COPY) as file:
            file.write(record.base.text.encode())
            file.flush()
            os.fchmod(file.fileno(), self._mode(record))
            os.fsync(file.fileno())
        copy = self._folder.free_copy_of(record.local)
        with self._folder.place(copy, to_change=True) as place:
            renaming.move(self._staged(record.id + _COPY), place)
        self._folder.flush()
        self._reports.say(
            f"{record.local} was saved over newer changes. The text with them is kept as {copy}."
        )
        self._reports.is_outdated = True

    def _mode(self, record: Record) -> int:
        with self._folder.place(record.local) as place:
            return stat.S_IMODE(place.stat().st_mode) | stat.S_IRUSR

    def set_aside(self, path: str) -> None:
        copy = self._folder.free_copy_of(path)
        self._folder.move(path, copy)
        self._reports.say(f"{path} differs from the project's. Yours is kept as {copy}.")
        self._reports.is_outdated = True

    def move(self, record: Record, target: str) -> None:
        record.moving_to = target
        self._state.save(record)
        self._commit()
        try:
            self._folder.move(record.local, target)
            crash.point("mirror.after_move")
            self._state.relocate(record, target)
        finally:
            record.moving_to = None
            self._state.save(record)
            self._commit()
        self._reports.is_outdated = True

    def remove(self, records: list[Record]) -> None:
        """Deletes files that still hold their base."""
        taken = []
        for record in records:
            name = record.id + _REMOVED
            with self._reports.about(record.local), self._folder.place(record.local, to_change=True) as place:
                renaming.move(place, self._staged(name))
                crash.point("mirror.after_remove")
                if record.base and digest_at(self._staged(name)) == record.base.digest:
                    self._state.forget(record)
                    taken.append(name)
                else:
                    self._bring_out(name, record.local)
                    self._reports.is_outdated = True
        if taken:
            self._commit()
            self._reports.is_outdated = True
        for name in taken:
            self._folder.unstage(name)
