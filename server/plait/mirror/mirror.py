"""The mirror's loop. A pass compares the folder and the project with what they last agreed on, and mends both."""

import asyncio
import os
import sqlite3
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import Self

from plait.mirror import names
from plait.mirror.arranging import Arranging, is_wanted
from plait.mirror.contents import SETTLE_SECONDS, Contents
from plait.mirror.folder import Folder, Scan
from plait.mirror.ignoring import RULES, WITHHELD
from plait.mirror.landing import Landing
from plait.mirror.noticing import Noticing
from plait.mirror.remote import Remote
from plait.mirror.reports import Reports
from plait.mirror.sending import Sending
from plait.mirror.state import Record, State
from plait.mirror.transfers import Transfers
from plait.mirror.watching import Watching
from plait.terminal.login import Login
from plait_sync.client_replica import Kept
from plait_sync.problems import Refusal

_RESCAN_SECONDS = 30
_RETRY_SECONDS = 2


class Mirror:
    @classmethod
    @asynccontextmanager
    async def opened(
        cls, login: Login, project: str, path: Path, say: Callable[[str], None]
    ) -> AsyncIterator[Self]:
        try:
            async with AsyncExitStack() as stack:
                files = stack.enter_context(ExitStack())
                folder = Folder(path, files)
                self = cls(
                    folder, State(path / names.STATE / "state.db", project, files), login, project, stack, say
                )
                self._landing.recover()
                await self._remote.start()
                yield self
        except OSError as error:
            raise Refusal("unavailable", f"{path} cannot be mirrored: {error}") from None
        except sqlite3.Error as error:
            raise Refusal(
                "unavailable",
                f"The mirror's state cannot be used: {error}. If the disk is not full, delete {path / names.STATE}. "
                "Files that differ from the project's are then kept as copies.",
            ) from None

    def __init__(
        self,
        folder: Folder,
        state: State,
        login: Login,
        project: str,
        stack: AsyncExitStack,
        say: Callable[[str], None],
    ) -> None:
        self._folder, self._state = folder, state
        self.reports = reports = Reports(say)
        self._remote = remote = Remote(login, project, stack, self._heard)
        self._landing = Landing(folder, state, reports)
        self._transfers = Transfers(lambda: self._saw(None))
        stack.push_async_callback(self._transfers.close)
        self._contents = Contents(folder, state, remote, self._landing, self._transfers, reports)
        self._noticing = Noticing(folder, state, reports)
        self._sending = Sending(folder, state, remote, self._contents, reports)
        self._arranging = Arranging(folder, state, remote, self._contents, self._landing, reports)
        self._watching = Watching(folder.path, self._saw, reports)
        self._wake = asyncio.Event()
        self._touched: set[str] = set()
        self._needs_survey = True
        self._standing = ""

    def _heard(self, doc: str | None) -> None:
        if doc == self._remote.index_doc:
            self._needs_survey = True
        elif doc:
            self._touched.add(doc.partition(":")[2])
        elif (
            self._remote.client.trouble
            and not self._remote.client.is_online
            and not self._remote.client.ended
        ):
            self._stand(
                "offline", f"Offline: {self._remote.client.trouble}. Changes stay here until it is back."
            )
        self._wake.set()

    def _saw(self, path: str | None) -> None:
        record = self._state.at.get(path) if path and names.last(path) != RULES else None
        if record and not record.is_folder:
            self._touched.add(record.id)
        else:
            self._needs_survey = True
        self._wake.set()

    def _stand(self, standing: str, message: str) -> None:
        if standing != self._standing:
            self._standing = standing
            self.reports.say(message)

    async def once(self) -> None:
        """Returns when both sides agree. It does not wait for a server that is away."""
        working, client = asyncio.create_task(self._work(once=True)), self._remote.client
        failing = asyncio.create_task(client.until(lambda: client.trouble))
        try:
            await asyncio.wait([working, failing], return_when=asyncio.FIRST_COMPLETED)
            if working.done():
                return working.result()
            self._remote.check_access()
            raise Refusal("unavailable", "The server cannot be reached, so the folder may not be up to date.")
        finally:
            await _end(working, failing)

    async def run(self) -> None:
        watching = asyncio.create_task(self._watching.run())
        try:
            await self._work(once=False)
        finally:
            await _end(watching)

    async def _work(self, *, once: bool) -> None:
        while True:
            self._wake.clear()
            try:
                await self._pass()
            except Refusal as refusal:
                if once or not refusal.retry:
                    raise
                self._stand("waiting", f"{refusal.message} The mirror keeps trying.")
                self._needs_survey = True
                await asyncio.sleep(_RETRY_SECONDS)
                continue
            if self._needs_survey or self._touched or self.reports.is_outdated:
                await asyncio.sleep(SETTLE_SECONDS)
                continue
            if self._standing != "current" and self._remote.is_settled and not self._transfers:
                count = sum(not record.is_folder for record in self._state.records.values())
                self._stand(
                    "current",
                    f"Up to date: {count:,} file{'' if count == 1 else 's'} in {self._folder.path}.",
                )
                if once:
                    return
            try:
                async with asyncio.timeout(_RESCAN_SECONDS):
                    await self._wake.wait()
            except TimeoutError:
                self._needs_survey = True

    async def _pass(self) -> None:
        self._folder.check_presence()
        self._remote.check_access()
        touched, self._touched = self._touched, set()
        if self._needs_survey or self.reports.is_outdated:
            self._needs_survey = self.reports.is_outdated = False
            await self._survey()
        else:
            records = [self._state.records[id] for id in touched if id in self._state.records]
            self._take_in(records, {})
            self._needs_survey |= any(record.change == "not_text" for record in records)
            await self._exchange(records)
        self._state.commit()

    def _take_in(self, records: list[Record], found: dict[str, os.stat_result]) -> None:
        self._contents.take_in(records, found)
        self._touched |= {record.id for record in records if record.change == "being_written"}

    async def _survey(self) -> None:
        scan = self._folder.scan()
        self._watching.cover(scan)
        for path, why in scan.blocked.items():
            self.reports.problem(path, f"not mirrored. {why}")
        for path in scan.ignoring.exposed & scan.ignored:
            advice = f"To send it, delete its line in {names.STATE}/{WITHHELD}."
            self.reports.problem(path, f"not sent. It was ignored until a change in the project. {advice}")
        deleted = self._noticing.deletions(scan)
        self._take_in(self._present(scan, deleted), scan.found)
        if deleted is None:
            self._needs_survey = True
            await self._exchange(self._present(scan, deleted))
        elif self._remote.is_online:
            await self._mend_tree(scan, deleted)

    def _present(self, scan: Scan, deleted: set[str] | None) -> list[Record]:
        records = self._state.records.values()
        return [r for r in records if r.base and r.local in scan.found and r.id not in (deleted or ())]

    async def _mend_tree(self, scan: Scan, deleted: set[str]) -> None:
        self._note_listed()
        await self._follow()
        # Edits may still be on their way to a text, so other bytes take its name and not its place.
        deleted |= {id for id, record in self._state.records.items() if record.change == "not_text"}
        await self._sending.delete(deleted)
        await self._arranging.remove_files(scan)
        await self._sending.move()
        await self._sending.delete(deleted)
        await self._follow()
        present = {record.id for record in self._present(scan, deleted)}
        arriving = self._arranging.place(scan)
        self._arranging.remove_folders(scan)
        self._folder.flush()
        await self._exchange(
            [record for id, record in self._state.records.items() if id in present] + arriving
        )
        await self._sending.create(scan)
        await self._contents.sweep()

    def _note_listed(self) -> None:
        """A file that has left the index was deleted for good or moved to another project.

        If its creation never arrived, or the server has been restored from a backup, it is new instead.
        """
        entries, is_restored = self._remote.files.all(), self._remote.has_lost(self._state.index_vector)
        for record in list(self._state.records.values()):
            if record.id in entries and not record.listed:
                record.listed = True
                self._state.save(record)
            elif record.id not in entries and (is_restored or not record.listed):
                self._state.forget(record)
        self._state.index_vector = self._remote.index_vector

    async def _follow(self) -> None:
        records, kept = self._state.records, {}
        for id, record in records.items():
            if record.base and record.base.kind == "text":
                kept[id] = Kept(record.base.state, record.base.mark)
        entries = {id: entry for id, entry in self._remote.files.all().items() if is_wanted(entry)}
        await self._remote.follow(entries, kept)

    async def _exchange(self, records: list[Record]) -> None:
        """Rules go first, so that they hold for the files that arrive with them."""
        if rules := [record for record in records if names.last(record.local) == RULES]:
            await self._exchange_now(rules)
        ignoring = self._folder.ignoring()
        others = [record for record in records if names.last(record.local) != RULES]
        await self._exchange_now([r for r in others if not ignoring.covers(r.local, is_folder=False)])

    async def _exchange_now(self, records: list[Record]) -> None:
        if self._remote.is_online:
            files = self._remote.files
            pairs = [(r, entry) for r in records if (entry := files.get(r.id)) and is_wanted(entry)]
            await self._contents.exchange(
                [pair for pair in pairs if not pair[0].base or pair[0].id in self._state.records]
            )


async def _end(*tasks: asyncio.Task[None]) -> None:
    for task in tasks:
        task.cancel()
    for task in tasks:
        with suppress(asyncio.CancelledError, Refusal):
            await task
