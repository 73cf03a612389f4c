"""Tells the project of local deletions, renames and new files. After a crash each step is worked out afresh."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby
from uuid import uuid4

from plait.files import paths
from plait.files.sniffing import MAX_TEXT_BYTES
from plait.mirror import names
from plait.mirror.contents import Contents, is_being_written, is_text
from plait.mirror.folder import Folder, Scan, Signature, is_folder, signature
from plait.mirror.remote import Remote, side_by_side
from plait.mirror.reports import Reports, is_general
from plait.mirror.state import Base, Record, State
from plait_sync import crash
from plait_sync.problems import Refusal
from plait_sync.updates import EMPTY_UPDATE

_BATCH = 100


class Sending:
    def __init__(
        self, folder: Folder, state: State, remote: Remote, contents: Contents, reports: Reports
    ) -> None:
        self._folder, self._state, self._remote = folder, state, remote
        self._contents, self._reports = contents, reports
        self._declined: dict[str, tuple[Signature, str | None]] = {}
        """New files that were refused. They are offered again when they, or the person's role, change."""

    async def delete(self, deleted: set[str]) -> None:
        """Trashes a folder as one if it can, so that it can be restored as one. An edit outweighs a deletion."""
        records = {id: self._state.records[id] for id in deleted if id in self._state.records}
        if not records:
            return
        entries = {id: entry for id, entry in self._remote.files.all().items() if not entry.trashed}
        # A folder that something has moved out of waits until the project knows of the move.
        moved = [
            id for id, r in self._state.records.items() if r.moved and id in entries and id not in records
        ]
        waiting = {folder for id in moved for folder in names.above(entries[id].path)}
        waiting &= {entries[id].path for id in records if id in entries}
        going, needed = {}, set[str]()
        for id, entry in entries.items():
            if id in records and not waiting.isdisjoint([entry.path, *names.above(entry.path)]):
                del records[id]
            if id in records and not self._contents.is_edited_elsewhere(records[id], entry):
                going[entry.path] = id
                continue
            if id in records:
                self._reports.say(f"{records[id].local} was changed in the project, so it is not deleted.")
            needed.update(names.above(entry.path))
        whole = {path: id for path, id in going.items() if path not in needed}

        async def trash(id: str) -> None:
            with self._reports.about(records[id].local):
                await self._remote.command("file.delete", file_id=id)
                crash.point("mirror.after_delete_sent")

        await side_by_side(trash, [id for path, id in whole.items() if names.parent(path) not in whole])
        for record in records.values():
            self._state.forget(record)
        self._state.commit()

    def _remote_path(self, local: str) -> str:
        for folder in names.above(local):
            record = self._state.at.get(folder)
            if (
                record
                and record.is_folder
                and (entry := self._remote.files.get(record.id))
                and not entry.trashed
            ):
                return paths.clean(entry.path + local[len(folder) :])
        return paths.clean(local)

    async def move(self) -> None:
        moved = sorted(
            (r for r in self._state.records.values() if r.moved), key=lambda r: names.depth(r.local)
        )
        # A name that another of these files still has in the first round is free in the second.
        for record in moved * 2:
            with self._reports.about(record.local):
                entry, path = self._remote.files.get(record.id), self._remote_path(record.local)
                if entry and entry.path != path and not entry.trashed:
                    await self._remote.command("file.rename", file_id=record.id, path=path)
                    crash.point("mirror.after_rename_sent")
        for record in moved:
            record.moved = False
            self._state.save(record)
        self._state.commit()

    async def create(self, scan: Scan) -> None:
        """Folders go first, level by level, since the project may give one another name."""

        def level(path: str) -> int:
            return names.depth(path) if is_folder(scan.found[path]) else paths.MAX_DEPTH + 1

        new = sorted(scan.found.keys() - self._state.at.keys() - scan.hollow, key=level)
        # A file with the name of one that is yet to be fetched is compared with that first.
        entries = self._remote.files.all().items() if new else ()
        expected = {
            names.fold(e.path) for id, e in entries if not e.trashed and id not in self._state.records
        }
        new = [path for path in new if names.fold(path) not in expected]
        # Rules may have arrived from the project since the scan.
        ignoring = self._folder.ignoring()
        new = [path for path in new if not ignoring.covers(path, is_folder=is_folder(scan.found[path]))]
        for _, group in groupby(new, level):
            waiting, uploads = sorted(group), list[Record]()
            for start in range(0, len(waiting), _BATCH):
                records: list[Record] = []
                for path in waiting[start : start + _BATCH]:
                    with self._reports.about(path):
                        if record := self._record_of(path, scan):
                            (records if record.base or record.is_folder else uploads).append(record)
                await self._create_empty(records)
            await side_by_side(self._upload, uploads)

    def _record_of(self, path: str, scan: Scan) -> Record | None:
        status, parent = self._folder.status(path), names.parent(path)
        if (
            not status
            or status.st_ino != scan.found[path].st_ino
            or (parent and parent not in self._state.at)
        ):
            return None
        if path in self._declined and self._declined[path] == (signature(status), self._remote.role):
            return None
        self._remote_path(path)
        record = Record(str(uuid4()), path, is_folder(status), status.st_ino)
        if not record.is_folder:
            if is_being_written(status):
                self._reports.is_outdated = True
                return None
            may_be_text = status.st_size <= MAX_TEXT_BYTES and not self._contents.is_uploading(path)
            if may_be_text and is_text(path, self._folder.read(path)):
                record.base = Base("text", hashlib.sha256().digest(), 0, "", EMPTY_UPDATE)
        return record

    async def _create_empty(self, records: list[Record]) -> None:
        """A text's content follows as an ordinary edit."""
        if records:
            files = [
                {
                    "file_id": r.id,
                    "path": self._remote_path(r.local),
                    "kind": "folder" if r.is_folder else "text",
                }
                for r in records
            ]
            with self._declining(records):
                await self._offer(records, "file.create_many", files=files)

    async def _upload(self, record: Record) -> None:
        with self._reports.about(record.local), self._declining([record]):
            if (uploaded := await self._contents.upload(record.local, mark="1")) is None:
                return
            upload, record.base = uploaded
            path = self._remote_path(record.local)
            await self._offer([record], "file.upload", file_id=record.id, path=path, upload_id=upload)

    async def _offer(self, records: list[Record], command: str, **fields: object) -> None:
        """The ids are stored first, so that after a crash the project's new files are known for these."""
        for record in records:
            self._state.save(record)
        self._state.commit()
        crash.point("mirror.before_create_sent")
        await self._remote.command(command, project_id=self._remote.project, **fields)
        crash.point("mirror.after_create_sent")

    @contextmanager
    def _declining(self, records: list[Record]) -> Iterator[None]:
        try:
            yield
        except Refusal as refusal:
            if is_general(refusal):
                raise
            for record in records:
                self._state.forget(record)
                self._reports.problem(record.local, f"not mirrored. {refusal.message}")
                if status := self._folder.status(record.local):
                    self._declined[record.local] = (signature(status), self._remote.role)
