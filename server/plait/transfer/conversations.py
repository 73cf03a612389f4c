"""Stores other products' conversations as chats in a person's private project.

A message's id is a digest of its place and its words. So a repeat adds nothing, a longer conversation adds its new
messages, and a message that has changed since becomes a branch beside the old one.
"""

from collections import Counter
from collections.abc import AsyncIterator, Callable
from pathlib import PurePosixPath
from typing import NamedTuple
from uuid import UUID, uuid4, uuid5

import msgspec
from msgspec.structs import replace

from plait.agent.tools import results
from plait.blobs import uploads
from plait.chats.chat import AGENT, Chat
from plait.chats.message_commands import first_line
from plait.chats.shape import Change, FilePart, Head, Message, Part, Ref, TextPart, ToolPart
from plait.files import chat_folders, contents, paths
from plait.files.contents import Content
from plait.node import Node
from plait.projects import indexes, members
from plait.projects.shape import ChatEntry
from plait.secrets import store
from plait.transfer import provenance
from plait.transfer.formats.conversation import Attachment, Conversation, Utterance
from plait.transfer.shape import ImportReport
from plait.transfer.sources import Assets
from plait_sync.database import Pool, Sql
from plait_sync.frames import Person
from plait_sync.problems import Refusal
from plait_sync.transaction import Transaction

Stored = dict[int, tuple[str, Content]]
"""The names and contents of attachments, by the identity of each."""


class _Plan(NamedTuple):
    conversation: Conversation
    chat: UUID
    is_new: bool
    ids: dict[str, UUID]
    missing: list[Utterance]


def _ids(chat: UUID, conversation: Conversation) -> dict[str, UUID]:
    ids: dict[str, UUID] = {}
    for it in conversation.utterances:
        words = [part.text for part in it.parts if isinstance(part, TextPart)]
        ids[it.id] = uuid5(
            ids[it.parent.id] if it.parent else chat, msgspec.json.encode([it.id, words]).decode()
        )
    return ids


class Importer:
    def __init__(
        self, node: Node, person: Person, report: ImportReport, assets: Assets, *, restore: bool
    ) -> None:
        self._restore = restore
        self._node, self._person, self._report, self._assets = node, person, report, assets

    async def add(self, conversations: list[Conversation]) -> None:
        if len({conversation.key for conversation in conversations}) == len(conversations):
            try:
                await self._add_together(conversations)
                return
            except Refusal as refusal:
                if len(conversations) == 1 or refusal.code == "unavailable":
                    self._report.skip(conversations[0].title, refusal)
                    return
        for conversation in conversations:
            await self.add([conversation])

    async def _add_together(self, conversations: list[Conversation]) -> None:
        """In one transaction, so after a crash each is here whole or not at all."""
        stored, project = await self._store_attachments(conversations), self._report.project
        async with self._node.engine.transaction() as tx:
            tx.cache_only(f"project:{project}")
            # A second import of the same file waits here, and then finds these.
            await members.lock(tx.sql, project)
            plans = await self._plan(tx.sql, conversations)
            old = sorted(plan.chat for plan in plans if plan.missing and not plan.is_new)
            chats = {id: await Chat.load(tx, id) for id in old}
            if any(chat.head.project != project for chat in chats.values()):  # moved just now
                plans = await self._plan(tx.sql, conversations)
            mask = await store.mask(tx.sql, self._node, self._person.id, project)
            changed = [plan for plan in plans if plan.missing]
            for plan in changed:
                if plan.is_new:
                    chats[plan.chat] = await self._create(tx, plan, mask)
                await self._fill(chats[plan.chat], plan, stored, mask)
            for plan in changed:
                await chats[plan.chat].save()
        added = sum(plan.is_new for plan in changed)
        self._report.chats += added
        self._report.updated += len(changed) - added
        self._report.unchanged += len(plans) - len(changed)
        self._report.deleted += len(conversations) - len(plans)

    async def _plan(self, sql: Pool | Sql, conversations: list[Conversation]) -> list[_Plan]:
        """None is made for a conversation whose chat was deleted."""
        known, plans = await provenance.find(sql, self._person, [it.key for it in conversations]), []
        rows = await sql.fetch(
            """SELECT id, project, ARRAY(SELECT id FROM messages WHERE chat = c.id) AS messages
            FROM chats c WHERE id = ANY($1)""",
            list(known.values()),
        )
        chats = {row["id"]: row for row in rows}
        for conversation in conversations:
            row = chats.get(known.get(conversation.key))
            if conversation.key in known and not (row or self._restore):
                continue
            if row:
                ids, present = _ids(row["id"], conversation), set(row["messages"])
                missing = [it for it in conversation.utterances if ids[it.id] not in present]
                # A chat that has been shared since must not gain what nobody chose to share.
                if not missing or row["project"] == self._report.project:
                    plans.append(_Plan(conversation, row["id"], False, ids, missing))
                    continue
            chat = uuid4()
            plans.append(_Plan(conversation, chat, True, _ids(chat, conversation), conversation.utterances))
        return plans

    async def _store_attachments(self, conversations: list[Conversation]) -> Stored:
        """Before any lock is taken: the blob store may be across a network."""
        node, stored = self._node, Stored()
        having = [c for c in conversations if any(utterance.attachments for utterance in c.utterances)]
        for plan in await self._plan(node.engine.pool, having) if having else ():
            taken = Counter[str]()
            for attachment in (each for utterance in plan.missing for each in utterance.attachments):
                name, size = PurePosixPath(paths.as_name(attachment.name)), len(attachment.data or b"")
                if found := self._assets.get(attachment.asset):
                    size = found[1].file_size
                    name = PurePosixPath(name.stem + (name.suffix or PurePosixPath(found[1].filename).suffix))
                # The tree would number them too, but by trying each number in turn.
                taken[name.name] += 1
                free = name.name if taken[name.name] == 1 else f"{name.stem} {taken[name.name]}{name.suffix}"
                try:
                    uploads.check_size(node, size)
                    if size:
                        blob = await node.blobs.put(node.engine.pool, self._bytes_of(attachment))
                        stored[id(attachment)] = free, await contents.classify(node.blobs, blob, free)
                except Refusal as refusal:
                    self._report.skip(f"{plan.conversation.title}: {free}", refusal)
        return stored

    async def _bytes_of(self, attachment: Attachment) -> AsyncIterator[bytes]:
        if attachment.data is not None:
            yield attachment.data
        else:
            archive, entry = self._assets[attachment.asset]
            async for piece in archive.stream(entry):
                yield piece

    async def _create(self, tx: Transaction, plan: _Plan, mask: Callable[[str], str]) -> Chat:
        project, conversation = self._report.project, plan.conversation
        await tx.sql.execute("INSERT INTO chats (id, project) VALUES ($1, $2)", plan.chat, project)
        await provenance.note(tx.sql, self._person, conversation.key, plan.chat)
        head = Head(project, self._person, titled=True)
        chat = Chat(tx, plan.chat, await tx.open(f"chat:{plan.chat}", create=True), head)
        opening = next((part.text for it in conversation.utterances for part in it.parts if part.text), "")
        title = chat.listing["title"] = mask(conversation.title) or first_line(mask(opening)) or "Untitled"
        chat.new_entry = ChatEntry(self._person.id, conversation.updated, title, "person")
        chat.new_entry.archived = conversation.archived
        return chat

    async def _fill(self, chat: Chat, plan: _Plan, stored: Stored, mask: Callable[[str], str]) -> None:
        added = []
        for it in plan.missing:
            id, is_answer = plan.ids[it.id], it.role == "assistant"
            parent = Ref(plan.ids[it.parent.id], 0) if it.parent else None
            message = Message(id, 0, parent, it.role, AGENT if is_answer else self._person, "done", it.at)
            parts = [await _kept(chat, part, f"{id.hex[:16]}{n}", mask) for n, part in enumerate(it.parts)]
            files, notes = await self._attach(chat, it, stored)
            if is_answer:
                message.model, message.steps = it.model, it.steps + bool(notes)
                message.changes = [Change("created", file.path, file.file, [file.version]) for file in files]
                parts += [TextPart(text="\n".join(notes), step=it.steps)] if notes else []
            else:
                parts = [*files, TextPart(text="\n\n".join(filter(None, ["\n".join(notes), parts[0].text])))]
            added.append((message, parts))
        refs = await chat.graft(added)
        if plan.conversation.leaf and (plan.is_new or await _is_behind(chat, plan.conversation)):
            chat.head.leaf, chat.head.context = refs[plan.ids[plan.conversation.leaf.id]], None
            chat.listing["updated"] = plan.conversation.updated

    async def _attach(self, chat: Chat, it: Utterance, stored: Stored) -> tuple[list[FilePart], list[str]]:
        files, notes = [], []
        for attachment in it.attachments:
            if found := stored.get(id(attachment)):
                named = chat_folders.Attachment(UUID(int=0), uuid4(), found[0])
                files.append(await chat_folders.attach(chat, self._person, named, found[1]))
            else:
                notes.append(f"[Attached, but not imported: {attachment.name[:200]}]")
        return files, notes


async def _is_behind(chat: Chat, conversation: Conversation) -> bool:
    """A chat turns to an export's new messages, unless it has been written in here or the export is the older."""
    entry = (await indexes.chats(chat.tx, chat.head.project))[chat.id]
    return chat.head.turn is None and entry.written is None and conversation.updated >= entry.updated


async def _kept(chat: Chat, part: Part, call: str, mask: Callable[[str], str]) -> Part:
    if isinstance(part, ToolPart):
        result = await results.fit(chat, mask(part.result))
        return replace(part, call=f"call_{call}", arguments=mask(part.arguments), result=result)
    return replace(part, text=mask(part.text))
