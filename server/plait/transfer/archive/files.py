"""Brings an archive's files in by writing each version again, as an upload would."""

from uuid import UUID

import msgspec
from msgspec.structs import replace

from plait.files import contents, tree, versions, writing
from plait.files.contents import Content
from plait.files.sniffing import MAX_TEXT_BYTES
from plait.files.versions import Author
from plait.node import Node
from plait.projects import indexes
from plait.projects.shape import BlobEntry
from plait.tables.shape import Maps
from plait.transfer.archive import claims, layout
from plait.transfer.archive.claims import Ids, Names
from plait.transfer.archive.layout import ArchivedFile, ArchivedVersion
from plait.transfer.splitting import Broken
from plait.transfer.zips import Zip
from plait_sync.transaction import Transaction

_SAME_SECONDS = 0.001


class Files:
    def __init__(self, node: Node, archive: Zip, project: UUID, ids: Ids, names: Names) -> None:
        self._node, self._archive, self._project, self._ids, self._names = node, archive, project, ids, names
        self.here: set[UUID] = set()
        """Those that are in the project now."""
        self.folders: set[UUID] = set()
        self.versions: set[tuple[UUID, int]] = set()
        self.images: dict[UUID, UUID] = {}
        """The blob here for each that the archive names."""

    async def settle(self, files: list[ArchivedFile]) -> None:
        """A folder whose path is in the project already, such as Chats, is that folder."""
        await self._ids.settle("files", self._project, (file.id for file in files))
        rows = await self._node.engine.pool.fetch(
            "SELECT folded_path, id FROM files WHERE project = $1 AND kind = 'folder' AND NOT trashed",
            self._project,
        )
        folders = {row["folded_path"]: row["id"] for row in rows}
        for file in files:
            if (
                file.entry.kind == "folder"
                and not file.entry.trashed
                and file.entry.path.casefold() in folders
            ):
                self._ids.replace(file.id, folders[file.entry.path.casefold()])

    async def add(self, file: ArchivedFile, listed: set[UUID]) -> bool:
        """Whether anything was added. Each version commits alone, and a later run goes on from the last."""
        id, entry, engine = self._ids.of(file.id), file.entry, self._node.engine
        async with engine.transaction() as tx:
            is_new = not await tx.sql.fetchval(
                "SELECT 1 FROM files WHERE id = $1 AND project = $2", id, self._project
            )
            if is_new:
                within = self._ids.of(entry.trashed_with) if entry.trashed_with in listed else None
                entry = replace(entry, created=claims.moment(entry.created), trashed_with=within)
                await tree.reinstate(tx, self._project, id, entry)
        self.here.add(id)
        if (await tree.get(engine.pool, id)).kind == "folder":
            self.folders.add(id)
            return False
        async with engine.transaction() as tx:
            newest = await self._newest(tx, id, file)
        missing = [version for version in file.versions if version.number > newest]
        for version in missing:
            content = await self._content(file, version)
            async with engine.transaction() as tx:
                if await self._newest(tx, id, file) < version.number:
                    await self._write(tx, id, version, content)
        claimed = {version.number: version.blob for version in file.versions}
        for number, blob in await engine.pool.fetch(
            "SELECT number, blob FROM file_versions WHERE file = $1", id
        ):
            self.versions.add((id, number))
            if blob and (old := claimed.get(number)):
                self.images[old] = blob
        return is_new or bool(missing)

    async def _newest(self, tx: Transaction, id: UUID, file: ArchivedFile) -> int:
        """Locks the file, and checks that its history and the archive's are one as far as both go."""
        here = await tree.get(tx.sql, id)
        kinds = {here.kind, file.entry.kind}
        if here.project != self._project or (len(kinds) > 1 and kinds != {"text", "blob"}):
            raise Broken("Another file has its id.")
        await versions.note_typing(tx, id)
        newest = await versions.newest(tx.sql, id)
        if not (newest and file.versions):
            return newest
        common = min(newest, file.versions[-1].number)
        ours = await tx.sql.fetchval(
            "SELECT extract(epoch FROM at)::float FROM file_versions WHERE file = $1 AND number = $2",
            id,
            common,
        )
        theirs = next((claims.moment(it.at) for it in file.versions if it.number == common), -1)
        if ours is not None and abs(ours - theirs) > _SAME_SECONDS:
            raise Broken("It has been changed both here and in the archive. The file here is kept as it is.")
        return newest

    async def _content(self, file: ArchivedFile, version: ArchivedVersion) -> Content | Maps:
        node, archive = self._node, self._archive
        if file.entry.kind == "table":
            return msgspec.json.decode(await archive.read(version.member, layout.MAX_JSON_BYTES), type=Maps)
        if version.blob is None:
            return self._ids.within(await archive.read(version.member, MAX_TEXT_BYTES)).decode()
        entry = archive.entry(version.member, node.config.max_upload_mb * 2**20)
        blob = await node.blobs.put(node.engine.pool, archive.stream(entry))
        content = await contents.classify(node.blobs, blob, file.entry.path)
        # It may have been renamed since it was taken for an image.
        return contents.Binary(blob, "binary") if isinstance(content, str) else content

    async def _write(
        self, tx: Transaction, id: UUID, version: ArchivedVersion, content: Content | Maps
    ) -> None:
        author = Author(self._names.uploader, version.cause)
        if isinstance(content, dict):
            await writing.write_table(tx, id, content, author)
        else:
            await writing.write(tx, id, content, author)
        await tx.sql.execute(
            """UPDATE file_versions SET number = $3, at = to_timestamp($4), authors = $5, diverged = $6, undoes = $7
            WHERE file = $1 AND number = $2""",
            *(id, await versions.newest(tx.sql, id), version.number, claims.moment(version.at)),
            *([self._names.name(name) for name in version.authors[:100]], version.diverged),
            [undone for undone in version.undoes or () if 0 < undone < version.number] or None,
        )
        if isinstance(content, contents.Binary):
            entries = await indexes.files(tx, self._project)
            entries[id] = replace(
                entries[id], blob=BlobEntry(content.blob.size, version.number, content.reason)
            )
