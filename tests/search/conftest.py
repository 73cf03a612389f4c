"""These tests share a server that runs its own Meilisearch, as it does by default."""

import pytest

from tests.search.embedding_server import EmbeddingServer
from tests.support.workspace import Workspace


@pytest.fixture(scope="session")
async def embeddings():
    async with EmbeddingServer.running() as server:
        yield server


@pytest.fixture(scope="session")
async def shared_workspace(embeddings):
    async with Workspace.running(
        PLAIT_SEARCH=None, PLAIT_EMBEDDING_PRICE="2", **embeddings.settings
    ) as workspace:
        yield workspace
