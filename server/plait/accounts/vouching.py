"""Keeps asking the OpenID Connect provider about linked accounts, so that someone removed there is shut out here."""

import asyncio
from contextlib import suppress

import structlog

from plait.accounts import identities, tokens
from plait.accounts.identities import Provider
from plait.audit import log as audit
from plait.node import Node
from plait_sync.database import UNAVAILABLE
from plait_sync.problems import Refusal

ASKING_MINUTES = 15
UNCONFIRMED_DAYS = 7
_ROUND_SECONDS = 60

# A refresh token may work only once, so a node claims it before using it.
_CLAIM = """UPDATE identities SET asked = now() WHERE (issuer, subject) = (
    SELECT issuer, subject FROM identities WHERE issuer = $1 AND sealed_refresh IS NOT NULL
    AND asked < now() - make_interval(mins => $2) ORDER BY asked LIMIT 1 FOR UPDATE SKIP LOCKED)
RETURNING subject, sealed_refresh"""
# An outage says nothing about anyone, so it leaves everyone whom the provider could confirm a day in hand.
_EXCUSE = """UPDATE identities SET vouched = now() - make_interval(days => $2)
WHERE issuer = $1 AND sealed_refresh IS NOT NULL AND vouched < now() - make_interval(days => $2)"""
# Another node may be asking about someone at this moment.
_LAPSE = """UPDATE people SET lapsed = true FROM identities JOIN sign_in_settings USING (issuer)
WHERE id = person AND NOT lapsed AND coalesce(vouched < now() - make_interval(days => $1), true)
    AND (sealed_refresh IS NULL OR (vouched < asked AND asked < now() - interval '1 minute'))
RETURNING id::text, name"""

logger = structlog.get_logger()


async def run(node: Node) -> None:
    while True:
        await asyncio.sleep(_ROUND_SECONDS)
        try:
            with suppress(*UNAVAILABLE):
                await review(node)
        except Exception:
            logger.exception("Accounts could not be checked with the OpenID Connect provider")


async def review(node: Node) -> None:
    if (provider := await identities.provider(node)) is None:
        return
    while claimed := await node.engine.pool.fetchrow(_CLAIM, provider.issuer, ASKING_MINUTES):
        try:
            await _ask(node, provider, *claimed)
        except Refusal as refusal:
            logger.warning("The OpenID Connect provider does not confirm an account", cause=str(refusal))
            if refusal.code == "unavailable":
                await node.engine.pool.execute(_EXCUSE, provider.issuer, UNCONFIRMED_DAYS - 1)
                break
    async with node.engine.transaction() as tx:
        for person, name in await tx.sql.fetch(_LAPSE, UNCONFIRMED_DAYS):
            await tokens.end_sessions(tx, person)
            await audit.record(tx.sql, None, "account.lapsed", name)


async def _ask(node: Node, provider: Provider, subject: str, sealed: bytes) -> None:
    from plait.accounts import oidc

    if (old := node.vault.unseal(sealed)) is None:
        return
    new = await oidc.renew(provider, old)
    # A sign-in meanwhile has brought a newer token, and the last word.
    await node.engine.pool.execute(
        """UPDATE identities SET sealed_refresh = $4, vouched = CASE WHEN $4::bytea IS NOT NULL THEN now() END
        WHERE (issuer, subject, sealed_refresh) = ($1, $2, $3)""",
        *(provider.issuer, subject, sealed, node.vault.seal(new) if new else None),
    )
