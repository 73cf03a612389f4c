"""Moves large files' bytes beside the mirror's passes, so that other changes do not wait for them.

A transfer changes neither the folder nor the project. A later pass asks for it again, and acts on its result.
"""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple, TypeVar

LARGE_BYTES = 2**18
_AT_ONCE = 4

T = TypeVar("T")


class _Transfer(NamedTuple):
    version: object
    task: asyncio.Task[Any]


class Transfers:
    def __init__(self, ended: Callable[[], None]) -> None:
        self._ended, self._turns = ended, asyncio.Semaphore(_AT_ONCE)
        self._begun: dict[str, _Transfer] = {}
        self._wanted: set[str] = set()

    def __contains__(self, name: str) -> bool:
        return name in self._begun

    def __bool__(self) -> bool:
        return bool(self._begun)

    async def result(
        self, name: str, version: object, size: int, work: Callable[[], Awaitable[T]]
    ) -> T | None:
        """None while the work goes on. Work on another version under this name is given up."""
        self._wanted.add(name)
        if name not in self._begun or self._begun[name].version != version:
            await self._drop({name})
            if size <= LARGE_BYTES:
                return await work()
            self._begun[name] = _Transfer(version, task := asyncio.create_task(self._in_turn(work)))
            task.add_done_callback(lambda task: task.cancelled() or self._ended())
        return self._begun.pop(name).task.result() if self._begun[name].task.done() else None

    async def _in_turn(self, work: Callable[[], Awaitable[T]]) -> T:
        async with self._turns:
            return await work()

    async def sweep(self) -> None:
        """Gives up whatever has not been asked for since the last sweep."""
        wanted, self._wanted = self._wanted, set()
        await self._drop(self._begun.keys() - wanted)
        if any(transfer.task.done() for transfer in self._begun.values()):
            self._ended()

    async def close(self) -> None:
        await self._drop(set(self._begun))

    async def _drop(self, names: set[str]) -> None:
        tasks = [self._begun.pop(name).task for name in names if name in self._begun]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
