"""Keeps a chat's session with an MCP server between calls, since some servers hold state and programs start slowly."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar
from uuid import UUID

from mcp import Client

from plait.agent.tools.tool import ToolError
from plait.node import Node
from plait.outside import mcp_session
from plait.outside.mcp_session import Broken
from plait.outside.services import Service

IDLE_SECONDS = 300
MAX_IDLE = 8

T = TypeVar("T")
Job = Callable[[Client], Awaitable[T]]

_idle: dict[tuple[UUID, str], "Session"] = {}
_tasks: set[asyncio.Task[str]] = set()


class Session:
    """The SDK must be entered and left in one task, so that task does the jobs."""

    def __init__(self, node: Node, service: Service, chat: UUID) -> None:
        self.is_used, self._key = False, (chat, service.version)
        self._jobs: asyncio.Queue[tuple[Job[Any], asyncio.Future[Any]] | None] = asyncio.Queue()
        self._task = asyncio.create_task(self._serve(node, service))
        _tasks.add(self._task)
        self._task.add_done_callback(_tasks.remove)

    async def _serve(self, node: Node, service: Service) -> str:
        """Gives the cause of its end."""
        try:
            async with mcp_session.opened(node, service) as client:
                while waiting := await self._jobs.get():
                    job, reply = waiting
                    try:
                        reply.set_result(await job(client))
                    except ToolError as error:
                        reply.set_result(error)
        except (Broken, ToolError) as error:
            return str(error)
        return f"The session with {service.name} has ended."

    async def do(self, job: Job[T]) -> T:
        """Raises `Broken`, or the job's `ToolError`. Cancelling it ends the session."""
        reply: asyncio.Future[T | ToolError] = asyncio.get_running_loop().create_future()
        self._jobs.put_nowait((job, reply))
        either: list[asyncio.Future[Any]] = [reply, self._task]
        try:
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        except asyncio.CancelledError:
            self._task.cancel()
            raise
        if not reply.done():
            raise Broken(self._task.result())
        if isinstance(result := reply.result(), ToolError):
            raise result
        return result

    def put_back(self) -> None:
        if self._task.done() or self._task.cancelling():
            return
        if other := _idle.get(self._key):
            other.end()
        self.is_used, _idle[self._key] = True, self
        self._timer = asyncio.get_running_loop().call_later(IDLE_SECONDS, self.end)
        if len(_idle) > MAX_IDLE:
            next(iter(_idle.values())).end()

    def wake(self) -> "Session":
        self._timer.cancel()
        return _idle.pop(self._key)

    def end(self) -> None:
        self.wake()._jobs.put_nowait(None)


def take(node: Node, service: Service, chat: UUID) -> Session:
    kept = _idle.get((chat, service.version))
    return kept.wake() if kept else Session(node, service, chat)
