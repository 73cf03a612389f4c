"""What happens to the server, the workers and PostgreSQL. Every world on them feels it."""

import asyncio
import signal
from contextlib import suppress

import aiohttp
import psutil

from plait_sync.database import UNAVAILABLE
from tests.support.account import Refused
from tests.support.waiting import until

CRASH_POINTS = (
    "command.before_commit",
    "command.after_commit",
    "transaction.after_commit",
    "group.before_commit",
    "group.after_commit",
    "turn.claimed",
    "turn.mid_text",
    "turn.before_finish",
)


class Faults:
    def __init__(self, workspace):
        self._workspace = workspace
        self._workers = []

    async def start(self):
        await self._recover()
        self._bystander = await self._workspace.account("bystander")

    def plan(self, chance):
        """One of each kind, in an order and with details that `chance` picks."""
        kinds = [
            (self._kill_server,),
            (self._crash_at, chance.choice(CRASH_POINTS)),
            (self._pause_worker,),
            chance.choice([(self._kill_worker,), (self._kill_postgres,)]),
        ]
        chance.shuffle(kinds)
        return [(chance.uniform(0.1, 0.6), *kind) for kind in kinds]

    async def inflict(self, delay, fault, *details):
        await asyncio.sleep(delay)
        await fault(*details)
        await self._recover()

    async def deploy(self):
        """Ends the spare workers in good order."""
        while len(self._workers) > 1:
            await self._workspace.stop(self._workers.pop(0))

    async def _kill_server(self):
        await self._workspace.kill()

    async def _kill_worker(self):
        await self._workspace.kill(self._workers[0])

    async def _kill_postgres(self):
        self._workspace.kill_postgres()

    async def _crash_at(self, point):
        await self._spring(point, "kill")
        await until(lambda: any(each.poll() is not None for each in [self._workspace.server, *self._workers]))

    async def _pause_worker(self):
        """A worker stops in the middle of an answer, and wakes once its turns have been taken over."""
        await self.deploy()
        [sleeper] = self._workers
        await self._spring("turn.mid_text", "pause")
        await until(lambda: psutil.Process(sleeper.pid).status() == psutil.STATUS_STOPPED)
        jobs = [job for (job,) in await self._workspace.sql("SELECT job FROM chats WHERE claimed")]
        self._workers.append(await self._workspace.start_worker())

        async def taken_over():
            return not await self._workspace.sql("SELECT FROM chats WHERE job = ANY($1)", jobs)

        await until(taken_over)
        sleeper.send_signal(signal.SIGCONT)

    async def _spring(self, point, action):
        """A turn of its own reaches the point even if no world does."""
        chat = await self._bystander.new_chat()
        self._workspace.arm(point, action)
        with suppress(aiohttp.ClientError, Refused):
            await self._bystander.say(chat, "Hello")
        await self._workspace.sprung(point)

    async def _recover(self):
        workspace = self._workspace
        if workspace.server.poll() is not None:
            await workspace.start()

        async def is_up():
            with suppress(*UNAVAILABLE):
                await workspace.sql("SELECT")
                async with workspace.http.get(f"{workspace.url}/healthz") as response:
                    return response.ok

        await until(is_up)
        self._workers = [worker for worker in self._workers if worker.poll() is None]
        if not self._workers:
            self._workers.append(await workspace.start_worker())
