"""Three nodes and two workers behind nginx, each with a data folder of its own, and what can happen to them."""

import asyncio
import os
import signal
from contextlib import AsyncExitStack, suppress

from plait_sync import bus
from plait_sync.database import UNAVAILABLE
from tests.simulation.forking import Fork
from tests.simulation.services import Nginx, Seaweed, Valkey
from tests.support.waiting import until
from tests.support.workspace import Workspace, reserve_port

NODES, WORKERS = 3, 2


class Member:
    def __init__(self, cluster, verb, number, ports):
        self._cluster, self.verb, self.data = cluster, verb, cluster.folder / f"{verb}-{number}"
        self.port, metrics = (ports.enter_context(reserve_port()).getsockname()[1] for _ in range(2))
        self.url, self.sync_url = f"http://127.0.0.1:{self.port}", f"ws://127.0.0.1:{self.port}/sync"
        self._env, self.metrics_url = {"PLAIT_METRICS_PORT": str(metrics)}, f"http://127.0.0.1:{metrics}"

    async def start(self, **env):
        options = ["--port", str(self.port), "--no-worker"] if self.verb == "serve" else []
        self.process = self._cluster.launch(self.verb, "--data", self.data, *options, **self._env | env)
        await self._cluster._ready(self.process, self.url if self.verb == "serve" else self.metrics_url)

    async def restart(self):
        assert await self._cluster.stop(self.process) == 0
        await self.start()

    async def crash(self):
        await self._cluster.kill(self.process)
        await self.start()

    async def metric(self, name):
        async with self._cluster.http.get(f"{self.metrics_url}/metrics") as response:
            lines = (await response.text()).splitlines()
        return next(float(line.split()[1]) for line in lines if line.startswith(f"plait_{name} "))


class Cluster(Workspace):
    """`url` is nginx's. The bus is Valkey unless PLAIT_VALKEY_URL is given as None."""

    async def start(self):
        self._services = services = AsyncExitStack()
        self.nodes = [Member(self, "serve", number, services) for number in range(NODES)]
        self.workers = [Member(self, "worker", number, services) for number in range(WORKERS)]
        self.members = [*self.nodes, *self.workers]
        self.valkey, self.seaweed = Valkey(self.folder), Seaweed(self.folder)
        self.nginx = Nginx(self.folder, self.port, [node.port for node in self.nodes])
        services.push_async_callback(self.postgres.stop)
        async with asyncio.TaskGroup() as group:
            group.create_task(self.postgres.start())
            for service in (self.valkey, self.seaweed, self.nginx):
                group.create_task(services.enter_async_context(service))
        shared = {"PLAIT_DATABASE_URL": self.postgres.url, "PLAIT_SECRET_KEY": "the cluster's secret"}
        self.env = shared | self.valkey.env | self.seaweed.env | self.env
        # All start on an empty database at once, and race to migrate it and to mark the store.
        await asyncio.gather(*(member.start() for member in self.members))

    def launch(self, *arguments, **env):
        env = {name: value for name, value in {**os.environ, **self.env, **env}.items() if value is not None}
        self.processes.append(process := Fork(arguments, env, self.folder / "log"))
        return process

    def held_jobs(self):
        """Its nodes run no turns, so every job is in the queue."""
        return set()

    async def hears(self, expected):
        """Waits until every process says that it does, or does not, hear the others."""

        async def agreed():
            return {await member.metric("bus_up") for member in self.members} == {expected}

        await until(agreed)

    async def _tear_down(self):
        for process in self.processes:
            process.terminate()
        try:
            await super()._tear_down()
        finally:
            await self._services.aclose()


class ClusterFaults:
    def __init__(self, cluster):
        self._cluster = cluster

    async def start(self):
        pass

    def plan(self, chance):
        cluster = self._cluster
        kinds = [
            (self._roll,),
            (self._crash, chance.choice(cluster.nodes), chance.choice(cluster.workers)),
            (self._restart_postgres,),
            (self._lose_bus, chance.choice([signal.SIGKILL, signal.SIGSTOP])),
        ]
        chance.shuffle(kinds)
        return [(chance.uniform(0.1, 0.6), *kind) for kind in kinds]

    async def inflict(self, delay, fault, *details):
        await asyncio.sleep(delay)
        await fault(*details)

        async def is_up():
            with suppress(*UNAVAILABLE):
                await self._cluster.sql("SELECT")
                async with self._cluster.http.get(f"{self._cluster.url}/healthz") as response:
                    return response.ok

        await until(is_up)

    async def deploy(self):
        assert [member for member in self._cluster.members if member.process.poll() is not None] == []

    async def _roll(self):
        async def one_by_one(members):
            for member in members:
                await member.restart()

        await asyncio.gather(one_by_one(self._cluster.nodes), one_by_one(self._cluster.workers))

    async def _crash(self, *members):
        await asyncio.gather(*(member.crash() for member in members))

    async def _restart_postgres(self):
        await self._cluster.postgres.stop()
        await self._cluster.postgres.start()

    async def _lose_bus(self, how):
        """Valkey dies, or hangs with its connections open. NOTIFY's listeners are cut off again and again."""
        cluster = self._cluster
        if cluster.env["PLAIT_VALKEY_URL"] is None:
            for _ in range(20):
                await cluster.sql(
                    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE query = $1",
                    f'LISTEN "{bus.CHANNEL}"',
                )
                await asyncio.sleep(0.1)
        else:
            cluster.valkey.process.send_signal(how)
            await cluster.hears(False)
            await asyncio.sleep(1)
            await cluster.valkey.kill()
            await cluster.valkey.start()
        await cluster.hears(True)
