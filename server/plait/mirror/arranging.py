"""Gives the folder the project's tree: what was trashed goes, what was moved follows, and what is new gets a place."""

from collections import defaultdict

from plait.mirror import names
from plait.mirror.contents import Contents
from plait.mirror.folder import Folder, Scan, is_folder
from plait.mirror.landing import Landing
from plait.mirror.remote import Remote
from plait.mirror.reports import Reports
from plait.mirror.state import Record, State
from plait.projects.shape import FileEntry


def is_wanted(entry: FileEntry | None) -> bool:
    return entry is not None and not entry.trashed and names.is_mirrored(entry.path)


class Arranging:
    def __init__(
        self,
        folder: Folder,
        state: State,
        remote: Remote,
        contents: Contents,
        landing: Landing,
        reports: Reports,
    ) -> None:
        self._folder, self._state, self._remote = folder, state, remote
        self._contents, self._landing, self._reports = contents, landing, reports

    def _unwanted(self, *, folders: bool) -> list[Record]:
        entries = self._remote.files.all()
        return [
            r
            for r in self._state.records.values()
            if r.is_folder == folders and not is_wanted(entries.get(r.id))
        ]

    async def remove_files(self, scan: Scan) -> None:
        """An edit outweighs a deletion, so an edited file comes back from the trash."""
        unchanged = []
        for record in self._unwanted(folders=False):
            if record.local in scan.found and not self._contents.is_edited(record):
                unchanged.append(record)
                continue
            if record.local in scan.found and (entry := self._remote.files.get(record.id)) and entry.trashed:
                with self._reports.about(record.local):
                    await self._remote.command("file.restore", file_id=record.id)
                    self._reports.say(f"{record.local} was edited here, so it is back from the trash.")
            if not is_wanted(self._remote.files.get(record.id)):
                self._state.forget(record)
        self._landing.remove(unchanged)

    def remove_folders(self, scan: Scan) -> None:
        """What one still holds decides, at the next scan, whether it is made again."""
        for record in sorted(self._unwanted(folders=True), key=lambda record: record.local, reverse=True):
            self._folder.remove_if_empty(record.local)
            scan.found.pop(record.local, None)
            self._reports.is_outdated = True
            self._state.forget(record)

    def place(self, scan: Scan) -> list[Record]:
        """Goes from the top down, so each folder is in place before what it holds. Returns the files to fetch."""
        entries, arriving = self._remote.files.all(), []
        locals_of, strangers = {"": ""}, _Strangers(self._folder, self._state)
        for id, entry in sorted(entries.items(), key=lambda item: names.depth(item[1].path)):
            folder, name = locals_of.get(names.parent(entry.path)), names.last(entry.path)
            if entry.trashed or folder is None:
                continue
            if not is_wanted(entry):
                self._reports.problem(
                    entry.path, "not mirrored. Such names are left to the tools that use them."
                )
                continue
            record, target = self._state.records.get(id), names.join(folder, name)
            if target in scan.blocked or (record and record.local in scan.blocked):
                continue
            if target in scan.ignored or scan.ignoring.covers(target, is_folder=entry.kind == "folder"):
                continue
            with self._reports.about(target):
                if record is None:
                    record = Record(
                        id, strangers.twin(folder, name) or target, entry.kind == "folder", listed=True
                    )
                    self._admit(record, entries)
                    if not record.is_folder:
                        arriving.append(record)
                elif (names.parent(record.local), names.as_stored(names.last(record.local))) != (
                    folder,
                    name,
                ):
                    self._move(record, target)
                locals_of[entry.path] = record.local
        return arriving

    def _admit(self, record: Record, entries: dict[str, FileEntry]) -> None:
        holder = self._state.at.get(record.local)
        if holder and holder.is_folder and record.is_folder and not is_wanted(entries.get(holder.id)):
            self._state.forget(holder)
        elif holder:
            self._make_way(holder)
        if record.is_folder:
            if (status := self._folder.status(record.local)) and not is_folder(status):
                self._landing.set_aside(record.local)
            record.inode = self._folder.make_folder(record.local)
            self._state.save(record)

    def _make_way(self, holder: Record) -> None:
        """It has another name in the project, and gets that later."""
        self._landing.move(holder, self._folder.free_copy_of(holder.local))

    def _move(self, record: Record, target: str) -> None:
        old = record.local
        if holder := self._state.at.get(target):
            self._make_way(holder)
        elif (status := self._folder.status(target)) and status.st_ino != record.inode:
            self._landing.set_aside(target)
        self._landing.move(record, target)
        self._reports.say(f"{old} is now {target}, as in the project.")


class _Strangers:
    """Local names with no record. One that the project would take for the same name is the same file."""

    def __init__(self, folder: Folder, state: State) -> None:
        self._folder, self._state = folder, state
        self._listings: dict[str, defaultdict[str, list[str]]] = {}

    def twin(self, folder: str, name: str) -> str | None:
        if folder not in self._listings:
            self._listings[folder] = defaultdict(list)
            for each in self._folder.listing(folder):
                self._listings[folder][names.fold(each)].append(each)
        alike = sorted(self._listings[folder][names.fold(name)], key=lambda each: each != name)
        return next(
            (path for each in alike if (path := names.join(folder, each)) not in self._state.at), None
        )
