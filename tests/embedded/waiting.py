import asyncio

import psutil


async def until(condition):
    async with asyncio.timeout(120):
        while not condition():
            await asyncio.sleep(0.01)


def is_gone(process):
    """True for a zombie too, as a container may have nothing that reaps orphans."""
    try:
        return not process.is_running() or not process.cmdline()
    except psutil.NoSuchProcess:
        return True
