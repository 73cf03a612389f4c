"""What a turn did to a file, apart from what people did meanwhile, and how to take it back."""

from typing import NamedTuple
from uuid import UUID

from plait.chats.shape import Change
from plait.files import tree, versions, writing
from plait.files.computing import compute
from plait.files.contents import Content
from plait.files.versions import Author, Snapshot
from plait.tables import changes, delimited
from plait.tables import shape as tables
from plait.tables.changes import Changes
from plait.tables.shape import Maps
from plait_sync import undoing
from plait_sync.database import Sql
from plait_sync.frames import Person
from plait_sync.problems import Refusal
from plait_sync.transaction import Transaction
from plait_sync.undoing import Edit
from plait_sync.updates import EMPTY_UPDATE


class Difference(NamedTuple):
    without: Content
    """The file as it would have been, after the turn's last write, had the turn not written."""
    after: Snapshot


async def _steps(sql: Sql, file: UUID, numbers: list[int]) -> list[tuple[bytes, bytes]]:
    """The states before and after each version. That of a version which is not text is empty."""
    states = {
        each: await versions.state_of(sql, file, each) for each in {*numbers, *(n - 1 for n in numbers)}
    }
    return [(states[number - 1], states[number]) for number in numbers]


async def _edits(sql: Sql, file: UUID, numbers: list[int]) -> list[Edit]:
    """People's typing has versions of its own, so a version differs from the one before by its author's work."""
    pairs = [pair for pair in await _steps(sql, file, numbers) if pair[1] != EMPTY_UPDATE]
    return await compute(sql, lambda: [Edit(*pair) for pair in pairs])


async def _with_undone_since(sql: Sql, file: UUID, numbers: list[int]) -> list[Edit]:
    """Reverting a later turn left copies in place of what it had deleted, which may be this turn's words.

    Such a turn and its revert are then undone with this one. That would disturb what has been written into the
    copies, so a turn that is followed by other writing is included only if it has to be.
    """
    rows = await sql.fetch(
        "SELECT number, undoes FROM file_versions WHERE file = $1 AND undoes[1] > $2 ORDER BY undoes",
        *(file, numbers[-1]),
    )
    cancelled = {version for number, undoes in rows for version in (number, *undoes)}
    last_other = max(set(range(await versions.newest(sql, file) + 1)) - cancelled)
    edits = await _edits(sql, file, numbers)
    for number, undoes in rows:
        undone = await _edits(sql, file, undoes)
        if number > last_other or any(later.deletes_from(edit) for later in undone for edit in edits):
            edits += undone + await _edits(sql, file, [number])
    return edits


async def _undoing_table(sql: Sql, file: UUID, numbers: list[int], now: Maps) -> Changes:
    states = await _steps(sql, file, numbers)
    return await compute(
        sql, lambda: changes.undoing([(tables.maps_of(old), tables.maps_of(new)) for old, new in states], now)
    )


async def _replaced(sql: Sql, file: UUID, numbers: list[int]) -> Snapshot:
    """The last version that the turn found there."""
    return await versions.load(sql, file, max(set(range(numbers[-1])) - set(numbers)))


async def difference(sql: Sql, file: UUID, numbers: list[int]) -> Difference:
    after = await versions.load(sql, file, numbers[-1])
    if (await tree.get(sql, file)).kind == "table":
        maps = await compute(sql, tables.maps_of, after.state)
        back = await _undoing_table(sql, file, numbers, maps)
        return Difference(
            await compute(sql, lambda: delimited.write(tables.read(changes.applied(maps, back)))), after
        )
    replaced = await _replaced(sql, file, numbers)
    if isinstance(after.content, str) and isinstance(replaced.content, str):
        undone = await compute(sql, undoing.undo, await _edits(sql, file, numbers), after.state)
        return Difference(undone.text, after)
    return Difference(replaced.content, after)


async def _take_back(tx: Transaction, change: Change, file: UUID, author: Author) -> bool:
    """False, with nothing changed, if the turn made the file and all that it holds."""
    numbers, is_new = change.versions, change.action == "created"
    if (await tree.get(tx.sql, file)).kind == "table":
        maps = await writing.table_maps(tx, file)
        back = await _undoing_table(tx.sql, file, numbers, maps)
        if is_new and not any(changes.applied(maps, back).values()):
            return False
        await writing.change_table(tx, file, back, author)
        return True
    after, without = (
        await versions.load(tx.sql, file, numbers[-1]),
        (await _replaced(tx.sql, file, numbers)).content,
    )
    await versions.note_typing(tx, file)
    now = await versions.current(tx, file)
    if all(isinstance(content, str) for content in (without, after.content, now.content)):
        undone = await compute(
            tx.sql, undoing.undo, await _with_undone_since(tx.sql, file, numbers), now.state
        )
        if is_new and not undone.text:
            return False
        version = await writing.apply(tx, file, undone.update, author)
        await tx.sql.execute(
            "UPDATE file_versions SET undoes = $3 WHERE file = $1 AND number = $2", file, version, numbers
        )
    elif now.content != after.content:
        raise Refusal("conflict", f"{change.name} has a newer version. Choose one in its history instead.")
    elif is_new and without == "":
        return False
    else:
        await writing.write(tx, file, without, author)
    return True


async def revert(tx: Transaction, change: Change, file: UUID, person: Person) -> None:
    """A file that the turn made goes to the trash whole, unless someone has added to it."""
    if change.versions:
        stays = await _take_back(tx, change, file, Author(person, "revert"))
    else:
        is_folder = (made := await tree.get(tx.sql, file)).kind == "folder"
        stays = change.action != "created" or (
            is_folder and bool(await tree.below(tx.sql, made.project, made.path))
        )
    if change.action == "deleted":
        await tree.restore(tx, file)
    now = await tree.get(tx.sql, file)
    if change.was and now.path == change.name and not now.trashed and stays:
        await tree.move(tx, file, change.was)
    if change.action == "restored" or not stays:
        await tree.trash(tx, file)
