"""Monthly limits, and how much room they leave for a request."""

from decimal import Decimal
from typing import Literal, NamedTuple
from uuid import UUID

from plait.providers.shape import Model
from plait.spending import amounts
from plait_sync.database import Sql

Scope = Literal["person", "project", "site"]
SITE = UUID(int=0)

APPLYING = (
    "FROM spending_limits WHERE (scope, subject) IN (('person', $1::uuid), ('project', $2::uuid))"
    " OR scope = 'site'"
)
"""The limits on person $1 in project $2."""

_WITHIN: dict[Scope, str] = {
    "person": "person = $1",
    "project": "project = $1",
    "site": f"$1::uuid = '{SITE}'",
}


class Room(NamedTuple):
    """What is left under a limit. None is no limit."""

    cost: Decimal | None
    tokens: int | None

    def output(self, model: Model, input: int, wanted: int) -> int:
        """How many of the wanted output tokens fit after the input."""
        if self.tokens is not None:
            wanted = min(wanted, self.tokens - input)
        first, each = amounts.most_cost(model, input, 0), amounts.most_cost(model, 0, 1)
        if self.cost is None or not (first or each):
            return wanted
        rest = self.cost - (first or 0)
        if rest < 0:
            return 0
        return min(wanted, int(rest / each)) if each else wanted


class Standing(NamedTuple):
    scope: Scope
    unspent: Room
    unreserved: Room


async def lock(sql: Sql, person: str, project: UUID) -> list[Standing]:
    """The limits that apply. Nobody else can reserve under them until the commit."""
    standings = []
    for scope, subject, cost, tokens in await sql.fetch(
        f"SELECT scope, subject, cost, tokens {APPLYING} ORDER BY scope FOR UPDATE", person, project
    ):
        # One statement, so that a request which is being settled counts on exactly one side.
        (sums,) = await sql.fetch(
            f"""SELECT * FROM
            (SELECT coalesce(sum(cost), 0), coalesce(sum(tokens), 0)::bigint FROM monthly_usage
                WHERE month = month_of(now()) AND {_WITHIN[scope]}) spent,
            (SELECT coalesce(sum(held_cost), 0), coalesce(sum(held_tokens), 0)::bigint FROM reservations
                WHERE {_WITHIN[scope]}) held""",
            subject,
        )
        unspent = _less(Room(cost, tokens), sums[0], sums[1])
        standings.append(Standing(scope, unspent, _less(unspent, sums[2], sums[3])))
    return standings


def _less(room: Room, cost: Decimal, tokens: int) -> Room:
    return Room(
        None if room.cost is None else room.cost - cost, None if room.tokens is None else room.tokens - tokens
    )
