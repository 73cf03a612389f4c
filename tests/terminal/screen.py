"""`plait` on a real pseudo-terminal, read through a terminal emulator."""

import asyncio
import fcntl
import os
import pty
import struct
import termios
from contextlib import suppress

import pyte

from tests.support.waiting import until


class Terminal:
    @classmethod
    async def start(cls, plait, workspace, *arguments, rows=200, columns=100, **options):
        self = cls()
        self._fd, inner = pty.openpty()
        fcntl.ioctl(inner, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))
        self.screen, self.raw = pyte.HistoryScreen(columns, rows, history=1000), b""
        self.screen.write_process_input = self.press
        self._stream = pyte.ByteStream(self.screen)
        ends = dict.fromkeys(("stdin", "stdout", "stderr"), inner)
        self.running = await plait.start(*arguments, start_new_session=True, **ends, **options)
        asyncio.get_running_loop().add_reader(self._fd, self._read)
        for descriptor in (inner, self._fd):
            workspace.cleanup.callback(os.close, descriptor)
        workspace.cleanup.callback(asyncio.get_running_loop().remove_reader, self._fd)
        return self

    def _read(self):
        with suppress(OSError):
            self.raw += (data := os.read(self._fd, 2**16))
            self._stream.feed(data)

    @property
    def text(self):
        above = ("".join(row[x].data for x in range(self.screen.columns)) for row in self.screen.history.top)
        return "\n".join(line.rstrip() for line in [*above, *self.screen.display]).rstrip()

    def press(self, keys):
        os.write(self._fd, keys.encode())

    def enter(self, line):
        self.press(f"{line}\r")

    async def shows(self, text):
        with suppress(AssertionError):
            await until(lambda: text in self.text or "Traceback" in self.text)
        assert text in self.text, self.text

    async def is_idle(self):
        await until(lambda: self.text.endswith("\n\n>") or self.text == "\n>")
