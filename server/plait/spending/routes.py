"""Usage, limits and the agent's switch, over HTTP."""

from datetime import date
from decimal import Decimal
from typing import Annotated
from uuid import UUID

from litestar import get, put
from litestar.params import Parameter
from msgspec import Meta, Struct

from plait import rights
from plait.accounts.tokens import Session
from plait.audit import log as audit
from plait.node import Node
from plait.spending import reports, switch
from plait.spending.limits import SITE, Scope
from plait.spending.reports import Budget, UsageReport
from plait_sync.problems import not_found

Month = Annotated[
    str | None, Parameter(pattern=r"^2[0-9]{3}-(0[1-9]|1[0-2])\Z", description="Such as 2027-01.")
]


class MonthlyLimit(Struct, forbid_unknown_fields=True):
    """With neither an amount of money nor one of tokens, the limit is removed."""

    scope: Scope
    subject: UUID = SITE
    cost: Annotated[float, Meta(ge=0, le=10**9)] | None = None
    tokens: Annotated[int, Meta(ge=0, le=10**15)] | None = None


class AgentSwitch(Struct, forbid_unknown_fields=True):
    on: bool


@get("/usage", summary="A month's usage: your own, a project's or the whole site's")
async def show_usage(
    node: Node, session: Session, month: Month = None, project: UUID | None = None, site: bool = False
) -> UsageReport:
    scope: Scope = "project" if project else "site" if site else "person"
    if scope != "person":
        await rights.require_oversight(node.engine.pool, session.person, project)
    async with node.engine.reading() as tx:
        first = date.fromisoformat(f"{month}-01") if month else await reports.present_month(tx.sql)
        return await reports.report(
            tx.sql, scope, project or (SITE if site else UUID(session.person.id)), first
        )


@get("/limits", summary="The site, people and projects, with their limits and this month's spending")
async def list_limits(node: Node, session: Session) -> list[Budget]:
    await rights.require_administrator(node.engine.pool, session.person)
    async with node.engine.reading() as tx:
        return await reports.budgets(tx.sql)


@put("/limits", status_code=204, summary="Set or remove a monthly limit")
async def put_limit(data: MonthlyLimit, node: Node, session: Session) -> None:
    await rights.require_administrator(node.engine.pool, session.person)
    key, cost = (data.scope, data.subject), None if data.cost is None else Decimal(str(data.cost))
    async with node.engine.transaction() as tx:
        found = await reports.budgets(tx.sql, *key)
        if not found:
            raise not_found()
        amounts = [
            *([] if cost is None else [f"${cost.normalize():f}"]),
            *([] if data.tokens is None else [str(data.tokens)]),
        ]
        if amounts:
            await tx.sql.execute(
                """INSERT INTO spending_limits VALUES ($1, $2, $3, $4)
                ON CONFLICT (scope, subject) DO UPDATE SET cost = $3, tokens = $4""",
                *(*key, cost, data.tokens),
            )
        else:
            await tx.sql.execute("DELETE FROM spending_limits WHERE (scope, subject) = ($1, $2)", *key)
        await audit.record(
            *(tx.sql, session.person, "limit.set" if amounts else "limit.removed"),
            *(found[0].name, " ".join(amounts)),
            project=data.subject if data.scope == "project" else None,
        )


@put("/projects/{id:uuid}/agent", status_code=204, summary="Switch the agent on or off in a project")
async def put_agent(id: UUID, data: AgentSwitch, node: Node, session: Session) -> None:
    await rights.require_administrator(node.engine.pool, session.person)
    await switch.set_off(node.engine, session.person, id, not data.on)


ROUTES = [show_usage, list_limits, put_limit, put_agent]
