"""Runs a module in a child process, in the sandbox and under limits. `run` is the server's side, `serve` the child's."""

import asyncio
import os
import resource
import signal
import sys
from asyncio.subprocess import DEVNULL, PIPE
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import suppress
from pathlib import Path

from plait.documents import formats

AT_ONCE = 2
# None of the server's secrets, and no pool of threads whose stacks would count as memory.
_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "RAYON_NUM_THREADS": "1"}
# Expat already refuses outside entities and runaway expansion, and is much quicker than defusedxml.
_ENVIRONMENT["OPENPYXL_DEFUSEDXML"] = "False"

slots = asyncio.Semaphore(AT_ONCE)
"""Hold one around `run`."""


async def run(
    module: str,
    request: bytes | AsyncIterator[bytes],
    *arguments: str,
    max_bytes: int,
    seconds: float | None = None,
    descriptors: Sequence[int] = (),
    reads: Sequence[Path] = (),
    writes: Sequence[Path] = (),
) -> bytes:
    """Gives nothing if the child fails or writes too much. Raises `TimeoutError`.

    Besides code and fonts, the child sees only the paths in `reads` and `writes`.
    """
    # Children import this module too, and need none of that.
    from plait.sandbox import parsers

    wrapper = await parsers.wrapper(reads, writes)
    command = (*wrapper, sys.executable, "-I", "-m", module, *arguments)
    child = await asyncio.create_subprocess_exec(
        *command,
        stdin=PIPE,
        stdout=PIPE,
        stderr=DEVNULL,
        env=_ENVIRONMENT,
        pass_fds=descriptors,
        start_new_session=True,
    )
    assert child.stdin and child.stdout
    output = bytearray()
    try:
        async with asyncio.timeout(seconds or formats.SECONDS):
            if isinstance(request, bytes):
                child.stdin.write(request)
            else:
                async for piece in request:
                    child.stdin.write(piece)
                    await child.stdin.drain()
            child.stdin.close()
            while piece := await child.stdout.read(2**20):
                output += piece
                if len(output) > max_bytes:
                    return b""
            return b"" if await child.wait() else bytes(output)
    except ConnectionError:
        return b""
    finally:
        if child.returncode is None:
            # The whole group, since a sandbox that is still starting would outlive bubblewrap.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(child.pid, signal.SIGKILL)
        # Waiting lasts until the pipes close, which one with unread output never does.
        await child.stdout.read()
        await child.wait()


def serve(
    answer: Callable[[bytes], bytes],
    cpu_seconds: int = formats.SECONDS,
    memory_bytes: int = formats.MEMORY_BYTES,
) -> None:
    _confine(cpu_seconds, memory_bytes)
    output, sys.stdout = sys.stdout.buffer, sys.stderr
    output.write(answer(sys.stdin.buffer.read()))
    output.flush()
    # The libraries' own clean-up would only keep the server waiting.
    os._exit(0)


def _confine(cpu_seconds: int, memory_bytes: int) -> None:
    # The server's own clock stops it sooner, unless the server has died.
    resource.setrlimit(resource.RLIMIT_CPU, (cpu_seconds, cpu_seconds))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError):  # macOS has no such limit
        resource.setrlimit(resource.RLIMIT_DATA, (memory_bytes, memory_bytes))
    os.nice(5)
    if "PLAIT_CONFINED" in os.environ:
        from plait.sandbox.guest import enter

        enter.restrict_system_calls()

    def refuse_reaching_out(event: str, _: object) -> None:
        if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo"):
            raise PermissionError("Work on a document uses no network.")

    sys.addaudithook(refuse_reaching_out)
