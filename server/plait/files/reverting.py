"""What a turn did to a file, apart from what people did meanwhile, and how to take it back."""

import asyncio
from typing import NamedTuple
from uuid import UUID

from plait.chats.shape import Change
from plait.files import tree, versions, writing
from plait.files.contents import Content
from plait.files.versions import Author, Snapshot
from plait_sync import text as texts
from plait_sync.client_ids import new_doc
from plait_sync.database import Sql
from plait_sync.frames import Person
from plait_sync.problems import Refusal
from plait_sync.transaction import Transaction


class Difference(NamedTuple):
    without: Content
    """The file as it would have been, after the turn's last write, had the turn not written."""
    after: Snapshot


def _combine(base: Snapshot, one: str, other: str) -> str:
    sides = (texts.merge(base.state, side).update for side in (one, other))
    return str(texts.SharedText(new_doc(base.state, *sides)))


async def difference(sql: Sql, file: UUID, numbers: list[int]) -> Difference:
    """People's typing lies between the turn's versions, so each is taken out in turn, newest first."""
    *earlier, last = numbers
    without = (await versions.load(sql, file, last - 1)).content
    for number in reversed(earlier):
        before, after = await versions.load(sql, file, number - 1), await versions.load(sql, file, number)
        if isinstance(without, str) and isinstance(before.content, str) and isinstance(after.content, str):
            without = await asyncio.to_thread(_combine, after, before.content, without)
        else:
            without = before.content
    return Difference(without, await versions.load(sql, file, last))


async def revert(tx: Transaction, change: Change, file: UUID, person: Person) -> None:
    is_empty = True
    if change.versions:
        without, after = await difference(tx.sql, file, change.versions)
        if isinstance(after.content, str) or without != "":
            if not isinstance(after.content, str) and await versions.newest(tx.sql, file) != after.version:
                raise Refusal(
                    "conflict", f"{change.name} has a newer version. Choose one in its history instead."
                )
            await writing.write(tx, file, without, Author(person, "revert"), after)
            is_empty = (await versions.current(tx, file)).content == ""
        else:
            is_empty = await versions.newest(tx.sql, file) == after.version
    if change.action == "deleted":
        await tree.restore(tx, file)
    # A file that the turn made stays if someone has added to it.
    elif change.action == "restored" or (change.action == "created" and is_empty):
        await tree.trash(tx, file)
    now = await tree.get(tx.sql, file)
    if change.was and now.path == change.name and not now.trashed:
        await tree.move(tx, file, change.was)
