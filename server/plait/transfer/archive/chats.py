"""Brings an archive's chats in as finished history: nothing in them can run, or reach outside the project."""

import asyncio
from uuid import UUID, uuid5

import msgspec
from msgspec.structs import replace

from plait.chats import turns
from plait.chats.chat import AGENT, Chat
from plait.chats.shape import (
    IMPORTED,
    FilePart,
    Head,
    Message,
    Part,
    Ref,
    Source,
    SummaryPart,
    TaskNote,
    TextPart,
    ToolPart,
)
from plait.node import Node
from plait.projects import members
from plait.projects.shape import ChatEntry
from plait.transfer import provenance, references
from plait.transfer.archive import claims, layout
from plait.transfer.archive.claims import Ids, Names
from plait.transfer.archive.files import Files
from plait.transfer.archive.layout import ArchivedChat
from plait.transfer.splitting import Broken
from plait.transfer.zips import Zip
from plait_sync.client_ids import fresh_client_id
from plait_sync.frames import Person
from plait_sync.transaction import Transaction

_MAX_MESSAGE_BYTES = 32 * 2**20
_decode = msgspec.json.Decoder(ArchivedChat).decode


class Chats:
    def __init__(self, node: Node, archive: Zip, project: UUID, ids: Ids, names: Names, files: Files) -> None:
        self._node, self._archive, self._project = node, archive, project
        self._ids, self._names, self._files = ids, names, files
        self.listed: set[UUID] = set()
        """Every chat of the archive that is to be here, by its id here."""
        self._roots: dict[UUID, UUID] = {}
        """For each chat that is here, the top of its family."""

    def _key(self, id: UUID) -> str:
        return f"archive {self._project} {id}"

    async def settle(self, claimed: list[UUID], *, restore: bool) -> None:
        """Leaves out those that an archive brought before, and that were deleted since."""
        keys = {self._key(id): id for id in map(self._ids.of, claimed)}
        known = {} if restore else await provenance.find(self._node.engine.pool, self._names.uploader, keys)
        self.listed = {id for key, id in keys.items() if known.get(key, id)}

    async def add(self, claimed: UUID) -> tuple[bool, int]:
        """Whether the chat is new, and how many messages were added."""
        id = self._ids.of(claimed)
        data = await self._archive.read(layout.chat_member(claimed), layout.MAX_JSON_BYTES)
        archived = await asyncio.to_thread(_decode, data)
        await self._ids.settle("messages", id, (message.id for message, _ in archived.messages))
        for old, text in archived.results.items():
            self._ids.replace(old, uuid5(id, text))
        archived = await asyncio.to_thread(self._believed, data)
        async with self._node.engine.transaction() as tx:
            tx.cache_only(f"project:{self._project}")
            await members.lock(tx.sql, self._project)
            is_new = not await tx.sql.fetchval("SELECT 1 FROM chats WHERE id = $1", id)
            chat = await (self._create(tx, id, archived) if is_new else Chat.load(tx, id))
            if chat.head.project != self._project:
                raise Broken("Another chat has its id.")
            await provenance.note(tx.sql, self._names.uploader, self._key(id), id)
            added = await self._fill(chat, archived)
            chat.new_entry = self._entry(chat, archived.entry) if is_new else None
            await chat.save()
        self._roots[id] = chat.head.parent.root if chat.head.parent else id
        return is_new, added

    def _believed(self, data: bytes) -> ArchivedChat:
        archived, seen = _decode(self._ids.within(data)), set[UUID]()
        for message, parts in archived.messages:
            if message.id in seen or (message.parent and message.parent.id not in seen):
                raise Broken("Its messages are out of order.")
            if len(msgspec.json.encode((message, parts))) > _MAX_MESSAGE_BYTES:
                raise Broken(f"One of its messages is over {_MAX_MESSAGE_BYTES // 2**20} MB.")
            seen.add(message.id)
            self._finish(message)
            parts[:] = [self._part(part, message, seen) for part in parts]
        references.confine(archived.messages, self._files.here, self._files.images)
        return archived

    def _finish(self, message: Message) -> None:
        if message.role == "assistant":
            message.author = Person(AGENT.id, message.author.name)
        message.author, message.at = self._names.person(message.author), claims.moment(message.at)
        if message.status in ("queued", "streaming", "waiting"):
            message.status = "done" if message.role == "user" else "stopped"
        for mention in message.mentions:
            mention.person = mention.person if mention.person == AGENT.id else IMPORTED
        if message.task and message.task.chat not in self.listed:
            message.task = None
        if message.task:
            _keep_to_the_web(message.task.sources)

    def _part(self, part: Part, message: Message, seen: set[UUID]) -> Part:
        # Continuing an answer streams into its last text, which needs a writer.
        if not 0 <= part.writer < 2**32 or (not part.writer and (message.cause or message.status != "done")):
            part.writer = fresh_client_id() if isinstance(part, TextPart) else 0
        if isinstance(part, SummaryPart) and part.message not in seen:
            return TextPart(step=part.step)
        if isinstance(part, FilePart) and (part.file, part.version) not in self._files.versions:
            return replace(part, file=UUID(int=0))
        if isinstance(part, ToolPart):
            if part.status in turns.OPEN:
                part.status, part.approval, part.by = "cancelled", None, None
                part.result = "Cancelled because the chat was exported before this finished."
            part.by = part.by and self._names.person(part.by)
            if part.approval and part.approval.owner:
                part.approval.owner = self._names.person(part.approval.owner)
            part.child = part.child if part.child in self.listed else None
            _keep_to_the_web(part.sources)
        return part

    async def _create(self, tx: Transaction, id: UUID, archived: ArchivedChat) -> Chat:
        old, folders = archived.head, self._files.folders
        if parent := old.parent:
            if parent.chat not in self._roots:
                raise Broken("The chat that began it was not imported.")
            parent.root = self._roots[parent.chat]
            parent.task = parent.task if parent.task and parent.task.chat in self.listed else None
            await _locate(tx, parent.root, parent.task)
        await tx.sql.execute(
            "INSERT INTO chats (id, project, parent) VALUES ($1, $2, $3)",
            id,
            self._project,
            parent and parent.chat,
        )
        head = Head(
            self._project,
            self._names.uploader,
            titled=old.titled or bool(archived.messages),
            parent=parent,
            crew=old.crew,
        )
        head.model, head.effort, head.plan = old.model, old.effort, old.plan
        head.goal = old.goal and replace(old.goal, person=self._names.uploader)
        if head.goal and head.goal.status == "active":
            head.goal.status, head.goal.why = "paused", "stopped"
        head.folder = old.folder if old.folder in folders else None
        head.folders = [folder for folder in old.folders if folder.id in folders]
        return Chat(tx, id, await tx.open(f"chat:{id}", create=True), head)

    async def _fill(self, chat: Chat, archived: ArchivedChat) -> int:
        sql, head = chat.tx.sql, chat.head
        present = {id for (id,) in await sql.fetch("SELECT id FROM messages WHERE chat = $1", chat.id)}
        missing = [whole for whole in archived.messages if whole[0].id not in present]
        if not missing:
            return 0
        refs = await chat.graft(missing)
        for message, _ in missing:
            if message.task:
                post = await chat.post(refs[message.id])
                await _locate(chat.tx, chat.id, post.message.task)
                post.save()
        await sql.executemany(
            "INSERT INTO tool_results VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
            [(uuid5(chat.id, text), chat.id, text.encode()) for text in archived.results.values()],
        )
        has_gone_on = head.turn or (head.leaf and all(it.id != head.leaf.id for it, _ in archived.messages))
        if not has_gone_on:
            leaf = archived.head.leaf
            head.leaf, head.context = (leaf and refs.get(leaf.id)) or refs[missing[-1][0].id], None
        return len(missing)

    def _entry(self, chat: Chat, old: ChatEntry) -> ChatEntry:
        parent = chat.head.parent
        return replace(
            old,
            creator=self._names.uploader.id,
            updated=claims.moment(old.updated),
            title=old.title[:200],
            state="idle",
            answered=0,
            written=None,
            card=0,
            parent=parent and parent.chat,
        )


def _keep_to_the_web(sources: list[Source]) -> None:
    for source in sources:
        source.url = source.url if source.url.startswith(("http://", "https://")) else ""


async def _locate(tx: Transaction, chat: UUID, note: TaskNote | None) -> None:
    """Messages are on other pages here."""
    if note and note.request:
        page = await tx.sql.fetchval(
            "SELECT page FROM messages WHERE id = $1 AND chat = $2", note.request.id, chat
        )
        note.request = None if page is None else Ref(note.request.id, page)
