"""The command that imports a file. Everything else that people do to a table is an edit of its document."""

from uuid import UUID

from msgspec import field

from plait import rights
from plait.commands import handles
from plait.files import tree, versions
from plait.files.commands import FileCommand
from plait.files.computing import compute, staying_open
from plait.files.tree import File
from plait.files.versions import Author
from plait.node import Node
from plait.tables import exchange, importing, plans, querying, shape, store
from plait.tables.importing import Import
from plait.tables.plans import ImportOptions
from plait_sync.frames import Person
from plait_sync.problems import Refusal
from plait_sync.transaction import Transaction
from plait_sync.updates import EMPTY_UPDATE


class ImportTable(FileCommand, tag="table.import"):
    """Makes a table at `path` from a CSV or XLSX file or, if `table_id` is a table, adds the rows that it lacks."""

    table_id: UUID
    path: str = ""
    options: ImportOptions = field(default_factory=ImportOptions)
    plan: str = ""
    """The digest of the plan that was shown. The import is refused if it would now do anything else."""


async def planned(
    node: Node, tx: Transaction, source: File, target: File | None, options: ImportOptions
) -> Import:
    """The caller has checked the rights to both files."""
    await tree.lock_files(tx, [file.id for file in (source, target) if file and file.kind != "folder"])
    content = (await versions.current(tx, source.id)).content
    sheet = await staying_open(tx.sql, exchange.read(node, content, options))
    table = await store.read(tx, target) if target else shape.of_state(EMPTY_UPDATE)
    people = await store.people(tx.sql, (target or source).project)
    result = await compute(
        tx.sql, importing.plan, sheet, table, options, people, target.path if target else ""
    )
    result.plan.source = source.path
    return result


async def existing_table(tx: Transaction, person: Person, id: UUID | None) -> File | None:
    if id is None or not await tx.sql.fetchval("SELECT 1 FROM files WHERE id = $1", id):
        return None
    await rights.require(tx.sql, person, "file", id, "viewer")
    store.check_is_table(file := await tree.get(tx.sql, id))
    if file.trashed:
        raise Refusal("conflict", f"{file.path} is in the trash. Restore it first.")
    return file


@handles
async def import_table(command: ImportTable, tx: Transaction, person: Person, node: Node) -> None:
    await rights.require(tx.sql, person, "file", command.file_id, "viewer")
    source, target = (
        await tree.get(tx.sql, command.file_id),
        await existing_table(tx, person, command.table_id),
    )
    await rights.require(tx.sql, person, "project", (target or source).project, "editor")
    plan, draft, rows = await planned(node, tx, source, target, command.options)
    plans.check_clear(plan)
    if command.plan not in ("", plan.digest):
        raise Refusal(
            "conflict", "The file or the table changed after the plan was shown. Look at the new plan."
        )
    if target is None:
        path = command.path or source.path.rpartition(".")[0] or source.path
        target = await tree.create(tx, source.project, command.table_id, path, "table")
    if any(draft.changes.values()):
        await store.apply(tx, target, draft, Author(person, "upload"), rows)
        # People import a table in order to ask about it.
        querying.prepare()
