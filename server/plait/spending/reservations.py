"""A request's rows: reserved before it is sent, and turned into one charge by whoever deletes the reservation."""

import asyncio
from decimal import Decimal
from typing import Literal, NamedTuple
from uuid import UUID, uuid4

from msgspec.structs import replace

from plait.models.conversation import Request, Usage
from plait.providers.shape import Model
from plait.spending import amounts, limits
from plait.spending.limits import Scope
from plait_sync.database import Pool, Sql
from plait_sync.transaction import Transaction

Purpose = Literal["step", "rewrite", "summary", "title", "embedding", "transcription"]

MAX_OUTPUT = 16_000
"""Under a limit, for a request that names no maximum of its own."""
MIN_OUTPUT = 256
_PLAUSIBLE = range(1, 10**9)
_PRICED_BY = {
    "environment": "PLAIT_MODEL_INPUT_PRICE and PLAIT_MODEL_OUTPUT_PRICE",
    "embeddings": "PLAIT_EMBEDDING_PRICE",
    "speech": "PLAIT_SPEECH_PRICE",
}

_RESERVE = """INSERT INTO reservations
    (person, project, id, at, provider, model, purpose, input, output, cost, estimated, held_tokens, held_cost)
    SELECT $1, $2, $3, now(), $4, $5, $6, $7, 0, $8, true, $9, $10"""


class Payer(NamedTuple):
    person: str
    project: UUID


class OverLimit(Exception):
    def __init__(self, scope: Scope) -> None:
        self.scope = scope


class Unpriced(OverLimit):
    """A limit in money applies, and nothing tells how much of it a request would take."""

    def __init__(self, scope: Scope, model: Model) -> None:
        super().__init__(scope)
        self.message = (
            f"{model.name} has no price, so the {scope}'s monthly limit in money cannot count it. "
            f"An administrator can set {_PRICED_BY.get(model.provider, 'both its prices in Settings')}, "
            "to 0 if it is free."
        )


unsettled: dict[UUID, "Reservation"] = {}
"""Those of this process that may have a row."""


class Reservation:
    def __init__(self, payer: Payer, purpose: Purpose, model: Model, request: Request) -> None:
        self.id, self.payer, self.purpose, self.model = uuid4(), payer, purpose, model
        self.input = amounts.input_size(request)
        self.max_tokens = request.max_tokens
        self.narrowed_by: Scope | None = None
        """The limit that left less room for output than the request wanted."""
        self.sent = False
        """Whether the provider may have worked on it."""
        self.received_bytes = 0
        self.reported = Usage()
        self.is_taken = self.ended = False
        self._owner = asyncio.current_task()

    @property
    def is_over(self) -> bool:
        """A Stop can end a turn's task between the plan that reserved a request and its sending."""
        return self.ended or (self._owner is not None and self._owner.done())

    def charge(self) -> tuple[int, int, Decimal, bool]:
        """Input, output, cost, and whether they are estimates. An estimate is never above what was reserved."""
        seen = -(-self.received_bytes // amounts.BYTES_PER_TOKEN)
        input = self.reported.input if self.reported.input in _PLAUSIBLE else self.input.estimate
        output = (
            self.reported.output if self.reported.output in _PLAUSIBLE else min(seen, self.max_tokens or seen)
        )
        estimated = (input, output) != (self.reported.input, self.reported.output)
        cost = amounts.cost(self.model, replace(self.reported, input=input, output=output))
        return input, output, cost or Decimal(0), estimated

    def _values(self, input: int, output: int) -> tuple[object, ...]:
        model = self.model
        return (
            *(*self.payer, self.id, model.provider_name, model.name, self.purpose),
            *(
                self.input.estimate,
                self.charge()[2],
                input + output,
                amounts.most_cost(model, input, output) or 0,
            ),
        )

    async def _take_if_unlimited(self, sql: Pool | Sql) -> None:
        unsettled[self.id] = self
        self.is_taken = bool(
            await sql.fetchval(
                f"{_RESERVE} WHERE NOT EXISTS (SELECT {limits.APPLYING}) RETURNING true",
                *self._values(self.input.estimate, 0),
            )
        )

    async def take_in(self, tx: Transaction) -> None:
        """Spares the request a commit of its own. Under a limit it does nothing, since there it may have to wait."""
        tx.afterwards.append(lambda committed: setattr(self, "ended", not committed))
        await self._take_if_unlimited(tx.sql)

    async def take(self, pool: Pool) -> None:
        """It stays untaken while other requests hold room that this one needs."""
        if self.id not in unsettled:
            await self._take_if_unlimited(pool)
        if self.is_taken:
            return
        # Some servers refuse a maximum that does not fit in the context beside the input.
        wanted = self.max_tokens or min(MAX_OUTPUT, self.model.context_window // 4)
        output, narrowed_by, bound = wanted, None, self.input.bound
        async with pool.acquire() as sql, sql.transaction():
            standings = await limits.lock(sql, *self.payer)
            for scope, unspent, _ in standings:
                if unspent.cost is not None and amounts.cost(self.model, Usage()) is None:
                    raise Unpriced(scope, self.model)
                if (fits := unspent.output(self.model, bound, wanted)) < output:
                    output, narrowed_by = fits, scope
            if narrowed_by and output < MIN_OUTPUT:
                raise OverLimit(narrowed_by)
            if any(it.unreserved.output(self.model, bound, output) < output for it in standings):
                return
            await sql.execute(_RESERVE, *self._values(bound, output))
        self.is_taken = True
        if standings:
            self.max_tokens, self.narrowed_by = output, narrowed_by

    async def settle(self, pool: Pool) -> None:
        await self._turn_into_charge(pool)
        unsettled.pop(self.id, None)

    async def settle_in(self, tx: Transaction) -> None:
        """Call it last: the ledger's sums are locked after every document."""

        def forget(committed: bool) -> None:
            if committed:
                unsettled.pop(self.id, None)

        tx.afterwards.append(forget)
        await self._turn_into_charge(tx.sql)

    async def _turn_into_charge(self, sql: Pool | Sql) -> None:
        await sql.execute(
            """WITH taken AS (DELETE FROM reservations WHERE id = $1 RETURNING *)
            INSERT INTO charges SELECT id, at, person, project, provider, model, purpose, $3, $4, $5, $6
            FROM taken WHERE $2""",
            *(self.id, self.sent, *self.charge()),
        )


async def renew(pool: Pool, running: list[Reservation]) -> None:
    """Notes how far each has come, which is what it is charged if this process dies."""
    _, outputs, costs, _ = zip(*(reservation.charge() for reservation in running), strict=True)
    await pool.execute(
        """UPDATE reservations r SET renewed = now(), output = seen.output, cost = seen.cost
        FROM unnest($1::uuid[], $2::bigint[], $3::numeric[]) seen (id, output, cost)
        WHERE r.id = seen.id AND r.id IN (SELECT id FROM reservations WHERE id = ANY($1) FOR UPDATE SKIP LOCKED)""",
        *([reservation.id for reservation in running], outputs, costs),
    )


def abandoned(seconds: float) -> str:
    """A query for those that nobody has renewed for so long."""
    return f"SELECT id FROM reservations WHERE renewed < now() - make_interval(secs => {seconds})"


async def settle_abandoned(pool: Pool, seconds: float) -> None:
    for (id,) in await pool.fetch(f"{abandoned(seconds)} AND id <> ALL($1)", list(unsettled)):
        await pool.execute(
            """WITH taken AS (DELETE FROM reservations WHERE id = $1 RETURNING *)
            INSERT INTO charges SELECT id, at, person, project, provider, model, purpose, input, output, cost, true
            FROM taken""",
            id,
        )
