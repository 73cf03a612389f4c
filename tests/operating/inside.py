"""A node in the test's own process, for running upkeep at a chosen moment."""

from plait.blobs.store import Blobs
from plait.config import Config
from plait.files import upkeep
from plait.node import Node
from plait.vault import Vault


async def node_of(workspace, **settings):
    vault, blobs = Vault.open(None, workspace.data / "secret.key"), Blobs.open(None, workspace.data)
    return Node(Config(**settings), workspace.data, await workspace.engine(), vault, None, blobs)


async def clean(workspace, **settings):
    node = await node_of(workspace, **settings)
    await upkeep.note_typing(node)
    await upkeep.clean(node)


def chunks_of(workspace, blob):
    return list((workspace.data / "blobs" / str(blob).replace("-", "")).glob("*"))


async def found(account, word):
    """The ids of the hits, or None while search is starting."""
    response = await account.request("GET", f"/api/search?q={word}")
    return [hit["id"] for hit in (await response.json())["hits"]] if response.ok else None
