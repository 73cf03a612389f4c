"""The `plait` command in a process of its own, as one person runs it."""

import asyncio
import os
import sys
from contextlib import suppress
from typing import NamedTuple

from tests.support.waiting import until
from tests.support.workspace import ROOT


class Result(NamedTuple):
    code: int
    out: str
    err: str


class Running:
    def __init__(self, process):
        self.process, self.out, self.err = process, "", ""
        self._reading = asyncio.gather(self._read(process.stdout, "out"), self._read(process.stderr, "err"))

    async def _read(self, stream, name):
        data = b""
        while stream and (piece := await stream.read(2**16)):
            data += piece
            setattr(self, name, data.decode(errors="replace"))

    async def says(self, text):
        await until(lambda: text in self.out + self.err or self._reading.done())
        assert text in self.out + self.err

    async def result(self):
        code = await asyncio.wait_for(self.process.wait(), 90)
        await self._reading
        assert "Traceback" not in self.err, self.err
        return Result(code, self.out, self.err)

    async def kill(self):
        with suppress(ProcessLookupError):
            self.process.kill()
        await self.process.wait()


class CommandLine:
    """`home` is the person's home folder. The account's token and server are in the environment."""

    def __init__(self, account, home):
        self._workspace = account.workspace
        self.env = {
            **{name: value for name, value in os.environ.items() if not name.startswith(("PLAIT_", "XDG_"))},
            "HOME": str(home),
            "PLAIT_URL": account.workspace.url,
            "PLAIT_TOKEN": account.token,
            "TERM": "xterm",
        }

    async def start(self, *arguments, input=b"", env=(), **options):
        env = {name: value for name, value in {**self.env, **dict(env)}.items() if value is not None}
        program = ["-c", "from plait.cli import main; main(prog_name='plait')"]
        if "PLAIT_TEST_FAULTS" in env:
            program = ["-m", "tests.support.launcher"]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), asyncio.subprocess.PIPE)
        process = await asyncio.create_subprocess_exec(
            sys.executable, *program, *map(str, arguments), cwd=ROOT, env=env, **pipes | options
        )
        running = Running(process)
        self._workspace.cleanup.push_async_callback(running.kill)
        if process.stdin:
            process.stdin.write(input)
            process.stdin.close()
        return running

    async def run(self, *arguments, **options):
        return await (await self.start(*arguments, **options)).result()
