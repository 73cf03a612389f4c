"""The product, as the sync engine and the HTTP routes see it: sign-in, rights and commands."""

import operator
from collections.abc import Mapping
from functools import reduce
from typing import Any
from uuid import UUID

import msgspec

import plait.boards.commands
import plait.chats.card_commands
import plait.chats.commands
import plait.chats.message_commands
import plait.crew.agent_commands
import plait.crew.chat_commands
import plait.crew.proposals
import plait.files.batches
import plait.files.commands
import plait.inbox.commands
import plait.projects.commands
import plait.projects.deleting
import plait.schedules.commands
import plait.skills.commands
import plait.speech.dictation
import plait.tables.commands
import plait.transfer.moving  # noqa: F401
from plait import commands, rights
from plait.accounts import origins, tokens
from plait.node import Node
from plait_sync.frames import Person
from plait_sync.problems import Refusal
from plait_sync.session import Grant

AnyCommand: Any = reduce(operator.or_, sorted(commands.HANDLERS, key=lambda kind: kind.__name__))
_decode = msgspec.json.Decoder(AnyCommand).decode


class Host:
    def __init__(self, node: Node) -> None:
        self._node = node

    def credential(self, headers: Mapping[str, str], token: str | None) -> str:
        origins.check_host(headers, self._node.config.url)
        return token or origins.credential(headers, self._node.config.url, writes=True)

    async def identify(self, credential: str) -> Person | None:
        account = await tokens.identify(self._node.engine.pool, credential, self._node.config)
        return account.person if account else None

    async def grants(self, person: Person, docs: list[str]) -> dict[str, Grant]:
        return await rights.grants(self._node.engine.pool, person, docs)

    async def execute(self, person: Person, command: str | bytes) -> UUID:
        try:
            decoded: commands.Command = _decode(command)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise Refusal("invalid", f"The command is not valid: {error}") from None
        await commands.execute(self._node, person, decoded)
        return decoded.id
