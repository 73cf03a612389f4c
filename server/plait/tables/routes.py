"""An import's plan, and a table as a spreadsheet."""

import asyncio
from typing import Literal
from uuid import UUID

from litestar import Response, get, post

from plait import rights
from plait.accounts.tokens import Session
from plait.files import paths, responses, tree
from plait.node import Node
from plait.tables import commands, delimited, exchange, plans, shape, store
from plait.tables.plans import ImportOptions, TablePlan


@post("/files/{id:uuid}/import-plan", status_code=200, summary="What table.import would do with this file")
async def plan_import(
    id: UUID, data: ImportOptions, node: Node, session: Session, table_id: UUID | None = None
) -> TablePlan:
    async with node.engine.reading() as tx:
        await rights.require(tx.sql, session.person, "file", id, "viewer")
        target = await commands.existing_table(tx, session.person, table_id)
        planned = await commands.planned(node, tx, await tree.get(tx.sql, id), target, data)
    return plans.shorten(planned.plan)


@get(
    "/tables/{id:uuid}/export",
    summary="A whole table as CSV or XLSX, in which text stays text",
    opt={"takes_pass": True},
)
async def export_table(
    id: UUID, format: Literal["csv", "xlsx"], node: Node, session: Session
) -> Response[bytes]:
    async with node.engine.reading() as tx:
        await rights.require(tx.sql, session.person, "file", id, "viewer")
        file = await tree.get(tx.sql, id)
        state = await store.state_of(tx, file)
    if format == "xlsx":
        data = await exchange.workbook(state)
    else:
        # Excel takes a CSV for UTF-8 only if it starts with a byte order mark.
        data = await asyncio.to_thread(lambda: delimited.write(shape.of_state(state)).encode("utf-8-sig"))
    name = f"{file.path.removesuffix('.csv')}.{format}"
    headers = {
        "content-disposition": responses.disposition("attachment", name),
        "content-security-policy": responses.POLICY,
    }
    return Response(data, media_type=paths.media_type(name), headers=headers)


ROUTES = [plan_import, export_table]
