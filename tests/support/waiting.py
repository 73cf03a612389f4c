"""Waits on conditions, so that no test depends on how fast the machine is."""

import asyncio
import inspect
import time


async def until(condition, seconds=45):
    """Returns the first true value of a plain or async function."""
    deadline, pause = time.monotonic() + seconds, 0.005
    while True:
        value = condition()
        if inspect.isawaitable(value):
            value = await value
        if value:
            return value
        if time.monotonic() > deadline:
            raise AssertionError(f"Still false after {seconds} s: {inspect.getsource(condition).strip()}")
        await asyncio.sleep(pause)
        pause = min(0.05, pause * 1.5)
