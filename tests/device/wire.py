"""A network between one device and the server, which a test can break frame by frame."""

import asyncio
from contextlib import suppress

import msgspec
from websockets import ConnectionClosed, InvalidHandshake
from websockets.asyncio.client import connect
from websockets.asyncio.server import serve

PLAIN = {"compression": None, "max_size": None, "ping_interval": None, "close_timeout": 1}
# Close codes that say something to a device. Any other end is passed on as a broken connection.
SPOKEN = {1009, 1012, 1013, 4400, 4401, 4426}


class Wire:
    """`copies(frame)` says how often a frame arrives. As in TCP, a lost frame ends its connection."""

    def __init__(self, upstream):
        self.copies = lambda frame: 1
        self.connections = 0
        self.protocol = None
        """A version for the device to claim in place of its own."""
        self._upstream = upstream.replace("http", "ws", 1)
        self._offline = False
        self._last = False
        self._sockets = set()
        self._silent = set()

    @classmethod
    async def start(cls, upstream):
        wire = cls(upstream)
        wire._server = await serve(wire._relay, "127.0.0.1", 0, process_request=wire._admit, **PLAIN)
        wire.url = f"http://127.0.0.1:{wire._server.sockets[0].getsockname()[1]}"
        return wire

    async def close(self):
        self.unplug()
        self._server.close()
        await self._server.wait_closed()

    def cut(self):
        for socket in self._sockets:
            socket.transport.abort()

    def cut_after_this(self):
        """For `copies`: the frame arrives, and is its connection's last."""
        self._last = True

    def unplug(self):
        self._offline = True
        self.cut()

    def plug_in(self):
        self._offline = False

    def silence(self):
        """The open connections stay open and carry nothing, as after a phone's sleep."""
        self._silent = set(self._sockets)

    @property
    def is_silent(self):
        return bool(self._silent & self._sockets)

    def lose_next(self, kind):
        """Returns a list that will hold the lost frame."""
        lost = []

        def copies(frame):
            if lost or frame["type"] != kind:
                return 1
            lost.append(frame)
            return 0

        self.copies = copies
        return lost

    def _admit(self, device, request):
        return device.respond(503, "Offline") if self._offline else None

    async def _relay(self, device):
        headers = [("Authorization", value) for value in device.request.headers.get_all("Authorization")]
        self._sockets.add(device)
        try:
            address = self._upstream + device.request.path
            if self.protocol is not None:
                address += f"&protocol={self.protocol}"
            async with connect(address, additional_headers=headers, proxy=None, **PLAIN) as server:
                self.connections += 1
                await asyncio.gather(self._carry(device, server), self._carry(server, device))
        except (OSError, EOFError, InvalidHandshake):
            device.transport.abort()
        finally:
            self._sockets.remove(device)

    async def _carry(self, source, target):
        with suppress(ConnectionClosed):
            async for data in source:
                if self._silent & {source, target}:
                    continue
                copies = 0 if self._offline else self.copies(msgspec.msgpack.decode(data))
                last, self._last = self._last or not copies, False
                for _ in range(copies):
                    await target.send(data)
                if last:
                    break
        if target in self._silent:
            return
        if source.close_code in SPOKEN:
            await target.close(source.close_code)
        # Frames that were passed on before the loss still arrive.
        target.transport.close()
        source.transport.abort()
