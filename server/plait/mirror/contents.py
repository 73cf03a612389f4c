"""Carries changes of content both ways. Texts and tables merge; other files move whole."""

import asyncio
import hashlib
import os
import time
from collections.abc import Iterable, Mapping
from functools import partial
from typing import BinaryIO
from uuid import uuid4

from plait.files.sniffing import why_not_text
from plait.mirror import trail
from plait.mirror.folder import Folder, Reading, Signature, signature
from plait.mirror.landing import Landing
from plait.mirror.remote import Remote, side_by_side
from plait.mirror.reports import Reports, is_general
from plait.mirror.state import Base, Record, State, packed
from plait.mirror.transfers import Transfers
from plait.projects.shape import FileEntry
from plait_sync import crash
from plait_sync.problems import Refusal
from plait_sync.text import merge

SETTLE_SECONDS = 0.05
# Many programs empty a file first, and write it when they have worked out what goes in.
EMPTY_SETTLE_SECONDS = 1.0
# Within a tick of the coarsest file system's clock, a further write may leave the same times.
_TICK_SECONDS = 2
_BATCH = 200
_PARTIAL = ".partial"


def _age(status: os.stat_result) -> float:
    return abs(time.time() - status.st_mtime)


def is_being_written(status: os.stat_result) -> bool:
    return _age(status) < (SETTLE_SECONDS if status.st_size else EMPTY_SETTLE_SECONDS)


def is_text(path: str, reading: Reading) -> bool:
    return why_not_text(path, reading.status.st_size, reading.data) is None


def _is_ahead(base: Base, entry: FileEntry) -> bool:
    """After a restore from a backup, the folder may hold the only copy of a version."""
    return base.kind == "blob" and entry.blob is not None and int(base.mark) > entry.blob.version


async def _make_durable(file: BinaryIO) -> None:
    file.flush()
    await asyncio.to_thread(os.fsync, file.fileno())


class Contents:
    def __init__(
        self,
        folder: Folder,
        state: State,
        remote: Remote,
        landing: Landing,
        transfers: Transfers,
        reports: Reports,
    ) -> None:
        self._folder, self._state, self._remote = folder, state, remote
        self._landing, self._transfers, self._reports = landing, transfers, reports
        self._unsent: dict[str, Signature] = {}
        """Files that are known to differ from their base, and need not be read again while they wait."""

    def take_in(self, records: Iterable[Record], found: Mapping[str, os.stat_result]) -> None:
        """Merges local edits of texts into their bases, online or off, and sends them once that is stored."""
        self.give_back_refused()
        edits = []
        for record in records:
            if not record.base or record.id not in self._state.records:
                continue
            now = signature(found[record.local]) if record.local in found else None
            if now and record.change == "to_send" and now == self._unsent.get(record.id):
                continue
            record.change = None
            if now is None or now != record.signature:
                with self._reports.about(record.local):
                    if update := self._take_in(record, record.base):
                        edits.append((record.id, update))
        if edits:
            crash.point("mirror.before_edit_stored")
        # An edit that was sent but not stored would be made again after a crash, under new ids.
        self._state.commit()
        for id, update in edits:
            crash.point("mirror.after_edit_stored")
            if (replica := self._remote.replica(id)) and not replica.problem:
                replica.doc.apply_update(update)

    def _take_in(self, record: Record, base: Base) -> bytes | None:
        reading, update = self._folder.read(record.local), None
        seen = signature(reading.status) if _age(reading.status) > _TICK_SECONDS else None
        if reading.digest != base.digest:
            if is_being_written(reading.status):
                record.change = "being_written"
                return None
            if base.kind != "text" or not is_text("", reading):
                record.change = "not_text" if base.kind == "text" else "to_send"
                if seen:
                    self._unsent[record.id] = seen
                return None
            text = reading.data.decode()
            update, state = merge(self._source(record, text, reading.digest).state, text)
            record.base = Base("text", reading.digest, len(reading.data), "", state)
        if update is not None or (seen, reading.status.st_ino) != (record.signature, record.inode):
            record.signature, record.inode = seen, reading.status.st_ino
            self._state.save(record)
        return update

    def _source(self, record: Record, saved: str, digest: bytes) -> trail.Source:
        source = trail.source(record, saved, digest)
        if source.displaces and source.state:
            self._landing.keep_copy(record)
        elif source.displaces:
            self._reports.say(f"{record.local} was saved over newer changes. Its previous version has them.")
        if source.is_stale:
            self._reports.say(
                f"{record.local} was saved without its newest changes, so they are put back. "
                "If you meant to remove them, do that once more."
            )
        record.trail, record.stale_save = [], digest if source.is_stale else b""
        return source

    def is_edited(self, record: Record) -> bool:
        """Whether the local file may hold something that the project lacks."""
        return record.base is not None and (not record.base.mark or record.change is not None)

    def is_edited_elsewhere(self, record: Record, entry: FileEntry) -> bool:
        if not record.base:
            return False
        if record.base.kind == entry.kind == "text" and (replica := self._remote.replica(record.id)):
            return hashlib.sha256(str(replica.text).encode()).digest() != record.base.digest
        return self._remote.mark(record.id, entry) != record.base.mark

    def give_back_refused(self) -> None:
        for returned in self._remote.take_refused():
            if (record := self._state.records.get(returned.doc.partition(":")[2])) and self.is_edited(record):
                self._refused(record, returned.problem.message)

    def _refused(self, record: Record, why: str) -> None:
        self._reports.problem(record.local, f"the edit was refused, and is kept here. {why}")
        self._start_over(record)

    def _start_over(self, record: Record) -> None:
        self._state.forget(record)
        self._reports.is_outdated = True

    async def exchange(self, pairs: list[tuple[Record, FileEntry]]) -> None:
        """Fetches what the project has and the folder lacks, and sends changes that are not edits of a text."""
        sending, fetching = [], []
        for record, entry in pairs:
            base = record.base
            if record.change in ("being_written", "not_text"):
                continue
            if base and ((self.is_edited(record) and base.kind != entry.kind) or _is_ahead(base, entry)):
                self._start_over(record)
            elif base and (record.change or (base.kind != "text" and base.state)):
                sending.append((record, entry))
            elif self._remote.mark(record.id, entry) not in (None, base and base.mark):
                fetching.append((record, entry))
        fetching.sort(key=lambda pair: pair[1].kind != "text")
        for start in range(0, len(fetching), _BATCH):
            await self._fetch_all(fetching[start : start + _BATCH])
        await side_by_side(self._send, sending)
        self._state.commit()

    async def _fetch_all(self, pairs: list[tuple[Record, FileEntry]]) -> None:
        arrivals: list[tuple[Record, Base]] = []

        async def fetch(pair: tuple[Record, FileEntry]) -> None:
            with self._reports.about(pair[0].local):
                if incoming := await self._fetch(*pair):
                    arrivals.append((pair[0], incoming))

        await side_by_side(fetch, pairs)
        self._landing.land(arrivals)

    async def _fetch(self, record: Record, entry: FileEntry) -> Base | None:
        """Stages the project's content, unless the file holds that already."""
        self.give_back_refused()
        mark = self._remote.mark(record.id, entry)
        if mark is None or (record.base and record.id not in self._state.records):
            return None
        if entry.kind == "text" and (replica := self._remote.replica(record.id)):
            data = str(replica.text).encode()
            incoming = Base("text", hashlib.sha256(data).digest(), len(data), mark, replica.doc.get_update())
            if self._holds(record, incoming):
                return None
            with self._folder.stage(record.id) as file:
                file.write(data)
                await _make_durable(file)
            return incoming
        name, size = record.id + _PARTIAL, entry.blob.size if entry.blob else 0
        fetched = await self._transfers.result(
            name, mark, size, partial(self._download, record.id, entry, mark)
        )
        if fetched is None or self._holds(record, fetched):
            return None
        self._folder.restage(name, record.id)
        return fetched

    async def sweep(self) -> None:
        """Ends the transfers of files that have gone, and removes what was fetched in vain."""
        await self._transfers.sweep()
        for name in self._folder.staged():
            if name.endswith(_PARTIAL) and name not in self._transfers:
                self._folder.unstage(name)

    def _holds(self, record: Record, incoming: Base) -> bool:
        if not record.base or record.base.digest != incoming.digest:
            return False
        trail.extend(record, incoming)
        record.base = incoming
        self._state.save(record)
        return True

    async def _download(self, id: str, entry: FileEntry, mark: str) -> Base:
        digest, query, pieces = hashlib.sha256(), {"version": mark} if entry.blob else {}, []
        with self._folder.stage(id + _PARTIAL) as file:
            async with self._remote.api.stream("GET", f"files/{id}/content", params=query) as response:
                async for piece in response.aiter_bytes():
                    digest.update(piece)
                    file.write(piece)
                    if not entry.blob:
                        pieces.append(piece)
            await _make_durable(file)
            csv = b"" if entry.blob else packed(b"".join(pieces))
            return Base(entry.kind, digest.digest(), file.tell(), mark, b"", response.headers["etag"], csv)

    async def _send(self, pair: tuple[Record, FileEntry]) -> None:
        record, entry = pair
        assert record.base
        with self._reports.about(record.local):
            try:
                await (self._send_version if entry.blob else self._send_difference)(record, record.base)
            except Refusal as refusal:
                if is_general(refusal):
                    raise
                self._refused(record, refusal.message)

    async def _send_version(self, record: Record, base: Base) -> None:
        def version() -> int:
            entry = self._remote.files.get(record.id)
            return entry.blob.version if entry and entry.blob else 0

        if str(old := version()) == base.mark:
            if (uploaded := await self.upload(record.local, mark=str(old + 1))) is None:
                return
            upload, sent = uploaded
            if version() == old:
                await self._remote.command("file.replace", file_id=record.id, upload_id=upload, base=old)
                crash.point("mirror.after_version_sent")
                record.base, record.signature, record.change = sent, None, None
                self._state.save(record)
                if version() > old + 1:
                    sent.mark = "0"
                    self._reports.say(
                        f"{record.local} was replaced twice at once. Both are among its versions."
                    )
                return
        self._start_over(record)

    async def _send_difference(self, record: Record, base: Base) -> None:
        """The same bytes from the same version count once, so they are stored until the server has answered."""
        if not base.state:
            with self._folder.open(record.local) as file:
                data = file.read()
            digest = hashlib.sha256(data).digest()
            etag = self._source(record, data.decode(errors="replace"), digest).etag
            base = record.base = Base(base.kind, digest, len(data), "", data, etag, packed(data))
            record.signature = None
            self._state.save(record)
            self._state.commit()
        response = await self._remote.api.request(
            "PUT", f"files/{record.id}/content", content=base.state, headers={"if-match": base.etag}
        )
        crash.point("mirror.after_table_sent")
        base.state, base.etag, base.mark, record.change = b"", response.headers["etag"], "sent", None
        self._state.save(record)
        self._reports.is_outdated = True

    def is_uploading(self, path: str) -> bool:
        return f"/{path}" in self._transfers

    async def upload(self, path: str, mark: str) -> tuple[str, Base] | None:
        """Returns the upload's id and what it holds, or None while a large one goes on."""
        with self._folder.place(path) as place:
            status = place.stat()
        work = partial(self._upload, path, mark)
        return await self._transfers.result(f"/{path}", (signature(status), mark), status.st_size, work)

    async def _upload(self, path: str, mark: str) -> tuple[str, Base]:
        id, digest, api = str(uuid4()), hashlib.sha256(), self._remote.api
        with self._folder.open(path) as file:
            before = os.fstat(file.fileno())
            begun = await api.request("POST", "uploads", json={"id": id, "size": before.st_size})
            chunk_size = begun.json()["chunk_size"]
            for offset in range(0, before.st_size, chunk_size):
                digest.update(chunk := file.read(chunk_size))
                if signature(os.fstat(file.fileno()))[:3] != signature(before)[:3]:
                    raise FileExistsError("The file changed while it was being read.")
                await api.request("PUT", f"uploads/{id}", params={"offset": offset}, content=chunk)
        return id, Base("blob", digest.digest(), before.st_size, mark)
