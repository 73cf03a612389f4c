"""Ways into a running Plait, for tests that must hold it at one moment or see what it keeps."""

import asyncio
from contextlib import asynccontextmanager
from types import SimpleNamespace

import asyncpg

from plait.config import Config
from plait.host import Host
from plait_sync import log
from plait_sync.database import open_pool
from plait_sync.door import Door
from plait_sync.engine import Engine
from tests.support.waiting import until
from tests.sync.line import text_of


class InnerNode:
    """Another node on a workspace's database, in the test's own process. It serves only sockets."""

    @classmethod
    async def start(cls, workspace):
        self, url = cls(), workspace.postgres.url
        self.engine = Engine(await open_pool(url), url)
        self.host = Host(SimpleNamespace(config=Config(), engine=self.engine))
        self.door = Door(self.engine, self.host, lambda name: f"file:{name}")
        self._server = await asyncio.get_running_loop().create_server(self.door.protocol, "127.0.0.1", 0)
        self.url = f"ws://127.0.0.1:{self._server.sockets[0].getsockname()[1]}/sync"
        self._loops = [asyncio.create_task(loop) for loop in (self.engine.run(), self.door.run())]
        workspace.cleanup.push_async_callback(self._close)
        return self

    @property
    def unsent_bytes(self):
        return sum(socket._transport.get_write_buffer_size() for socket in self.door.sockets)

    async def _close(self):
        self._server.close()
        for loop in self._loops:
            assert loop.cancel(), loop.exception()
        await asyncio.wait(self._loops)
        self.engine.pool.terminate()


@asynccontextmanager
async def locked(workspace, doc):
    """Nothing commits to the document within the block."""
    connection = await asyncpg.connect(workspace.postgres.url)
    try:
        async with connection.transaction():
            assert await log.lock(connection, doc)
            yield
    finally:
        await connection.close()


async def someone_waits_for_a_lock(workspace):
    await until(lambda: workspace.sql("SELECT 1 FROM pg_locks WHERE NOT granted"))


async def stored_text(workspace, doc):
    return text_of(*(await log.load((await workspace.engine()).pool, doc)).updates)


async def log_length(workspace, doc):
    return len(await workspace.sql("SELECT FROM document_log WHERE doc = $1", doc))


async def compact(workspace, doc):
    await log.compact((await workspace.engine()).pool, doc)
