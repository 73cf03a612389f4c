"""Commands: how devices change what the server writes, each taking effect once."""

import hashlib
import time
from collections.abc import Awaitable, Callable
from typing import Annotated, TypeVar, get_type_hints
from uuid import UUID

import msgspec

from plait.node import Node
from plait_sync import crash, tallies
from plait_sync.frames import Person
from plait_sync.problems import Refusal
from plait_sync.transaction import Transaction

Name = Annotated[str, msgspec.Meta(max_length=200, pattern=r"\S")]


class Command(msgspec.Struct, tag_field="type", forbid_unknown_fields=True, omit_defaults=True):
    id: UUID


H = TypeVar("H", bound=Callable[..., Awaitable[None]])
HANDLERS: dict[type[Command], Callable[[Command, Transaction, Person, Node], Awaitable[None]]] = {}


def handles(handler: H) -> H:
    """Registers a function of `(command, tx, person)` for its command's type. It may take `node` as well."""
    hints = get_type_hints(handler)
    HANDLERS[hints["command"]] = handler if "node" in hints else lambda *arguments: handler(*arguments[:3])
    return handler


async def is_first(tx: Transaction, id: UUID, person: Person, body: bytes) -> bool:
    """Records an id. A repeat waits here until the first attempt has committed or failed."""
    mine = (UUID(person.id), hashlib.sha256(body).digest())
    if await tx.sql.fetchval(
        "INSERT INTO commands VALUES ($1, $2, $3) ON CONFLICT DO NOTHING RETURNING 1", id, *mine
    ):
        return True
    if tuple(await tx.sql.fetchrow("SELECT person, digest FROM commands WHERE id = $1", id) or ()) != mine:
        raise Refusal("conflict", "This id belongs to a different command. Give each command a new id.")
    return False


async def execute(node: Node, person: Person, command: Command) -> None:
    began, outcome = time.monotonic(), "failed"
    try:
        async with node.engine.transaction() as tx:
            if await is_first(tx, command.id, person, msgspec.json.encode(command)):
                await HANDLERS[type(command)](command, tx, person, node)
            crash.point("command.before_commit")
        outcome = "done"
    except Refusal:
        outcome = "refused"
        raise
    finally:
        tallies.timings["command", str(command.__struct_config__.tag), outcome].add(time.monotonic() - began)
    crash.point("command.after_commit")
