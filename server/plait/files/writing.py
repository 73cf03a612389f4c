"""The one way in for content from outside a document: uploads, the agent, scripts, restores and reverts."""

import asyncio
from bisect import bisect
from collections.abc import Callable
from datetime import timedelta
from typing import NamedTuple
from uuid import UUID

from plait.files import contents, lines, states, tree, versions
from plait.files.computing import compute
from plait.files.contents import Content
from plait.files.versions import Author, Snapshot
from plait.tables import changes, limits, merging
from plait.tables import shape as tables
from plait.tables.changes import Changes
from plait.tables.shape import Maps
from plait_sync import differences
from plait_sync import text as texts
from plait_sync.client_ids import new_doc
from plait_sync.database import Pool, Sql
from plait_sync.frames import Person
from plait_sync.problems import Refusal
from plait_sync.text import SharedText
from plait_sync.transaction import Transaction

READS_KEPT = 200
# Typing becomes a version within about 5 minutes, and is dated then.
_STILL_TYPING = timedelta(minutes=10)


class Written(NamedTuple):
    version: int
    state: bytes | None
    """The text as it was written, before merging: the base for the same writer's next change."""
    diverged: bool = False
    """Whether it replaced a binary version that its writer had not seen. Both are in the history."""


async def edit(tx: Transaction, file: UUID, author: Author, change: Callable[[SharedText], None]) -> int:
    """Changes the present text, and returns the version that this makes."""
    await versions.note_typing(tx, file)
    text = await tree.text_of(tx, file)
    change(text)
    contents.check_size(str(text))
    return await versions.add_text(tx, file, author)


async def apply(tx: Transaction, file: UUID, update: bytes, author: Author) -> int:
    """Like `edit`, for a change made on a fork."""
    doc = await tx.open(tree.doc_of(file))
    return await edit(tx, file, author, lambda _: doc.apply_update(update))


async def write(
    tx: Transaction, id: UUID, content: Content, author: Author, base: Snapshot | None = None
) -> Written:
    """Text is merged as its difference from `base`, or from the present text. Other bytes become a new version."""
    file = await tree.get(tx.sql, id)
    if file.kind == "folder":
        raise Refusal("invalid", f"{file.path} is a folder.")
    if file.kind == "table":
        return await _write_csv(tx, file, content, author, base)
    doc = await tx.open(tree.doc_of(id))
    await versions.note_typing(tx, id)
    if isinstance(content, str):
        contents.check_size(content)
        if base and isinstance(base.content, str):
            state, present = base.state, str(SharedText(doc))
            # The merge keeps at least what the file has gained since.
            contents.check_size(content, beside=contents.size_of(present) - contents.size_of(base.content))
        else:
            state = doc.get_update()
        merged = await compute(tx.sql, texts.merge, state, content)
        doc.apply_update(merged.update)
        return Written(await versions.add_text(tx, id, author), merged.state)
    if str(SharedText(doc)):
        # Edits to the text may still be on their way, and would vanish behind the bytes.
        raise Refusal(
            "conflict", f"{file.path} is a text file, and this cannot replace it. {content.explanation}"
        )
    diverged = base is not None and base.version != await versions.newest(tx.sql, id)
    return Written(await versions.add_binary(tx, id, content, author, diverged=diverged), None, diverged)


async def restore(tx: Transaction, id: UUID, number: int, author: Author) -> int:
    """Adds a version with an older one's content."""
    old = await versions.load(tx.sql, id, number)
    if (await tree.get(tx.sql, id)).kind == "table":
        return await write_table(tx, id, await compute(tx.sql, tables.maps_of, old.state), author)
    return (await write(tx, id, old.content, author)).version


async def table_maps(tx: Transaction, file: UUID) -> Maps:
    return await compute(tx.sql, tables.maps_of, (await tx.open(tree.doc_of(file))).get_update())


async def change_table(tx: Transaction, file: UUID, change: Changes, author: Author) -> int:
    """Changes a table as it is now, and returns the version that this makes."""
    await versions.note_typing(tx, file)
    now = await table_maps(tx, file)
    await compute(tx.sql, lambda: limits.check_stored(now, changes.applied(now, change)))
    doc = await tx.open(tree.doc_of(file))
    doc.apply_update(await compute(tx.sql, changes.as_update, doc.get_update(), change))
    return await versions.add_text(tx, file, author)


async def write_table(tx: Transaction, file: UUID, maps: Maps, author: Author) -> int:
    """Makes a table equal to `maps`, which need not be trusted."""
    await compute(tx.sql, limits.check_keys, maps)
    return await change_table(
        tx, file, await compute(tx.sql, changes.between, await table_maps(tx, file), maps), author
    )


async def _write_csv(
    tx: Transaction, file: tree.File, content: Content, author: Author, base: Snapshot | None
) -> Written:
    """Where a cell has changed on both sides, this write wins, and the version before it keeps the other value."""
    if not isinstance(content, str):
        raise Refusal(
            "invalid", f"{file.path} is a table, which only CSV in UTF-8 can replace. Import other files."
        )
    now = await table_maps(tx, file.id)
    state = base.state if base else (await tx.open(tree.doc_of(file.id))).get_update()

    def merge() -> tuple[Changes, bytes]:
        read = tables.of_state(state)
        change = merging.changes(read, content)
        return changes.rebased(change, read.maps, now), new_doc(
            state, changes.as_update(state, change)
        ).get_update()

    change, written = await compute(tx.sql, merge)
    return Written(await change_table(tx, file.id, change, author), written)


async def remember_read(
    sql: Pool | Sql, file: UUID, name: str, state: bytes, *, by: Person | None = None
) -> None:
    """Keeps a state under a name, for a writer who will come back with a change to it. It is also the last seen `by`."""
    await sql.execute(
        """WITH old AS (
            DELETE FROM file_reads WHERE file = $1 AND name <> ALL($2) AND name IN (
                SELECT name FROM file_reads WHERE file = $1 ORDER BY used DESC OFFSET $3))
        INSERT INTO file_reads (file, name, state, base) SELECT $1, unnest($2::text[]), $4, $5
        ON CONFLICT (file, name) DO UPDATE SET state = $4, base = $5, used = now()""",
        *(file, [name, by.id] if by else [name], READS_KEPT, *await states.pack(sql, file, state)),
    )


async def forget_read(sql: Pool | Sql, file: UUID, name: str) -> None:
    await sql.execute("DELETE FROM file_reads WHERE file = $1 AND name = $2", file, name)


async def advance_read(sql: Pool | Sql, file: UUID, name: str, version: int) -> None:
    """Moves a kept state on to a version that its reader has just made."""
    await sql.execute(
        """UPDATE file_reads r SET state = v.state, base = v.base, used = now() FROM file_versions v
        WHERE r.file = $1 AND name = $2 AND v.file = $1 AND number = $3""",
        *(file, name, version),
    )


async def recall_read(sql: Pool | Sql, file: UUID, name: str) -> Snapshot | None:
    row = await sql.fetchrow(
        f"SELECT {states.COLUMNS} FROM file_reads WHERE file = $1 AND name = $2", file, name
    )
    return None if row is None else await asyncio.to_thread(versions.of_state, await states.unpack(*row))


async def before_others_typed(tx: Transaction, file: UUID, person: Person, sent: str) -> Snapshot | None:
    """The base for a write that names none, if others are typing: the newest state that its writer can have seen."""
    await versions.note_typing(tx, file)
    [(is_typed_in, settled, has_read_since)] = await tx.sql.fetch(
        """WITH history AS (
            SELECT number, at, cause = 'typing' AND at > now() - $4::interval AND NOT authors <@ ARRAY[$3] AS is_live
            FROM file_versions WHERE file = $1)
        SELECT bool_or(is_live), coalesce(max(number) FILTER (WHERE NOT is_live), 0),
            (SELECT used FROM file_reads WHERE file = $1 AND name = $2)
                >= coalesce(max(at) FILTER (WHERE NOT is_live), '-infinity')
        FROM history""",
        *(file, person.id, person.name, _STILL_TYPING),
    )
    if not is_typed_in:
        return None
    base = await (
        recall_read(tx.sql, file, person.id) if has_read_since else versions.load(tx.sql, file, settled)
    )
    now = (await versions.current(tx, file)).content
    if base and isinstance(base.content, str) and isinstance(now, str):
        # Its writer may have had the text by another way, such as an open editor. A merge would double that.
        return None if await compute(tx.sql, _has_additions, base.content, now, sent) else base
    return base


def _has_additions(before: str, now: str, sent: str) -> bool:
    """Whether words were added between `before` and `now`, and `sent` has them all in their places."""
    before, now, sent = map(lines.plain, (before, now, sent))
    added = [it for it in differences.changes(before, now) if now[it.new_start : it.new_end].strip()]
    edits, ends = differences.changes(now, sent), [it.new_end for it in added]
    # A line that was moved or copied is in the older text too, which is then the nearer.
    if not added or _size(edits) >= _size(differences.changes(before, sent)):
        return False
    return not any(
        now[max(edit.start, it.new_start) : min(edit.end, it.new_end)].strip()
        for edit in edits
        for it in added[bisect(ends, edit.start) : bisect(ends, edit.end) + 1]
    )


def _size(edits: list[differences.Change]) -> int:
    return sum(it.end - it.start + it.new_end - it.new_start for it in edits)
