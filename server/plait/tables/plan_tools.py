"""The agent's tools that change many rows. Each shows its plan, and applies it only while it is still the plan."""

import asyncio
import re
from typing import Annotated
from uuid import uuid4

from msgspec import Meta, field

from plait.agent.claim import Work
from plait.agent.tools import places
from plait.agent.tools.places import Path
from plait.agent.tools.tool import Arguments, Later, Outcome, Outside, Proposal, ToolError, tool
from plait.chats.shape import Change
from plait.files import tree
from plait.files.computing import compute
from plait.tables import bulk, commands, plans, querying, shape, store
from plait.tables.bulk import Assignment
from plait.tables.plans import ImportOptions, TablePlan
from plait.tables.query_tools import Zone, checked
from plait.tables.querying import Query
from plait.tables.tools import column_named

_VARYING = re.compile(
    r"\b((?:now|random|uuid\w*|gen_random_uuid)(?=\s*\()|current_time\w*|localtime\w*)", re.I
)
_OVERTAKEN = (
    "Someone changed the table just as this was applied, so nothing was done. Call again for a new plan."
)


class ChangeRows(Arguments):
    path: Path
    where: Annotated[
        str, Meta(min_length=1, max_length=20_000, description="An SQL condition, as in query_table.")
    ]
    set: Annotated[
        dict[str, str], Meta(description="SQL expressions by column name, such as \"'Won'\".")
    ] = {}
    delete: bool = False
    time_zone: Zone = ""


@tool("changes", untrusted=True, prepare=querying.prepare)
async def change_rows(arguments: ChangeRows, work: Work) -> Later:
    """Set columns of, or delete, all of a table's rows that match a condition. A person approves the plan first."""
    if arguments.delete == bool(arguments.set):
        raise ToolError("Give either set or delete.")
    if varying := _VARYING.search(re.sub("'[^']*'", "", " ".join(arguments.set.values()))):
        raise ToolError(
            f"{varying[1]} would differ between the plan and its approval. Write the value itself."
        )
    file = await places.writable(work.chat, arguments.path)
    state, people = (
        await store.state_of(work.chat.tx, file),
        await store.people(work.chat.tx.sql, file.project),
    )

    async def propose(outside: Outside) -> Outcome | Proposal:
        table = await asyncio.to_thread(shape.of_state, state)
        assignments = [Assignment(column_named(table, name), sql) for name, sql in arguments.set.items()]
        sql = bulk.query(arguments.where, assignments)
        found = await querying.run(
            Query(state, sql, checked(arguments.time_zone), len(table.rows), firm=True)
        )
        plan, rows = await asyncio.to_thread(bulk.plan, table, file.path, assignments, found.rows, people)
        plan.spared = found.spared
        if not rows:
            return Outcome(
                f"{len(found.rows)} rows match, and none would change. Nothing was done.{_misfits(plan)}"
            )
        plan.zone = found.zone if any(column.type == "datetime" for column in table.columns) else ""

        async def apply(work: Work) -> Outcome:
            tx, target = work.chat.tx, await places.writable(work.chat, arguments.path)
            now = await store.read(tx, target)
            if target.id != file.id or await compute(tx.sql, bulk.digest, now, rows) != plan.digest:
                raise ToolError(_OVERTAKEN)
            draft = await compute(tx.sql, bulk.draft, now, rows)
            version = await store.apply(tx, target, draft, places.author(work, file.id), rows)
            done = f"Deleted {plan.deleted}" if plan.deleted else f"Changed {plan.changed}"
            result = (
                f"{done} rows of {places.link(target)}, and verified them by reading back.{_misfits(plan)}"
            )
            return Outcome(result, [Change("edited", target.path, file.id, [version])])

        return Proposal(plans.shorten(plan, outside.mask), apply)

    return propose


def _misfits(plan: TablePlan) -> str:
    said = ""
    if plan.invalid:
        examples = "; ".join(f"{misfit.column}: {misfit.value!r}" for misfit in plan.misfits)
        said += f" {plan.invalid} have a value that does not fit, which is kept and flagged ({examples})."
    if plan.spared:
        said += (
            f" {plan.spared} rows were left alone: they hold a value that does not fit, which is not an empty one. "
            "Tell the person. To change such rows, match `_row IN (SELECT _row FROM written WHERE ...)`."
        )
    return said


class ImportTable(Arguments):
    path: Path
    table: Annotated[str, Meta(description="The path of a table to add rows to, or of a new one.")]
    options: ImportOptions = field(default_factory=ImportOptions)


@tool("changes", untrusted=True, seconds=180)
async def import_table(arguments: ImportTable, work: Work) -> Later:
    """Import a CSV or XLSX file into a table. A person approves the plan first. Set encoding, first_line, decimal or
    date_order only to what the person has told you."""
    chat = work.chat
    source, target = await places.existing(chat, arguments.path), await places.find(chat, arguments.table)
    if target:
        store.check_is_table(target)
    await places.check_writable(
        chat, path := target.path if target else await places.for_new(chat, arguments.table)
    )

    async def propose(outside: Outside) -> Outcome | Proposal:
        async with outside.node.engine.reading() as tx:
            plan, draft, rows = await commands.planned(outside.node, tx, source, target, arguments.options)
        if plans.shorten(plan, outside.mask).unclear:
            questions = " ".join(f"{plans.question(it)} (options.{it.option})" for it in plan.unclear)
            raise ToolError(f"{questions} Do not guess: ask the person with ask_user, then call again.")
        if not any(draft.changes.values()):
            return Outcome(f"The table already has all {plan.present} rows. Nothing was done.")
        plan.path = path

        async def apply(work: Work) -> Outcome:
            tx = work.chat.tx
            if target is None:
                await places.check_free(work.chat, path)
                file = await tree.create(tx, work.chat.head.project, uuid4(), path, "table")
            else:
                file = await places.writable(work.chat, arguments.table)
                now = await store.read(tx, file)
                if file.id != target.id or now.maps["rows"].keys() != draft.table.maps["rows"].keys():
                    raise ToolError(_OVERTAKEN)
            version = await store.apply(tx, file, draft, places.author(work, file.id), rows)
            change = Change("edited" if target else "created", file.path, file.id, [version])
            return Outcome(f"Imported into {places.link(file)}. {_report(plan)}", [change])

        return Proposal(plan, apply)

    return propose


def _report(plan: TablePlan) -> str:
    columns = ", ".join(f"{column.name!r} ({column.type})" for column in plan.columns if column.name)
    parts = [
        f"Added {plan.added} rows, and verified them by reading back.{_misfits(plan)} Columns: {columns}."
    ]
    if plan.present:
        parts.append(f"Skipped {plan.present} that the table already had.")
    if plan.repeated:
        parts.append(
            f"{plan.repeated} repeat an earlier row, and were {'skipped' if plan.skip_repeats else 'added'}."
        )
    if plan.left_out:
        parts.append(f"Left out as titles, totals or notes: {plan.left_out}.")
    if len(plan.sheets) > 1:
        parts.append(f"Only the sheet {plan.sheet!r} was read, of: {', '.join(plan.sheets)}.")
    return " ".join(parts)
