"""A conversation from elsewhere, and how the nodes of an export become its messages."""

import heapq
import re
import time
from collections import defaultdict
from datetime import UTC, datetime
from itertools import groupby
from typing import Any, Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from plait.chats.shape import Part, ReasoningPart, TextPart, ToolPart
from plait.transfer.splitting import Broken

MAX_MESSAGES = 50_000
# A page goes to a device whole, so one message must not outgrow it.
MAX_MESSAGE_CHARACTERS = 2_000_000
_PART_CHARACTERS = 200
_MAX_ATTACHMENTS = 5000
_MILLISECONDS_FROM = 1e11

Role = Literal["user", "assistant"]
Moment = float | str | None

_ROLES: dict[str, Role | None] = {
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "tool"), "assistant"),
    **dict.fromkeys(("system", "developer", "critic")),
}


class Attachment(Struct):
    name: str
    data: bytes | None = None
    asset: str = ""
    """The id with which its file's name starts in the export's ZIP."""


class Result(Struct):
    """What a tool gave. It joins its call."""

    name: str
    text: str
    failed: bool = False
    call: str | None = None
    """The id of the call, where the export has one."""


class Item(Struct):
    """A node of an export's tree. One with no role is hidden, and only links the others."""

    id: str
    parent: str | None
    role: Role | None = None
    at: float | None = None
    parts: list[Part | Result] = []
    attachments: list[Attachment] = []
    model: str | None = None


class Utterance(Struct):
    id: str
    parent: "Utterance | None"
    role: Role
    at: float
    parts: list[Part] = []
    attachments: list[Attachment] = []
    model: str | None = None
    steps: int = 0


class Conversation(Struct):
    key: str
    """The same in every export of it."""
    title: str
    utterances: list[Utterance]
    """Oldest first, and always after their parents."""
    leaf: Utterance | None
    updated: float
    archived: bool


def seconds(moment: Moment) -> float | None:
    """From seconds or milliseconds since 1970, or ISO 8601. What cannot be a past time counts as unknown."""
    if isinstance(moment, str):
        try:
            moment = float(moment)
        except ValueError:
            try:
                parsed = datetime.fromisoformat(str(moment).strip().upper())
            except ValueError:
                return None
            moment = parsed.replace(tzinfo=parsed.tzinfo or UTC).timestamp()
    if moment and moment > _MILLISECONDS_FROM:
        moment /= 1000
    return moment if moment and 0 < moment < time.time() + 86_400 else None


def role_of(name: str) -> Role | None:
    """None for what the product never showed. An unknown role is not guessed at, since a message could be lost."""
    if (known := name.strip().casefold()) not in _ROLES:
        raise Broken(f"One of its messages has the unknown role {name[:40]!r}.")
    return _ROLES[known]


def said(text: str | None) -> list[Part | Result]:
    return [TextPart(text=text)] if text and text.strip() else []


def thought(text: str | None) -> list[Part | Result]:
    return [ReasoningPart(text=text.strip(), model="")] if text and text.strip() else []


def call(name: str | None, arguments: Any, id: str | None = None) -> ToolPart:
    """In the form that providers demand of a history, since the chat can go on here."""
    name = re.sub(r"[^A-Za-z0-9_-]", "_", name or "tool")[:64]
    encoded = msgspec.json.encode(arguments if isinstance(arguments, dict) else {"input": arguments})
    return ToolPart(call=id or "", name=name, arguments=encoded.decode(), status="done")


def assemble(
    key: str | None,
    title: str | None,
    items: list[Item],
    *,
    leaf: str | None,
    created: Moment,
    updated: Moment,
    archived: bool = False,
) -> Conversation:
    """Drops hidden and empty nodes, and joins each run of the assistant's into one answer."""
    if len(items) > MAX_MESSAGES:
        raise Broken(f"It has over {MAX_MESSAGES:,} messages.")
    if sum(len(item.attachments) for item in items if item.role) > _MAX_ATTACHMENTS:
        raise Broken(f"It has over {_MAX_ATTACHMENTS:,} attachments.")
    shown, nearest = _shown(items)
    start = seconds(created) or min((item.at for item in items if item.at), default=time.time())
    utterances: list[Utterance] = []
    holders: dict[str | None, Utterance] = {}
    pieces: dict[str, list[Part | Result]] = defaultdict(list)
    # Parents come first whatever the clocks say: an answer is often stamped before its question.
    ready = [(item.at or start, order, None, item) for order, item in shown[None]]
    queue: list[tuple[float, int, str | None, Item]] = sorted(ready)
    while queue:
        at, _, above, item = heapq.heappop(queue)
        assert item.role
        holder = parent = holders.get(above)
        if not (holder and holder.role == item.role == "assistant" and len(shown[above]) == 1):
            utterances.append(holder := Utterance(item.id, parent, item.role, at))
        holder.attachments += item.attachments
        holder.model = item.model or holder.model
        pieces[holder.id] += item.parts
        holders[item.id] = holder
        for order, child in shown[item.id]:
            heapq.heappush(queue, (child.at or at, order, item.id, child))
    for utterance in utterances:
        _finish(utterance, _joined(pieces[utterance.id]))
    first = utterances[0] if utterances else None
    # Without an id it is known by its opening, which a newer export still has.
    opening = first and [first.id, seconds(created), [part.text for part in first.parts]]
    return Conversation(
        key or msgspec.json.encode(opening).decode(),
        " ".join((title or "").split())[:200],
        utterances,
        holders.get(nearest.get(leaf)) or (utterances[-1] if utterances else None),
        seconds(updated) or max((utterance.at for utterance in utterances), default=start),
        archived,
    )


def _shown(
    items: list[Item],
) -> tuple[dict[str | None, list[tuple[int, Item]]], dict[str | None, str | None]]:
    """The visible children of each visible node, and the nearest visible node at or above every node."""
    ids = {item.id for item in items}
    if len(ids) < len(items):
        raise Broken("Two of its messages have the same id.")
    children: dict[str | None, list[tuple[int, Item]]] = defaultdict(list)
    for order, item in enumerate(items):
        children[item.parent if item.parent in ids else None].append((order, item))
    shown: dict[str | None, list[tuple[int, Item]]] = defaultdict(list)
    nearest: dict[str | None, str | None] = {None: None}
    stack: list[str | None] = [None]
    while stack:
        above = nearest[parent := stack.pop()]
        for order, item in children[parent]:
            nearest[item.id] = above
            if item.role and (item.parts or item.attachments):
                nearest[item.id] = item.id
                shown[above].append((order, item))
            stack.append(item.id)
    if len(nearest) <= len(items):
        raise Broken("Its messages follow one another in a circle.")
    return shown, nearest


def _joined(pieces: list[Part | Result]) -> list[Part]:
    """A run of texts, or of thoughts, is one part."""
    parts: list[Part] = []
    together: list[ToolPart] = []
    by_id: dict[str | None, ToolPart] = {}
    for _, group in groupby(pieces, type):
        first, *_ = run = list(group)
        if isinstance(first, ToolPart):
            parts += (together := [piece for piece in run if isinstance(piece, ToolPart)])
            by_id |= {it.call: it for it in together if it.call}
        elif isinstance(first, Result):
            if first.call not in by_id and not (parts and isinstance(parts[-1], ToolPart)):
                parts += (together := [call(first.name, {})])
            _answer([piece for piece in run if isinstance(piece, Result)], together, by_id)
        else:
            parts.append(replace(first, text="\n\n".join(piece.text for piece in run if piece.text)))
    return parts


def _answer(results: list[Result], together: list[ToolPart], by_id: dict[str | None, ToolPart]) -> None:
    """Without ids, calls that were made together are answered in their order."""

    def asker(numbered: tuple[int, Result]) -> ToolPart:
        number, result = numbered
        return by_id.get(result.call) or together[min(number, len(together) - 1)]

    for _, group in groupby(enumerate(results), lambda numbered: id(asker(numbered))):
        first, *_ = run = list(group)
        answered = asker(first)
        answered.result = "\n\n".join(result.text for _, result in run if result.text)
        answered.status = "failed" if first[1].failed else "done"


def _finish(utterance: Utterance, parts: list[Part]) -> None:
    """A step ends with each call, since its result came before whatever follows."""
    size = sum(_PART_CHARACTERS + len(part.text) + len(getattr(part, "arguments", "")) for part in parts)
    if size > MAX_MESSAGE_CHARACTERS:
        raise Broken(f"One of its messages has over {MAX_MESSAGE_CHARACTERS:,} characters.")
    utterance.parts = parts
    if utterance.role == "user":
        utterance.parts = [TextPart(text="\n\n".join(it.text for it in parts if isinstance(it, TextPart)))]
        return
    step = 0
    for part in utterance.parts:
        part.step = step
        step += isinstance(part, ToolPart)
        if isinstance(part, ReasoningPart):
            part.model = utterance.model or ""
    utterance.steps = utterance.parts[-1].step + 1 if utterance.parts else 0
