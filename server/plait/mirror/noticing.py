"""Reads renames and deletions out of a scan. It needs no connection, and no record of what happened meanwhile."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress

from plait.files.sniffing import MAX_TEXT_BYTES
from plait.mirror import names
from plait.mirror.folder import Folder, Scan, is_folder
from plait.mirror.reports import Reports
from plait.mirror.state import Record, State

# An editor that saves by rename leaves the name empty for a moment, and `rm -r` takes a while.
GRACE_SECONDS = 1.0
_MAX_COMPARISONS = 400


class Noticing:
    def __init__(self, folder: Folder, state: State, reports: Reports) -> None:
        self._folder, self._state, self._reports = folder, state, reports
        self._missing_since: dict[str, float] = {}
        self._watched: set[str] = set()
        """The records that have been seen in place since the start."""

    def deletions(self, scan: Scan) -> set[str] | None:
        """Notes renames, and returns the ids of what was deleted. None means that it is too early to tell."""
        self._follow_folders(scan)
        # With no record, what has become ignored is neither deleted there nor updated here.
        for record in list(self._state.records.values()):
            if scan.ignoring.covers(record.local, is_folder=record.is_folder):
                self._state.forget(record)
        self._follow_files(scan)
        missing, now = self._missing(scan), time.monotonic()
        self._watched |= self._state.records.keys() - {record.id for record in missing}
        self._missing_since = {record.id: self._missing_since.get(record.id, now) for record in missing}
        if any(now - since < GRACE_SECONDS for since in self._missing_since.values()):
            return None
        if missing and self._is_emptied(scan):
            self._reports.say(
                "The folder was emptied. Nothing is deleted from the project; its files are fetched again."
            )
            for record in missing:
                self._state.forget(record)
            self._missing_since = {}
        deleted, self._missing_since = set(self._missing_since), {}
        return deleted

    def _missing(self, scan: Scan) -> list[Record]:
        return [
            record
            for record in self._state.records.values()
            if (record.local not in scan.found or is_folder(scan.found[record.local]) != record.is_folder)
            and scan.blocked.keys().isdisjoint([record.local, *names.above(record.local)])
        ]

    def _is_emptied(self, scan: Scan) -> bool:
        """`rm -r *` leaves hidden files behind, and something new may have been saved since.

        A last file that goes while the mirror watches is deleted like any other.
        """
        files = [r for r in self._state.records.values() if not r.is_folder]
        files = [record for record in files if not record.local.startswith(".")] or files
        if not files or any(record.id not in self._missing_since for record in files):
            return False
        if len(files) > 1:
            return True
        is_bare = all(path[0] == "." or is_folder(status) for path, status in scan.found.items())
        return is_bare and files[0].id not in self._watched

    def _new(self, scan: Scan, *, folders: bool) -> list[str]:
        at = self._state.at
        return [
            path for path, status in scan.found.items() if path not in at and is_folder(status) == folders
        ]

    def _moved(self, record: Record, path: str, scan: Scan) -> None:
        self._state.relocate(record, path)
        record.moved, record.inode, record.signature = True, scan.found[path].st_ino, None

    def _follow_folders(self, scan: Scan) -> None:
        new = {scan.found[path].st_ino: path for path in self._new(scan, folders=True)}
        if not new:
            return
        for record in sorted((r for r in self._missing(scan) if r.is_folder), key=lambda r: r.local):
            path = new.get(record.inode)
            if path is None or path in self._state.at:
                continue
            # A deleted folder's inode is soon given to another.
            held = [names.last(local) for local in self._state.at if names.parent(local) == record.local]
            if not held or any(names.join(path, name) in scan.found for name in held):
                self._moved(record, path, scan)

    def _follow_files(self, scan: Scan) -> None:
        missing = [record for record in self._missing(scan) if record.base]
        if not missing:
            return
        sizes = {record.base.size for record in missing if record.base}
        holding: defaultdict[bytes, dict[str, None]] = defaultdict(dict)
        for path in self._new(scan, folders=False):
            if scan.found[path].st_size in sizes:
                with suppress(OSError):
                    holding[self._folder.read(path).digest][path] = None
        by_inode = {scan.found[path].st_ino: path for path in self._new(scan, folders=False)}
        # Of several files with the same content, each keeps its own history.
        for record in sorted(missing, key=lambda record: record.inode not in by_inode):
            assert record.base
            same, itself = holding[record.base.digest], by_inode.get(record.inode)
            if match := itself if itself in same else record.base.size and next(iter(same), None):
                del same[match]
                self._moved(record, match, scan)
        self._follow_edited(scan)

    def _follow_edited(self, scan: Scan) -> None:
        """A text that was renamed and edited is known by its words."""
        missing = [record for record in self._missing(scan) if record.base and record.base.kind == "text"]
        new = [path for path in self._new(scan, folders=False) if scan.found[path].st_size <= MAX_TEXT_BYTES]
        clues: dict[int | str, str] = {scan.found[path].st_ino: path for path in new}
        clues |= {names.last(path): path for path in new}
        for record in missing if new else ():
            likely = [clues[clue] for clue in (record.inode, names.last(record.local)) if clue in clues]
            others = new if len(missing) * len(new) <= _MAX_COMPARISONS else []
            if path := self._most_alike(record, {*likely, *others}.difference(self._state.at), scan):
                self._moved(record, path, scan)

    def _most_alike(self, record: Record, candidates: Iterable[str], scan: Scan) -> str | None:
        assert record.base
        old, shares = Counter(record.base.text.encode().split()), []
        for path in candidates:
            with suppress(OSError):
                new = Counter(self._folder.read(path).data.split())
                measure = min if scan.found[path].st_ino == record.inode else max
                shares.append(((old & new).total() / (measure(old.total(), new.total()) or 1), path))
        share, path = max(shares, default=(0, ""))
        return path if share >= 0.5 else None
