"""When what a call would send needs a person's eye: a page can tell the model to put private text into it.

An address that a person, a page or a search result gave carries nothing new. Files and other tools' results give none,
since the model could write an address into one and read it back.
"""

import json
import re
from collections.abc import Collection, Iterable
from itertools import islice
from typing import Any, NamedTuple
from uuid import NAMESPACE_URL, UUID, uuid5

from plait.agent.claim import Work
from plait.chats.chat import AGENT
from plait.chats.shape import Caution, Part, TextPart, ToolPart
from plait.memory import notes
from plait.outside import links
from plait.projects import members

MAX_LINKS = 3000
"""Remembered from one result."""
_MAX_PASSED_ON = 200
_MAX_MESSAGES = 200
_TELLING_CHARACTERS = 4
_MAX_TYPED_CHARACTERS = 200_000
# `read_result` only goes on with an earlier result, which counts for itself.
_SHOW_NOTHING_PRIVATE = {
    "search_web",
    "read_page",
    "read_result",
    "load_tools",
    "update_plan",
    "ask_user",
    "suggest_replies",
}


class _Past(NamedTuple):
    typed: str
    private: bool


async def _past(work: Work, own: Collection[str] = ()) -> _Past:
    """Earlier turns count too, since what they read is still before the model.

    `own` names the tools of the server that is about to be called, from which their results are no secret.
    """
    typed: list[str] = []
    private, room = False, _MAX_MESSAGES
    async for post in work.chat.back_from(work.answer.ref):
        if (room := room - 1) < 0:
            private = True
            break
        message = post.message
        for part in post.parts():
            if isinstance(part, ToolPart):
                typed += [reply.text for reply in part.replies]
                if part.started and part.result:
                    private |= part.name not in _SHOW_NOTHING_PRIVATE and part.name not in own
            elif message.role == "user":
                if isinstance(part, TextPart) and message.author.id != AGENT.id and not message.tainted:
                    typed.append(part.text)
                else:
                    private = True
    return _Past("\n".join(typed)[:_MAX_TYPED_CHARACTERS], private)


def _hashes(addresses: Iterable[str]) -> list[UUID]:
    return list({uuid5(NAMESPACE_URL, links.identity(address)) for address in addresses})


def to_remember(addresses: Iterable[str]) -> list[UUID]:
    """Slow for a long page, so call it in a thread."""
    return _hashes(list(dict.fromkeys(addresses))[:MAX_LINKS])


async def remember(work: Work, given: Iterable[UUID], child: UUID | None = None) -> None:
    await work.chat.tx.sql.execute(
        "INSERT INTO given_links SELECT $1, unnest($2::uuid[]) ON CONFLICT DO NOTHING",
        *(child or work.chat.id, list(given)),
    )


async def pass_on(work: Work, child: UUID, brief: Iterable[Part]) -> None:
    """A subagent or a task may go unasked to those addresses of its brief that its parent could."""
    written = links.written_in("\n".join(part.text for part in brief))
    if named := set(_hashes(islice(written, _MAX_PASSED_ON))):
        composed = await _composed(work, await _past(work), named) if work.turn.tainted else set()
        await remember(work, named - composed, child)


async def _composed(work: Work, past: _Past, hashes: set[UUID]) -> set[UUID]:
    """What a chat's subagents and tasks were given counts for it too, since their reports name it."""
    rows = await work.chat.tx.sql.fetch(
        """SELECT link FROM given_links
        WHERE chat IN (SELECT id FROM chats WHERE id = $1 OR parent = $1) AND link = ANY($2)""",
        *(work.chat.id, hashes),
    )
    new = hashes - {link for (link,) in rows}
    return new and new.difference(to_remember(links.written_in(past.typed)))


async def _is_composed(work: Work, past: _Past, addresses: list[str]) -> bool:
    return len(addresses) > MAX_LINKS or bool(await _composed(work, past, set(_hashes(addresses))))


async def of_addresses(work: Work, addresses: Iterable[str]) -> Caution | None:
    if not (work.turn.tainted and (listed := list(addresses))):
        return None
    return "address" if await _is_composed(work, await _past(work), listed) else None


async def of_query(work: Work, query: str) -> Caution | None:
    """A query reaches only the search provider, so it is free until the chat also holds something private.

    From then on, words that no person typed ask. A page's words are no excuse: a page can list every word and digit.
    """
    if not work.turn.tainted:
        return None
    past = await _past(work)
    if await _is_composed(work, past, list(links.in_arguments(query))):
        return "address"
    if _words(query) <= _words(past.typed) or not (past.private or await _memory(work)):
        return None
    return await _unless_allowed(work, "search_web")


async def of_safe_call(
    work: Work, tool: str, arguments: dict[str, Any], schema: dict[str, Any], own: Collection[str]
) -> Caution | None:
    """Like a query. Before the chat holds untrusted content, only words that are taken from memory ask."""
    past = await _past(work, own)
    sent, formal = (json.dumps(it, ensure_ascii=False) for it in (arguments, [schema, True, False, None]))
    if not (new := _words(sent) - _words(f"{past.typed} {formal}")):
        return None
    memory = await _memory(work)
    if work.turn.tainted:
        may_leak = bool(past.private or memory)
    else:
        may_leak = any(len(word) >= _TELLING_CHARACTERS for word in new & _words(memory))
    return await _unless_allowed(work, tool) if may_leak else None


async def _memory(work: Work) -> str:
    return " ".join(note.text for note in await notes.read(work.chat.tx.sql, work.chat.head.project))


async def _unless_allowed(work: Work, tool: str) -> Caution | None:
    return None if tool in await members.always_allowed(work.chat.tx, work.chat.head.project) else "query"


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+|[^\w\s\"'.,:?-]", text.casefold()))
