"""A node in the test's own process, for running upkeep at a chosen moment."""

from plait.blobs import sweeping
from plait.blobs.store import Blobs
from plait.config import Config
from plait.files import upkeep
from plait.node import Node
from plait.vault import Vault
from tests.support.waiting import until


async def node_of(workspace, **settings):
    vault, blobs = Vault.open(None, workspace.data / "secret.key"), Blobs.open(None, workspace.data)
    return Node(Config(**settings), workspace.data, await workspace.engine(), vault, None, blobs)


async def clean(workspace, *, during_backup=False, **settings):
    async def is_free():
        """Clean-up gives way to a lock that a closed connection has yet to let go of."""
        query = "SELECT FROM pg_locks WHERE locktype = 'advisory' AND (classid::bigint << 32 | objid::bigint) = $1"
        return during_backup or not await workspace.sql(query, sweeping.LOCK)

    node = await node_of(workspace, **settings)
    await upkeep.note_typing(node)
    await until(is_free)
    await upkeep.clean(node)


def chunks_of(workspace, blob):
    return list((workspace.data / "blobs" / str(blob).replace("-", "")).glob("*"))


async def found(account, word):
    """The ids of the hits, or None while search is starting."""
    response = await account.request("GET", f"/api/search?q={word}")
    return [hit["id"] for hit in (await response.json())["hits"]] if response.ok else None
