"""Kills one of a workspace's processes at a crash point, and starts again what an operator would."""

import signal

import psutil

from plait_sync.database import UNAVAILABLE
from tests.support.waiting import until

COMMAND_POINTS = ["command.before_commit", "command.after_commit"]
GROUP_POINTS = ["group.before_commit", "group.after_commit"]
COMPACTION_POINTS = ["compaction.before_commit"]
TURN_POINTS = ["turn.claimed", "turn.mid_text", "turn.before_finish"]
CREW_POINTS = ["crew.before_report", "crew.after_report"]
SCHEDULE_POINTS = ["schedule.before_commit", "schedule.after_commit", "hook.after_commit"]
TRANSACTION_POINTS = ["transaction.before_commit", "transaction.after_commit"]


class Site:
    def __init__(self, workspace):
        self._workspace = workspace

    @property
    def workers(self):
        return [p for p in self._workspace.processes if "worker" in p.args and p.poll() is None]

    async def revive(self):
        workspace = self._workspace
        if workspace.server.poll() is not None:
            await workspace.start()
        if "--no-worker" in workspace.arguments and not self.workers:
            await workspace.start_worker()

    def arm(self, point, victim):
        self._point, self._victim, self._postgres = point, victim, self._workspace.postgres_pid
        self._process = self.workers[0] if victim == "worker" else self._workspace.server
        self._workspace.arm(point, "postgres" if victim == "postgres" else "kill")

    async def recover(self):
        """Waits for the victim to die at the armed point, and for everything to be running again."""
        await self._workspace.sprung(self._point)
        if self._victim == "postgres":
            await until(self._has_new_postgres)
        else:
            assert await self._workspace.exited(self._process) == -signal.SIGKILL
            await self.revive()

    async def _has_new_postgres(self):
        try:
            if self._workspace.postgres_pid == self._postgres:
                return False
            await self._workspace.sql("SELECT")
        except (*UNAVAILABLE, StopIteration, IndexError):
            return False
        async with self._workspace.http.get(f"{self._workspace.url}/healthz") as response:
            return response.ok


async def paused(process):
    await until(lambda: psutil.Process(process.pid).status() == psutil.STATUS_STOPPED)
