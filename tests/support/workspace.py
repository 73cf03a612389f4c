"""A real Plait: `plait serve` in a process of its own, on its embedded PostgreSQL."""

import asyncio
import functools
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from itertools import count
from pathlib import Path

import aiohttp
from argon2 import PasswordHasher

from plait.accounts import people, tokens
from plait.chats import turns
from plait.chats.chat import Chat
from plait.embedded.postgres import Postgres
from plait_sync.database import open_pool
from plait_sync.engine import Engine
from tests.support.account import Account
from tests.support.launcher import kill_postgres
from tests.support.outside_service import OutsideService
from tests.support.scripted_model import ScriptedModel
from tests.support.waiting import until

ROOT = Path(__file__).parents[2]
PASSWORD = "correct horse battery"


@functools.cache
def password_hash():
    return PasswordHasher(time_cost=1, memory_cost=64, parallelism=1).hash(PASSWORD)


def reserve_port():
    """Holds a port against other tests, across restarts too. A server can still listen on it."""
    holder = socket.socket()
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", 0))
    return holder


class Workspace:
    @classmethod
    @asynccontextmanager
    async def running(cls, *arguments, **env):
        """`arguments` go to `plait serve`. A variable set to None is left out of the environment."""
        async with AsyncExitStack() as stack:
            self = cls()
            self.folder = Path(tempfile.mkdtemp(prefix="plait-test-"))
            stack.callback(shutil.rmtree, self.folder, ignore_errors=True)
            self.data, self.faults = self.folder / "data", self.folder / "faults"
            self.faults.mkdir()
            self.postgres = Postgres(self.data / "postgres")
            self.port = stack.enter_context(reserve_port()).getsockname()[1]
            self.url, self.sync_url = f"http://127.0.0.1:{self.port}", f"ws://127.0.0.1:{self.port}/sync"
            self.model, self.outside = await ScriptedModel.start(), await OutsideService.start()
            stack.push_async_callback(self.model.close)
            stack.push_async_callback(self.outside.close)
            self.http = await stack.enter_async_context(
                aiohttp.ClientSession(connector=aiohttp.TCPConnector(force_close=True))
            )
            self.env = {
                "PLAIT_MODEL_URL": self.model.openai_url,
                "PLAIT_MODEL": "scripted",
                "PLAIT_MODEL_KEY": self.model.key,
                "PLAIT_LOCAL_MODEL": "false",
                "PLAIT_SEARCH": "false",
                "PLAIT_SPEECH": "false",
                "PLAIT_ALLOW_PRIVATE": "127.0.0.1",
                "PLAIT_LOG_ERROR_TEXT": "true",
                "PLAIT_RETRY_SECONDS": "0.05",
                "PLAIT_TAKEOVER_SECONDS": "2",
                # Upkeep would add versions and compact logs in the middle of whichever test was running.
                "PLAIT_VERSION_SECONDS": "86400",
                "PLAIT_TEST_FAULTS": str(self.faults),
                "PLAIT_TEST_OUTSIDE": self.outside.url,
                **env,
            }
            self.arguments, self.processes, self.cleanup = arguments, [], AsyncExitStack()
            self._numbers, self._engine = count(1), None
            stack.push_async_callback(self._tear_down)
            await self.start()
            yield self

    @property
    def log(self):
        return (self.folder / "log").read_text()

    @property
    def setup_link(self):
        return re.findall(r"http\S+/setup#\S+", self.log)[-1]

    def launch(self, *arguments, **env):
        """Starts `plait` with this workspace's settings, writing to its log."""
        env = {name: value for name, value in {**os.environ, **self.env, **env}.items() if value is not None}
        command = [sys.executable, "-m", "tests.support.launcher", *arguments]
        with (self.folder / "log").open("a") as log:
            process = subprocess.Popen(
                command, cwd=ROOT, env=env, stdout=log, stderr=log, stdin=subprocess.DEVNULL
            )
        self.processes.append(process)
        return process

    async def _ready(self, process, url):
        async def is_ready():
            assert process.poll() is None, self.log
            with suppress(aiohttp.ClientError):
                async with self.http.get(f"{url}/healthz") as response:
                    return response.ok

        await until(is_ready, 120)

    async def start(self, **env):
        self.server = self.launch(
            "serve", "--data", self.data, "--port", str(self.port), *self.arguments, **env
        )
        await self._ready(self.server, self.url)

    async def start_worker(self, **env):
        before = self.log.count("The worker is running")
        worker = self.launch("worker", "--data", self.data, **env)
        await until(lambda: self.log.count("The worker is running") > before, 120)
        return worker

    async def start_node(self):
        """Another server on the same database. Returns its address."""
        port = self.cleanup.enter_context(reserve_port()).getsockname()[1]
        arguments = ("serve", "--data", self.data, "--port", str(port), "--no-worker")
        await self._ready(
            self.launch(*arguments, PLAIT_DATABASE_URL=self.postgres.url), f"http://127.0.0.1:{port}"
        )
        return f"127.0.0.1:{port}"

    async def exited(self, process=None):
        process = process or self.server
        await until(lambda: process.poll() is not None)
        return process.returncode

    async def kill(self, process=None):
        (process or self.server).kill()
        await self.exited(process)

    async def stop(self, process=None):
        (process or self.server).terminate()
        return await self.exited(process)

    @property
    def postgres_pid(self):
        return int(next((self.data / "postgres").rglob("postmaster.pid")).read_text().split()[0])

    def kill_postgres(self):
        kill_postgres(self.postgres_pid)

    def arm(self, point, action="kill"):
        """The next process to reach a crash point does `action`: kill, pause or postgres."""
        (self.faults / "arming").write_text(
            f"postgres {self.postgres_pid}" if action == "postgres" else action
        )
        (self.faults / "arming").rename(self.faults / point)

    async def sprung(self, point):
        await until(lambda: not (self.faults / point).exists())

    async def engine(self):
        """Direct access to the database, for set-up and for looking at what is stored."""
        if self._engine is None:
            self._engine = Engine(await open_pool(self.postgres.url), self.postgres.url)
        return self._engine

    async def sql(self, query, *arguments):
        return await (await self.engine()).pool.fetch(query, *arguments)

    async def account(self, name="owner", admin=False):
        name = f"{name} {next(self._numbers)}"
        async with (await self.engine()).transaction() as tx:
            person = await people.add(tx, name, password_hash())
            token = (await tokens.issue(tx.sql, person.id, "session")).token
            project = await tx.sql.fetchval(
                "UPDATE people SET admin = $2 WHERE id = $1 RETURNING project", person.id, admin
            )
        return Account(self, id=person.id, name=name, password=PASSWORD, token=token, project=str(project))

    def held_jobs(self):
        """The jobs that the server is running without the queue."""
        marks = self.faults.glob(f"held.{self.server.pid}.*")
        return {int(mark.suffix[1:]) for mark in marks}

    async def tidy(self):
        """Ends what a test left running, so that the next one finds the model quiet."""
        await self.cleanup.aclose()
        running = dict(await self.sql("SELECT id, job FROM chats WHERE job IS NOT NULL"))
        for id in running:
            async with (await self.engine()).transaction() as tx:
                chat = await Chat.load(tx, id)
                if chat.head.turn:
                    await turns.stop(chat, chat.head.turn)
                    await chat.save()

        async def quiet():
            """A job that has not ended may be about to ask the model."""
            query = "SELECT FROM pgqueuer WHERE entrypoint = 'title' OR id = ANY($1)"
            jobs = list(running.values())
            return not (self.held_jobs() & {*jobs} or await self.sql(query, jobs))

        self.model.reset()
        await until(quiet)
        self.model.reset()
        self.outside.reset()

    async def _tear_down(self):
        await self.cleanup.aclose()
        if self._engine:
            self._engine.pool.terminate()
        for process in reversed(self.processes):
            if process.poll() is None:
                process.send_signal(signal.SIGCONT)
                process.terminate()
                try:
                    await asyncio.to_thread(process.wait, 30)
                except subprocess.TimeoutExpired:
                    process.kill()
        # A server that was killed leaves its PostgreSQL running.
        with suppress(StopIteration, ProcessLookupError):
            os.kill(self.postgres_pid, signal.SIGQUIT)
