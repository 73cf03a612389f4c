"""Who may read a board. Every request asks anew, so revoking, expiry and leaving a project act at once.

The key in a board's address is one of three things:
    its secret, which is enough by itself;
    its id, with a member's cookie or token;
    a member's pass. A sandboxed page sends no cookie for its images and players, so their addresses carry this.
"""

import hmac
import re
import time
from collections.abc import Mapping
from typing import NamedTuple
from uuid import UUID

from plait.accounts import origins, tokens
from plait.node import Node

PASS_SECONDS = 3600

_BOARD = """SELECT id, name, extract(epoch FROM published)::float FROM boards
    WHERE NOT revoked AND coalesce(expires > now(), true) AND """
_OF_MEMBER = f"""{_BOARD} id = $1 AND project IN (SELECT project FROM members WHERE person = $2)
    AND (SELECT NOT disabled FROM people WHERE id = $2)"""
_UUID = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"


class Visit(NamedTuple):
    board: UUID
    name: str
    published: float
    key: str
    media_key: str


def _pass(node: Node, board: str, person: str, until: int) -> str:
    claim = f"{board}.{person}.{until}"
    return f"{claim}.{node.vault.derive(f'board pass {claim}').rstrip('=')}"


async def admit(node: Node, headers: Mapping[str, str], key: str, *, for_media: bool) -> Visit | None:
    pool, row, media_key = node.engine.pool, None, key
    if re.fullmatch("[0-9a-f]{40}", key):
        row = await pool.fetchrow(f"{_BOARD} secret = $1", key)
    elif re.fullmatch(_UUID, key):
        credential = origins.credential(headers, node.config.url, writes=False)
        if session := await tokens.identify(pool, credential, node.config):
            row = await pool.fetchrow(_OF_MEMBER, key, session.person.id)
            media_key = _pass(node, key, session.person.id, int(time.time()) + PASS_SECONDS)
    elif for_media and (claim := re.fullmatch(rf"({_UUID})\.({_UUID})\.(\d{{10}})\.[\w-]+", key, re.ASCII)):
        board, person, until = claim[1], claim[2], int(claim[3])
        if until > time.time() and hmac.compare_digest(key, _pass(node, board, person, until)):
            row = await pool.fetchrow(_OF_MEMBER, board, person)
    return Visit(row[0], row[1], row[2], key, media_key) if row else None
