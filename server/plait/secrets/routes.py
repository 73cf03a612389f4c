"""The protected form. A value comes in over HTTP alone, since commands and documents are kept on devices."""

from typing import Annotated
from uuid import UUID

from litestar import delete, get, post, put
from litestar.params import Parameter
from msgspec import Struct

from plait.accounts.tokens import Session
from plait.chats import card_commands, turns
from plait.chats.chat import editing
from plait.chats.shape import ToolPart
from plait.node import Node
from plait.secrets import store
from plait.secrets.store import Secret, SecretName
from plait_sync.problems import Refusal


class NewSecret(Struct, forbid_unknown_fields=True):
    name: SecretName
    value: str
    project: UUID | None = None
    """None keeps it for its author alone."""


class GivenSecret(Struct, forbid_unknown_fields=True):
    message_id: UUID
    part: int
    value: str
    shared: bool = False
    """Whether it goes to the project's vault."""


@get("/secrets", summary="List the names in your vault or a project's")
async def list_secrets(node: Node, session: Session, project: UUID | None = None) -> list[Secret]:
    return await store.listed(node.engine.pool, session.person, project)


@put("/secrets", status_code=204, summary="Store or replace a secret")
async def put_secret(data: NewSecret, node: Node, session: Session) -> None:
    async with node.engine.transaction() as tx:
        await store.put(tx.sql, node.vault, session.person, data.project, data.name, data.value)


@delete("/secrets/{name:str}", summary="Delete a secret")
async def delete_secret(
    name: Annotated[str, Parameter(pattern=r"^[\w-]+$")],
    node: Node,
    session: Session,
    project: UUID | None = None,
) -> None:
    async with node.engine.transaction() as tx:
        await store.remove(tx.sql, session.person, project, name)


@post("/chats/{id:uuid}/secret", status_code=204, summary="Store the secret that the agent asked for")
async def give_secret(id: UUID, data: GivenSecret, node: Node, session: Session) -> None:
    person = session.person
    async with node.engine.transaction() as tx, editing(tx, person, id) as chat:
        answer = await chat.find(data.message_id)
        call, turn = answer.part(data.part, ToolPart), chat.head.turn
        if not (call and call.secret and call.status == "question" and turn):
            raise Refusal("conflict", "This request is no longer open, so nothing was stored.")
        if not data.shared and person.id != turn.person.id:
            raise Refusal(
                "forbidden",
                f"The agent is working for {turn.person.name}, so it needs their own secret or the project's.",
            )
        project = chat.head.project if data.shared else None
        await store.put(tx.sql, node.vault, person, project, call.secret, data.value)
        call.by = person
        turns.end_call(answer, data.part, call, "done", f"{call.secret} is now in the vault.")
        await card_commands.go_on(chat, answer)


ROUTES = [list_secrets, put_secret, delete_secret, give_secret]
