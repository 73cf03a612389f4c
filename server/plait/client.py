"""For programs that work in Plait as a person does: a connection, and a chat read live. See docs/terminal.md."""

from collections.abc import AsyncIterator
from typing import NamedTuple
from uuid import UUID, uuid4

from plait.chats.pages import Page, Post
from plait.chats.shape import Head, Message, Part, TextPart
from plait_sync.client import EXIT_SECONDS, Client
from plait_sync.client_replica import Replica
from plait_sync.records import Records

BUSY = ("queued", "streaming", "waiting")


def connect(url: str, token: str, *, exit_seconds: float | None = EXIT_SECONDS) -> Client:
    """`url` is the address that a browser opens. Use the result with `async with`."""
    return Client(f"{url.rstrip('/').replace('http', 'ws', 1)}/sync", token, exit_seconds=exit_seconds)


class Said(NamedTuple):
    """A message as it stands, with all that has been streamed into its parts."""

    message: Message
    parts: list[Part]

    @property
    def text(self) -> str:
        return "\n\n".join(part.text for part in self.parts if isinstance(part, TextPart) and part.text)

    @property
    def is_answer(self) -> bool:
        """A background task's report is not one."""
        return self.message.role == "assistant" and not self.message.aside

    @property
    def is_finished(self) -> bool:
        return self.message.status not in BUSY


class Conversation:
    def __init__(self, client: Client, chat: UUID | str) -> None:
        self.client, self.id = client, str(chat)
        self._changes = 0
        self._read_at = 0
        client.listeners.append(self._count)

    def _count(self, _: str | None) -> None:
        self._changes += 1

    async def send(self, text: str, *, aside: bool = False) -> UUID:
        """Returns the message's id once it is saved. An aside is for people, and does not wake the agent."""
        id = uuid4()
        await self.client.send(
            {"id": id, "type": "message.send", "chat_id": self.id, "text": text, "aside": aside}
        )
        return id

    async def changed(self) -> None:
        """Waits until there may be more than the last `read` gave."""
        await self.client.until(lambda: self._changes != self._read_at)

    async def read(self, since: int = 0, limit: int | None = None) -> tuple[Head, list[Said]]:
        """The head, and the newest messages of the active branch, from the number `since` on."""
        while True:
            replica = await self.client.open(f"chat:{self.id}")
            self._read_at = self._changes
            head = Records[Head](replica.doc, "head", Head)["head"]
            said = await self._branch(head, since, limit)
            if said is not None:
                return head, said
            await self.changed()

    async def _branch(self, head: Head, since: int, limit: int | None) -> list[Said] | None:
        """None if the head has arrived and a page has not yet, or the other way round."""
        said: list[Said] = []
        ref = head.leaf
        while ref and len(said) != limit:
            replica: Replica = await self.client.open(f"page:{self.id}:{ref.page}")
            page = Page(replica.id, ref.page, replica.doc)
            message = page.messages.get(ref.id)
            if message is None:
                return None
            if message.number < since:
                break
            post = Post(page, message)
            parts = post.parts()
            for index, part in enumerate(parts):
                part.text = post.text_of(index, part)
            said.append(Said(message, parts))
            ref = message.parent
        return said[::-1]

    async def finished(self, *, history: bool = False) -> AsyncIterator[Said]:
        """Each message once, in order, when it is complete: from now on, or from the chat's start."""
        since = 0
        if not history:
            head, newest = await self.read(limit=100)
            since = min((s.message.number for s in newest if not s.is_finished), default=head.numbered + 1)
        while True:
            for said in (await self.read(since))[1]:
                if not said.is_finished:
                    break
                since = said.message.number + 1
                yield said
            await self.changed()
