"""The network between a browser and the server, which a test can cut."""

import asyncio
import contextlib


class Network:
    """Stands in for a workspace: pages open its `url`."""

    def __init__(self, port):
        self._port = port
        self._writers = set()
        self._up = True
        self.passes_websockets = True

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._carry, "127.0.0.1", 0)
        self.url = f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *_):
        self.cut()
        self._server.close()

    def cut(self):
        self._up = False
        for writer in self._writers:
            writer.transport.abort()

    def restore(self):
        self._up = True

    async def _carry(self, reader, writer):
        with contextlib.ExitStack() as stack, contextlib.suppress(OSError, asyncio.IncompleteReadError):
            self._track(writer, stack)
            request = await reader.readuntil(b"\r\n\r\n")
            if not self._up:
                return
            if b"upgrade: websocket" in request.lower() and not self.passes_websockets:
                writer.write(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")
                return
            answers, requests = await asyncio.open_connection("127.0.0.1", self._port)
            self._track(requests, stack)
            requests.write(request)
            await asyncio.gather(_pump(reader, requests), _pump(answers, writer))

    def _track(self, writer, stack):
        self._writers.add(writer)
        stack.callback(self._writers.discard, writer)
        stack.callback(writer.close)


async def _pump(reader, writer):
    with contextlib.closing(writer), contextlib.suppress(OSError):
        while chunk := await reader.read(65536):
            writer.write(chunk)
            await writer.drain()
