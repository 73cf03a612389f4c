"""A chat, open in a transaction: its head, and the tree of its messages."""

import time
from collections import Counter
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any, Self
from uuid import UUID

import msgspec
from pycrdt import Doc

from plait import jobs, rights
from plait.chats.pages import MAX_BYTES, MAX_MESSAGES, Page, Post
from plait.chats.shape import FilePart, Fork, Head, Message, Part, Ref, SelectionPart
from plait.inbox import entries as inbox
from plait.projects import indexes
from plait.projects.shape import ChatEntry, Role, Written
from plait_sync.frames import Person
from plait_sync.problems import Refusal
from plait_sync.records import Records
from plait_sync.transaction import Transaction

AGENT = Person("agent", "Plait")


class Chat:
    """The head's lock covers the pages too. `save` writes the head, the chat's entry in the index, then inboxes."""

    def __init__(self, tx: Transaction, id: UUID, doc: Doc[Any], head: Head | None = None) -> None:
        self.tx, self.id, self.doc_id = tx, id, f"chat:{id}"
        self._heads: Records[Head] = Records(doc, "head", Head)
        self._forks: Records[Fork] = Records(doc, "forks", Fork)
        self._pages: dict[int, Page] = {}
        self._posts: dict[UUID, Post] = {}
        self.head = head or self._heads["head"]
        self._state_at_open = self._state
        self.listing: dict[str, object] = {}
        """Fields of the index entry to change."""
        self.notices: list[inbox.Notice] = []
        self._written: Message | None = None
        self.shared_projects: dict[UUID, bool] = {}
        """What has been read so far for `is_shared`."""
        self.new_entry: ChatEntry | None = None
        """The index entry of a chat that has just been made."""
        self.children: dict[UUID, Chat] = {}
        """The subagents and tasks that are open. They are saved with this chat, once all are locked."""

    @classmethod
    async def load(cls, tx: Transaction, id: UUID) -> Self:
        return cls(tx, id, await tx.open(f"chat:{id}"))

    async def child(self, id: UUID) -> "Chat":
        if id not in self.children:
            self.children[id] = await Chat.load(self.tx, id)
        return self.children[id]

    @property
    def _state(self) -> str:
        turn = self.head.turn
        return "idle" if turn is None else "waiting" if turn.phase == "waiting" else "working"

    async def save(self) -> None:
        self._heads["head"] = self.head
        for child in self.children.values():
            await child.save()
        if self.head.parent and self._state != self._state_at_open:
            await self.tx.sql.execute("UPDATE chats SET news = true WHERE id = $1", self.id)
            await jobs.enqueue(self.tx.sql, "news", self.id)
        if self.listing or self.new_entry or self._state != self._state_at_open:
            entries = await indexes.chats(self.tx, self.head.project)
            entry = self.new_entry or entries[self.id]
            for field, value in {**self.listing, "state": self._state}.items():
                setattr(entry, field, value)
            if new := self._written:
                old = entry.written or Written(new.author.id, 0, 0)
                others = old.others if old.author == new.author.id else old.number
                entry.written = Written(new.author.id, new.number, others)
            entries[self.id] = entry
        if self.notices:
            await inbox.deliver(self.tx, self.head.project, self.notices)

    async def is_shared(self) -> bool:
        if (project := self.head.project) not in self.shared_projects:
            query = "SELECT private FROM projects WHERE id = $1"
            self.shared_projects[project] = not await self.tx.sql.fetchval(query, project)
        return self.shared_projects[project]

    def next_number(self) -> int:
        self.head.numbered += 1
        return self.head.numbered

    def page_id(self, number: int) -> str:
        return f"page:{self.id}:{number}"

    async def _page(self, number: int, *, create: bool = False) -> Page:
        if number not in self._pages:
            id = self.page_id(number)
            self._pages[number] = Page(id, number, await self.tx.open(id, create=create))
        return self._pages[number]

    async def post(self, ref: Ref) -> Post:
        if ref.id not in self._posts:
            page = await self._page(ref.page)
            self._posts[ref.id] = Post(page, page.messages[ref.id])
        return self._posts[ref.id]

    async def find(self, message: UUID) -> Post:
        page = await self.tx.sql.fetchval(
            "SELECT page FROM messages WHERE id = $1 AND chat = $2", message, self.id
        )
        if page is None:
            raise Refusal("not_found", "That message is no longer in this chat.")
        return await self.post(Ref(message, page))

    async def back_from(self, ref: Ref | None) -> AsyncIterator[Post]:
        while ref is not None:
            post = await self.post(ref)
            ref = post.message.parent
            yield post

    async def exchange(self) -> AsyncIterator[Post]:
        """The active branch without its asides, newest first."""
        async for post in self.back_from(self.head.leaf):
            if not post.message.aside:
                yield post

    async def prompts_of(self, answer: Post) -> list[Post]:
        """What has come since the answer before it, oldest first."""
        posts = []
        async for post in self.back_from(answer.message.parent):
            if post.message.role == "assistant" and not post.message.aside:
                break
            posts.append(post)
        return posts[::-1]

    async def unread(self) -> list[Post]:
        """Oldest first. Asides apart, they are always the last messages of the active branch."""
        posts = []
        async for post in self.exchange():
            if post.message.status != "queued":
                break
            posts.append(post)
        return posts[::-1]

    async def append(
        self,
        id: UUID,
        author: Person,
        parts: Sequence[Part] = (),
        *,
        aside: bool = False,
        prompt: bool = False,
    ) -> Post:
        """Adds a message after the leaf. A `prompt` stands where a person's would, whoever wrote it, and is read."""
        if id == _key(None):
            raise Refusal("invalid", "A message's id cannot be all zeros. Give each command a random id.")
        head = self.head
        if not head.pages or (await self._page(head.pages - 1)).is_full():
            await self._page(head.pages, create=True)
            head.pages += 1
        number, now = self.next_number(), time.time()
        if prompt:
            message = Message(id, number, head.leaf, "user", author, "done", now)
        elif author.id == AGENT.id:
            message = Message(id, number, head.leaf, "assistant", author, "streaming", now, aside=aside)
        else:
            message = Message(
                id, number, head.leaf, "user", author, "done" if aside else "queued", now, aside=aside
            )
            self.listing["updated"], self._written = now, message
        post = self._posts[id] = Post(await self._page(head.pages - 1), message)
        for part in parts:
            post.add(part)
            head.tainted |= isinstance(part, FilePart | SelectionPart)
        post.save()
        is_new, has_siblings = await self.tx.sql.fetchval(
            """WITH added AS (INSERT INTO messages VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING RETURNING 1)
            SELECT (EXISTS (SELECT FROM added), EXISTS (SELECT FROM messages WHERE chat = $2 AND parent = $3))""",
            *(id, self.id, _key(head.leaf), message.number, post.page.number),
        )
        if not is_new:
            raise Refusal("conflict", "This id belongs to another message. Give each command a new id.")
        if has_siblings or (head.leaf and head.leaf.page != post.page.number):
            await self._note_fork(head.leaf)
        head.leaf = post.ref
        return post

    async def graft(self, added: Sequence[tuple[Message, Sequence[Part]]]) -> dict[UUID, Ref]:
        """Adds finished messages, parents first, each below its own parent. The leaf stays.

        It numbers them and finds the pages that their references lack. Returns where every message is.
        """
        sql, head = self.tx.sql, self.head
        rows = await sql.fetch("SELECT id, page FROM messages WHERE chat = $1", self.id) if head.pages else []
        refs, new = {id: Ref(id, page) for id, page in rows}, []
        # They come from an upload.
        head.tainted |= bool(added)
        old, children, distant = set(refs), Counter[Ref | None](), set[Ref | None]()
        # They begin a page of their own, so its size is known without encoding it for each message.
        page, size = None, 0
        for message, parts in added:
            if page is None or size >= MAX_BYTES or len(page.messages) >= MAX_MESSAGES:
                page, size = await self._page(head.pages, create=True), 0
                head.pages += 1
            parent = message.parent = message.parent and refs[message.parent.id]
            message.rewrites = message.rewrites and refs.get(message.rewrites.id)
            message.number, message.parts = self.next_number(), len(parts)
            post = Post(page, message)
            for index, part in enumerate(parts):
                post.put(index, part)
            post.save()
            size += len(msgspec.json.encode((message, parts)))
            refs[message.id] = post.ref
            new.append((message.id, _key(parent), message.number, page.number))
            children[parent] += 1
            if (parent.id in old or page.number > parent.page + 1) if parent else old:
                distant.add(parent)
        if new and len(new) != await sql.fetchval(
            """WITH added AS (
                INSERT INTO messages SELECT id, $1, parent, number, page
                FROM unnest($2::uuid[], $3::uuid[], $4::int[], $5::int[]) m(id, parent, number, page)
                WHERE id <> $6 ON CONFLICT DO NOTHING RETURNING 1)
            SELECT count(*) FROM added""",
            *(self.id, *zip(*new, strict=True), _key(None)),
        ):
            raise Refusal("conflict", "A message's id belongs to another message.")
        for parent, count in children.items():
            if count > 1 or parent in distant:
                await self._note_fork(parent)
        return refs

    async def every_post(self) -> list[Post]:
        """Of all branches, oldest first."""
        rows = await self.tx.sql.fetch(
            "SELECT id, page FROM messages WHERE chat = $1 ORDER BY number", self.id
        )
        return [await self.post(Ref(*row)) for row in rows]

    async def remove(self, post: Post) -> None:
        """Takes out an unread message or an empty answer. What followed it follows its parent."""
        sql, parent = self.tx.sql, post.message.parent
        await sql.execute("DELETE FROM messages WHERE id = $1", post.message.id)
        for id, page in await sql.fetch(
            "UPDATE messages SET parent = $3 WHERE chat = $1 AND parent = $2 RETURNING id, page",
            *(self.id, post.message.id, _key(parent)),
        ):
            child = await self.post(Ref(id, page))
            child.message.parent = parent
            child.save()
        post.erase()
        self._forks.discard(post.message.id)
        await self._note_fork(parent)
        if self.head.leaf == post.ref:
            self.head.leaf = await self.newest_below(parent)

    def has_siblings(self, post: Post) -> bool:
        fork = self._forks.get(_fork_key(post.message.parent))
        return fork is not None and len(fork.children) > 1

    async def newest_below(self, ref: Ref | None) -> Ref | None:
        """The leaf of the branch through `ref` that was written to last."""
        row = await self.tx.sql.fetchrow(
            """WITH RECURSIVE below AS (
                SELECT id, page, number FROM messages WHERE chat = $1 AND parent = $2
                UNION ALL SELECT m.id, m.page, m.number FROM messages m JOIN below ON m.chat = $1 AND m.parent = below.id)
            SELECT id, page FROM below ORDER BY number DESC LIMIT 1""",
            self.id,
            _key(ref),
        )
        return ref if row is None else Ref(*row)

    async def _note_fork(self, parent: Ref | None) -> None:
        rows = await self.tx.sql.fetch(
            "SELECT id, page FROM messages WHERE chat = $1 AND parent = $2 ORDER BY number",
            self.id,
            _key(parent),
        )
        key = _fork_key(parent)
        # A reader who walks down a branch looks for a lone child no further than the next page.
        if len(rows) > 1 or (rows and parent and rows[0]["page"] > parent.page + 1):
            self._forks[key] = Fork([Ref(*row) for row in rows])
        else:
            self._forks.discard(key)


def _fork_key(parent: Ref | None) -> UUID | str:
    return parent.id if parent else "root"


def _key(parent: Ref | None) -> UUID:
    return parent.id if parent else UUID(int=0)


@asynccontextmanager
async def editing(tx: Transaction, person: Person, id: UUID, need: Role = "editor") -> AsyncIterator[Chat]:
    project, _ = await rights.require(tx.sql, person, "chat", id, need)
    chat = await Chat.load(tx, id)
    if chat.head.project != project:  # it moved while this waited for its lock
        await rights.require(tx.sql, person, "chat", id, need)
    yield chat
    await chat.save()
