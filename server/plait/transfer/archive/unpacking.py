"""Imports an archive: a shared project's as a new project of the uploader's, a private one's into their private project.

It never writes to the project that the archive names, and it grants nothing: no members, no tools always allowed.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from uuid import UUID, uuid4

import msgspec
from msgspec import Struct

from plait import rights
from plait.accounts.tokens import Session
from plait.crew import agents, keeping
from plait.crew.shape import Agent
from plait.node import Node
from plait.projects import members
from plait.schedules import archiving as schedules
from plait.transfer.archive import layout
from plait.transfer.archive.chats import Chats
from plait.transfer.archive.claims import Ids, Names
from plait.transfer.archive.files import Files
from plait.transfer.archive.layout import Manifest
from plait.transfer.shape import ImportReport
from plait.transfer.splitting import Broken
from plait.transfer.zips import Zip
from plait_sync.problems import Refusal


class _Format(Struct):
    format: int


async def unpack(
    node: Node,
    session: Session,
    archive: Zip,
    digest: bytes,
    report: ImportReport,
    turn: asyncio.Lock,
    *,
    restore: bool,
) -> None:
    async with turn:
        manifest = await _manifest(archive)
    pool, person = node.engine.pool, session.person
    project = report.project = (
        session.project if manifest.private else await _project(node, session, manifest, digest)
    )
    ids, names = (
        Ids(pool),
        Names(person, [name for (name,) in await pool.fetch("SELECT folded_name FROM people")]),
    )
    files = Files(node, archive, project, ids, names)
    chats = Chats(node, archive, project, ids, names, files)
    await files.settle(manifest.files)
    await ids.settle("chats", project, [*manifest.chats, *(agent.chat for agent in manifest.agents)])
    await ids.settle("agents", project, (agent.id for agent in manifest.agents))
    await ids.settle("schedules", project, (schedule.id for schedule in manifest.schedules))
    await chats.settle(manifest.chats, restore=restore)
    report.deleted = len(manifest.chats) - len(chats.listed)
    share = 1 / (len([*manifest.files, *manifest.chats, *manifest.agents, *manifest.schedules]) or 1)

    @asynccontextmanager
    async def step(name: str) -> AsyncIterator[None]:
        """One thing that is broken is reported, and the rest go on."""
        await rights.require(pool, person, "project", project, "editor")
        try:
            async with turn:
                yield
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            report.skip(name, Broken(f"It is damaged: {error}."))
        except Refusal as refusal:
            report.skip(name, refusal)
        report.progress += share

    listed = {file.id for file in manifest.files}
    # A folder comes before what it holds.
    for file in sorted(manifest.files, key=lambda file: file.entry.path.count("/")):
        async with step(file.entry.path):
            report.files += await files.add(file, listed)
    for claimed in (id for id in manifest.chats if ids.of(id) in chats.listed):
        async with step(layout.chat_member(claimed)):
            is_new, added = await chats.add(claimed)
            report.chats += is_new
            report.updated += not is_new and added > 0
            report.unchanged += not (is_new or added)
    for agent in manifest.agents:
        async with step(agent.settings.name):
            await _add_agent(
                node, project, msgspec.json.decode(ids.within(msgspec.json.encode(agent)), type=Agent), files
            )
    for it in manifest.schedules:
        it.id, it.chat, it.agent = ids.of(it.id), ids.of(it.chat), it.agent and ids.of(it.agent)
        async with step(it.title), node.engine.transaction() as tx:
            await schedules.add(tx, project, person, it)


async def _manifest(archive: Zip) -> Manifest:
    data = await archive.read(layout.MANIFEST, layout.MAX_JSON_BYTES)
    try:
        if msgspec.json.decode(data, type=_Format).format > layout.FORMAT:
            raise Broken("The archive was made by a newer version of Plait. Update this server first.")
        return msgspec.json.decode(data, type=Manifest)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise Broken(f"Its {layout.MANIFEST} is damaged: {error}.") from None


async def _project(node: Node, session: Session, manifest: Manifest, digest: bytes) -> UUID:
    """The one that these very bytes made before, while it is still the uploader's to run, or a new one."""
    person = session.person
    async with node.engine.transaction() as tx:
        await members.lock(tx.sql, session.project)
        project: UUID | None = await tx.sql.fetchval(
            """SELECT project FROM imported_projects JOIN members USING (person, project)
            WHERE person = $1 AND key = $2 AND role IN ('admin', 'owner')""",
            *(person.id, digest),
        )
        if project is None:
            is_taken = await tx.sql.fetchval("SELECT 1 FROM projects WHERE id = $1", manifest.project)
            project = uuid4() if is_taken or not manifest.project.int else manifest.project
            await members.create_project(
                tx, project, manifest.name.strip()[:200] or "Imported", person, private=False
            )
            await tx.sql.execute(
                "INSERT INTO imported_projects VALUES ($1, $2, $3) ON CONFLICT (person, key) DO UPDATE SET project = $3",
                *(person.id, digest, project),
            )
    return project


async def _add_agent(node: Node, project: UUID, agent: Agent, files: Files) -> None:
    agent.project = project
    agent.settings.folders = [folder for folder in agent.settings.folders if folder in files.folders]
    if agent.file not in files.here:
        raise Broken("The file with its instructions was not imported.")
    async with node.engine.transaction() as tx:
        if await agents.get(tx.sql, project, agent.id) is None:
            await keeping.check(tx, project, agent.id, agent.settings)
            await keeping.put(tx, agent)
