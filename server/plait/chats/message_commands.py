"""Commands that write to a chat, steer its turn or choose its branch."""

from contextlib import suppress
from typing import Annotated
from uuid import UUID

from msgspec import Meta, Struct

from plait.chats import drafts, mentions, notices, turns
from plait.chats.chat import Chat, editing
from plait.chats.commands import ChatCommand
from plait.chats.pages import Post
from plait.chats.shape import Part, SelectionPart, Span, TextPart, Turn
from plait.commands import handles
from plait.files import chat_folders
from plait.node import Node
from plait.secrets import store
from plait.skills import invoking
from plait_sync.frames import Person
from plait_sync.problems import Refusal
from plait_sync.transaction import Transaction

MAX_TEXT_BYTES = 256 * 2**10
MAX_UNREAD = 200
MAX_ATTACHMENTS = 10
_TITLE_CHARACTERS = 80


def _checked(text: str, what: str = "message") -> str:
    if not text.strip():
        raise Refusal("invalid", f"The {what} is empty.")
    if (size := len(text.encode())) > MAX_TEXT_BYTES:
        raise Refusal("too_large", f"The {what} has {size / 1024:,.1f} KB of text, and the limit is 256 KB.")
    return text


class Selection(Struct, forbid_unknown_fields=True):
    file_id: UUID
    text: str
    spans: Annotated[list[Span], Meta(min_length=1, max_length=50_000)]


class SendMessage(ChatCommand, tag="message.send"):
    """The command's id is the message's id. With a selection, the agent rewrites that passage as told."""

    text: str
    draft: drafts.SentDraft | None = None
    selection: Selection | None = None
    attachments: Annotated[list[chat_folders.Attachment], Meta(max_length=MAX_ATTACHMENTS)] = []
    aside: bool = False
    """For people only: the agent is neither woken nor interrupted."""


@handles
async def send_message(command: SendMessage, tx: Transaction, person: Person, node: Node) -> None:
    text = _checked(command.text) if command.text.strip() or not command.attachments else ""
    if command.selection and command.attachments:
        raise Refusal("invalid", "A request to rewrite a selection cannot have attachments.")
    if command.selection and command.aside:
        raise Refusal("invalid", "A request to rewrite a selection cannot be for people only.")
    uploaded = await chat_folders.read_uploads(tx.sql, node.blobs, person, command.attachments)
    async with editing(tx, person, command.chat_id) as chat:
        if command.draft and not await drafts.is_unsent(
            chat, person, command.draft, text + "".join(str(a.file_id) for a in command.attachments)
        ):
            return
        if command.aside and not await chat.is_shared():
            raise Refusal("invalid", "Nobody else is in a private project. Send this to the agent instead.")
        if not command.aside and len(await chat.unread()) >= MAX_UNREAD:
            raise Refusal("too_fast", f"{MAX_UNREAD} messages are waiting for the agent already.", retry=True)
        mask = await store.mask(tx.sql, node, person.id, chat.head.project)
        text = mask(text)
        if command.selection and mask(command.selection.text) != command.selection.text:
            raise Refusal(
                "invalid", "The selection holds a secret from the vault. Select a passage without it."
            )
        if chat.head.leaf is None and not chat.head.titled:
            chat.listing["title"] = first_line(text or command.attachments[0].name)
        parts: list[Part] = [await _quote(chat, command.selection)] if command.selection else []
        for attachment, content in zip(command.attachments, uploaded, strict=True):
            parts.append(await chat_folders.attach(chat, person, attachment, content))
        is_read_at_once = not command.aside and await turns.make_way(chat, command.id, person)
        post = await chat.append(command.id, person, [*parts, TextPart(text=text)], aside=command.aside)
        await _interpret(node, chat, post, text)
        if is_read_at_once:
            await turns.dispatch(chat)
        chat.listing["archived"] = False


async def _interpret(node: Node, chat: Chat, post: Post, text: str) -> None:
    """Finds the skill or command that a text calls, and whom it mentions."""
    if not (post.message.aside or post.part(0, SelectionPart)):
        post.message.expansion = await invoking.expand(node, chat, post.message.author, text)
    notices.mention(chat, post, text, await mentions.find(chat, text))


def first_line(text: str) -> str:
    return notices.shortened(text.strip().partition("\n")[0], _TITLE_CHARACTERS)


async def _quote(chat: Chat, selection: Selection) -> SelectionPart:
    path = await chat.tx.sql.fetchval(
        "SELECT path FROM files WHERE id = $1 AND project = $2 AND kind = 'text'",
        selection.file_id,
        chat.head.project,
    )
    if path is None:
        raise Refusal("not_found", "The selected file is not in this chat's project, or is not a text.")
    text = _checked(selection.text, "selection")
    return SelectionPart(text=text, file=selection.file_id, path=path, spans=selection.spans)


async def _own_message(chat: Chat, person: Person, id: UUID) -> Post:
    post = await chat.find(id)
    if post.message.author.id != person.id:
        raise Refusal("forbidden", "Only its author can change a message.")
    return post


def _check_unread(post: Post) -> None:
    if post.message.status != "queued":
        raise Refusal("conflict", "The agent has already read this message.")


def _moved_on() -> Refusal:
    return Refusal("conflict", "The chat has moved on since. Look at what is new, then try again.")


def _check_at_rest(chat: Chat, leaf: UUID | None = None) -> None:
    if leaf is not None and (chat.head.leaf is None or chat.head.leaf.id != leaf):
        raise _moved_on()
    if chat.head.turn is not None:
        raise Refusal("conflict", "The agent is working in this chat. Stop it or wait, then try again.")


class EditMessage(ChatCommand, tag="message.edit"):
    """Without `leaf`, changes an unread message. With the leaf that its author saw, starts a new branch."""

    message_id: UUID
    text: str
    leaf: UUID | None = None


@handles
async def edit_message(command: EditMessage, tx: Transaction, person: Person, node: Node) -> None:
    text = TextPart(text=_checked(command.text))
    async with editing(tx, person, command.chat_id) as chat:
        post = await _own_message(chat, person, command.message_id)
        text.text = (await store.mask(tx.sql, node, person.id, chat.head.project))(text.text)
        if command.leaf is None:
            _check_unread(post)
            post.put(post.message.parts - 1, text)
            await _interpret(node, chat, post, text.text)
            return
        _check_at_rest(chat, command.leaf)
        chat.head.leaf, chat.head.context = post.message.parent, None
        edited = await chat.append(command.id, person, [*post.parts()[:-1], text], aside=post.message.aside)
        await _interpret(node, chat, edited, text.text)
        if not edited.message.aside:
            turns.begin(chat, command.id, person)
            await turns.dispatch(chat)


class WithdrawMessage(ChatCommand, tag="message.withdraw"):
    """Returns an unread message to its author's draft."""

    message_id: UUID


@handles
async def withdraw_message(command: WithdrawMessage, tx: Transaction, person: Person) -> None:
    async with editing(tx, person, command.chat_id) as chat:
        post = await _own_message(chat, person, command.message_id)
        _check_unread(post)
        await drafts.take_back(chat, post)


class Regenerate(ChatCommand, tag="answer.regenerate"):
    message_id: UUID
    leaf: UUID


@handles
async def regenerate(command: Regenerate, tx: Transaction, person: Person) -> None:
    async with editing(tx, person, command.chat_id) as chat:
        _check_at_rest(chat, command.leaf)
        old = (await chat.find(command.message_id)).message
        if old.role != "assistant" or old.aside:
            raise Refusal("invalid", "Only an answer can be regenerated.")
        chat.head.leaf, chat.head.context = old.parent, None
        await turns.begin_answer(chat, turns.begin(chat, command.id, person), old.rewrites, old)
        await turns.dispatch(chat)


class SwitchBranch(ChatCommand, tag="chat.switch"):
    """Makes the newest branch through a message the active one."""

    message_id: UUID


@handles
async def switch_branch(command: SwitchBranch, tx: Transaction, person: Person) -> None:
    async with editing(tx, person, command.chat_id) as chat:
        _check_at_rest(chat)
        chat.head.leaf = await chat.newest_below((await chat.find(command.message_id)).ref)
        chat.head.context = None


class StopTurn(ChatCommand, tag="turn.stop"):
    """Stops the named turn if it still runs or, without `turn_id`, whichever runs.

    A message that joined a running turn names that turn too, since its sender may not know that it did.
    """

    turn_id: UUID | None = None


@handles
async def stop_turn(command: StopTurn, tx: Transaction, person: Person) -> None:
    async with editing(tx, person, command.chat_id) as chat:
        if (turn := chat.head.turn) and await _is_named(chat, turn, command.turn_id):
            await turns.stop(chat, turn)


async def _is_named(chat: Chat, turn: Turn, id: UUID | None) -> bool:
    if id is None or id == turn.id:
        return True
    with suppress(Refusal):
        message = (await chat.find(id)).message
        return message.role == "user" and (message.status == "queued" or message.turn == turn.id)
    return False


class ContinueTurn(ChatCommand, tag="turn.continue"):
    """Takes up the last answer where it was stopped or cut short."""

    message_id: UUID


@handles
async def continue_turn(command: ContinueTurn, tx: Transaction, person: Person) -> None:
    async with editing(tx, person, command.chat_id) as chat:
        answer = await anext(chat.exchange(), None)
        if answer is None or answer.message.id != command.message_id:
            raise _moved_on()
        _check_at_rest(chat)
        message = answer.message
        was_cut_short = message.cause is not None and message.cause.kind != "stale"
        if not (was_cut_short or message.status in ("stopped", "interrupted")):
            raise Refusal("conflict", "This answer has nothing left to continue.")
        turn = turns.begin(chat, command.id, person)
        turn.answer, turn.changes = answer.ref, [change for change in message.changes if not change.reverted]
        message.turn, message.cause, message.changes, message.model = turn.id, None, [], None
        await turns.dispatch(chat)
