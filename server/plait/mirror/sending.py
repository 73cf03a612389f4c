"""Tells the project of local deletions, renames and new files. After a crash each step is worked out afresh."""

import hashlib
from collections import defaultdict
from itertools import groupby
from uuid import uuid4

from plait.files import paths
from plait.files.sniffing import MAX_TEXT_BYTES
from plait.mirror import names
from plait.mirror.contents import Contents, is_being_written, is_text
from plait.mirror.folder import Folder, Scan, Signature, is_folder, signature
from plait.mirror.remote import Remote, side_by_side
from plait.mirror.reports import Reports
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
        staying: defaultdict[str, list[str]] = defaultdict(list)
        going = {}
        for id, entry in entries.items():
            if id in records and not self._contents.is_edited_elsewhere(records[id], entry):
                going[entry.path] = id
                continue
            if id in records:
                self._reports.say(f"{records[id].local} was changed in the project, so it is not deleted.")
            for folder in names.above(entry.path):
                staying[folder].append(id)
        whole = {path: id for path, id in going.items() if path not in staying}

        async def trash(id: str) -> None:
            with self._reports.about(records[id].local):
                await self._remote.command("file.delete", file_id=id)
                crash.point("mirror.after_delete_sent")

        await side_by_side(trash, [id for path, id in whole.items() if names.parent(path) not in whole])
        moved = {record.id for record in self._state.records.values() if record.moved} - records.keys()
        for id, record in records.items():
            # A folder that something has moved out of is deleted once the project knows of the move.
            if id not in entries or moved.isdisjoint(staying[entries[id].path]):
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

    async def create(self, scan: Scan, unless: set[str]) -> None:
        """Folders go first, level by level, since the project may give one another name."""

        def level(path: str) -> int:
            return names.depth(path) if is_folder(scan.found[path]) else paths.MAX_DEPTH + 1

        new = sorted(scan.found.keys() - self._state.at.keys() - scan.hollow - unless, key=level)
        for _, group in groupby(new, level):
            waiting, uploads = sorted(group), []
            for start in range(0, len(waiting), _BATCH):
                records = []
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
            if status.st_size <= MAX_TEXT_BYTES and is_text(path, self._folder.read(path)):
                record.base = Base("text", hashlib.sha256().digest(), 0, "", EMPTY_UPDATE)
        return record

    async def _create_empty(self, records: list[Record]) -> None:
        """A text's content follows as an ordinary edit."""
        for record in records:
            self._state.save(record)
        self._state.commit()

        async def create(record: Record) -> None:
            crash.point("mirror.before_create_sent")
            await self._offer(record, "file.create", kind="folder" if record.is_folder else "text")

        await side_by_side(create, records)

    async def _upload(self, record: Record) -> None:
        with self._reports.about(record.local):
            try:
                upload, record.base = await self._contents.upload(record.local, mark="1")
            except Refusal as refusal:
                self._decline(record, refusal)
                raise
            self._state.save(record)
            self._state.commit()
            await self._offer(record, "file.upload", upload_id=upload)

    async def _offer(self, record: Record, command: str, **fields: str) -> None:
        with self._reports.about(record.local):
            try:
                path, project = self._remote_path(record.local), self._remote.project
                await self._remote.command(
                    command, file_id=record.id, project_id=project, path=path, **fields
                )
            except Refusal as refusal:
                self._decline(record, refusal)
                raise
            crash.point("mirror.after_create_sent")

    def _decline(self, record: Record, refusal: Refusal) -> None:
        self._state.forget(record)
        if not refusal.retry and (status := self._folder.status(record.local)):
            self._declined[record.local] = (signature(status), self._remote.role)
