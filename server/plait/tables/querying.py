"""Runs a query in a child process of its own. DuckDB's own limits do not cover every allocation or loop."""

import asyncio
from collections.abc import AsyncIterator

import msgspec
from msgspec import Struct

from plait.documents import confinement
from plait.tables import limits
from plait_sync.problems import Refusal

SECONDS = 15
MEMORY_MEGABYTES = 512
# Long enough for a person to read an answer and ask the next question.
_SPARE_SECONDS = 15 * 60
_MAX_OUTPUT_BYTES = 2 * limits.MAX_STORED_BYTES


class Query(Struct):
    state: bytes
    sql: str
    zone: str
    """Empty for that of the table's first column of dates and times."""
    limit: int
    firm: bool = False
    """Leaves out each row that comes out otherwise if a value that does not fit is not taken for an empty one."""


class Result(Struct):
    problem: str = ""
    columns: list[str] = []
    rows: list[list[str | None]] = []
    total: int = 0
    """The rows that the query gave, which may be more than `rows` holds."""
    table_rows: int = 0
    zone: str = ""
    misfits: dict[str, int] = {}
    """By the columns that the query names, the values that do not fit and so read as NULL."""
    spared: int = 0
    """The rows that `firm` left out."""
    disputed: int = 0


class _Child:
    """Starts before its query is known, since loading DuckDB takes longer than most queries do."""

    def __init__(self) -> None:
        loop = asyncio.get_running_loop()
        self._request: asyncio.Future[bytes] = loop.create_future()
        self.output = loop.create_task(
            confinement.run(
                "plait.tables.query_child",
                self._pieces(),
                max_bytes=_MAX_OUTPUT_BYTES,
                seconds=_SPARE_SECONDS + 2 * SECONDS,
            )
        )
        self._expiry = loop.call_later(_SPARE_SECONDS, self.output.cancel)

    @property
    def is_waiting(self) -> bool:
        return not (self.output.done() or self.output.cancelling())

    async def _pieces(self) -> AsyncIterator[bytes]:
        yield await self._request

    async def ask(self, request: bytes) -> bytes:
        self._expiry.cancel()
        self._request.set_result(request)
        return await self.output


_slots = asyncio.Semaphore(confinement.AT_ONCE)
_spare: list[_Child] = []


def prepare() -> None:
    """Call it when a query is likely."""
    if not (_spare and _spare[0].is_waiting):
        _spare[:] = [_Child()]


async def run(query: Query) -> Result:
    async with _slots:
        prepare()
        child = _spare.pop()
        try:
            async with asyncio.timeout(SECONDS):
                output = await child.ask(msgspec.msgpack.encode(query))
        except TimeoutError:
            raise Refusal("too_large", f"The query takes over {SECONDS} s. Simplify it.") from None
    prepare()
    if not output:
        raise Refusal(
            "too_large", "The query needs too much memory, or its result is too large. Simplify it."
        )
    result = msgspec.msgpack.decode(output, type=Result)
    if result.problem:
        raise Refusal("invalid", result.problem)
    return result
