"""A month's usage, summed in each of the ways that the usage page draws."""

from datetime import date
from uuid import UUID

from msgspec import Struct

from plait.spending.limits import Scope
from plait_sync.database import Sql

MAX_SHARES = 50
"""Of each kind: the largest by cost, and the largest by tokens."""

PROJECT_NAMES = """(SELECT projects.id, CASE WHEN private THEN people.name ELSE projects.name END AS name, private,
    agent_off FROM projects LEFT JOIN people ON people.project = projects.id)"""
"""A private project goes by its owner's name."""


class Share(Struct):
    key: str
    """A day, a person's or project's id, or a model with its provider."""
    name: str
    """Empty for what has been deleted."""
    private: bool
    requests: int
    estimated: int
    """How many of the requests were charged by estimate."""
    input: int
    output: int
    cost: float


class Budget(Struct):
    scope: Scope
    subject: UUID
    name: str
    private: bool
    agent_off: bool
    cost_limit: float | None
    token_limit: int | None
    cost: float
    """Spent this month, as are `tokens`."""
    tokens: int


class UsageReport(Struct):
    month: str
    days: list[Share]
    people: list[Share]
    projects: list[Share]
    models: list[Share]
    budget: Budget | None
    """For the present month."""


async def report(sql: Sql, scope: Scope, subject: UUID, month: date) -> UsageReport:
    within, values = ("", [month]) if scope == "site" else (f"AND {scope} = $2", [month, subject])
    rows = await sql.fetch(
        f"""WITH sums AS (
            SELECT grouping(day, person, project, model) AS kind, day, person, project,
                model || ' · ' || provider AS model, sum(requests)::bigint AS requests,
                sum(estimated)::bigint AS estimated, sum(input)::bigint AS input, sum(output)::bigint AS output,
                sum(cost)::float8 AS cost
            FROM daily_usage WHERE day >= $1::date AND day < ($1::date + interval '1 month')::date {within}
            GROUP BY GROUPING SETS (day, person, project, (provider, model))
        ), ranked AS (
            SELECT *, least(row_number() OVER (PARTITION BY kind ORDER BY cost DESC, input + output DESC),
                row_number() OVER (PARTITION BY kind ORDER BY input + output DESC)) AS place FROM sums
        )
        SELECT kind, coalesce(day::text, person::text, ranked.project::text, model) AS key,
            coalesce(day::text, people.name, named.name, model, ''), coalesce(private, false),
            requests, estimated, input, output, cost
        FROM ranked LEFT JOIN people ON people.id = person LEFT JOIN {PROJECT_NAMES} named ON named.id = ranked.project
        WHERE place <= {MAX_SHARES} ORDER BY day, place, key""",
        *values,
    )
    days, people, projects, models = (
        [Share(*tuple(row)[1:]) for row in rows if row[0] == kind]
        for kind in (0b0111, 0b1011, 0b1101, 0b1110)
    )
    is_present = month == await present_month(sql)
    budget = next(iter(await budgets(sql, scope, subject)), None) if is_present else None
    return UsageReport(f"{month:%Y-%m}", days, people, projects, models, budget)


async def present_month(sql: Sql) -> date:
    month: date = await sql.fetchval("SELECT month_of(now())")
    return month


async def budgets(sql: Sql, scope: Scope | None = None, subject: UUID | None = None) -> list[Budget]:
    """Everything that can have a limit, or the one that is named. Those with a limit come first."""
    rows = await sql.fetch(
        f"""WITH month AS (SELECT * FROM monthly_usage WHERE month = month_of(now())),
        subjects (scope, subject, name, private, agent_off) AS (
            SELECT 'site', '{UUID(int=0)}'::uuid, '', false, false
            UNION ALL SELECT 'person', id, name, false, false FROM people
            UNION ALL SELECT 'project', id, coalesce(name, ''), private, agent_off FROM {PROJECT_NAMES} named
        ), spent (scope, subject, cost, tokens) AS (
            SELECT 'site', '{UUID(int=0)}'::uuid, sum(cost), sum(tokens) FROM month
            UNION ALL SELECT 'person', person, sum(cost), sum(tokens) FROM month GROUP BY person
            UNION ALL SELECT 'project', project, sum(cost), sum(tokens) FROM month GROUP BY project
        )
        SELECT scope, subject, name, private, agent_off, l.cost::float8, l.tokens,
            coalesce(spent.cost, 0)::float8, coalesce(spent.tokens, 0)::bigint
        FROM subjects LEFT JOIN spending_limits l USING (scope, subject) LEFT JOIN spent USING (scope, subject)
        WHERE $1::text IS NULL OR (scope, subject) = ($1, $2::uuid)
        ORDER BY l IS NULL AND NOT agent_off, 8 DESC, 9 DESC, name""",
        *(scope, subject),
    )
    return [Budget(*row) for row in rows]
