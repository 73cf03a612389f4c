import asyncio
import threading

from plait.files.computing import compute
from tests.support.waiting import until


async def test_a_transaction_keeps_speaking_for_as_long_as_its_thread_works(workspace):
    done, moments = threading.Event(), set()

    async def has_spoken_twice_more():
        [(moment,)] = await workspace.sql("SELECT query_start FROM pg_stat_activity WHERE pid = $1", pid)
        moments.add(moment)
        return len(moments) >= 3

    async with (await workspace.engine()).transaction() as tx:
        pid = await tx.sql.fetchval("SELECT pg_backend_pid()")
        computing = asyncio.create_task(compute(tx.sql, done.wait, 60))
        await until(has_spoken_twice_more)
        done.set()
        assert await computing is True
