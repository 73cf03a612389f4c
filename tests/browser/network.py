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
        # For a page with no service worker to hold the app, a cut would race with each script that loads on demand.
        self.spares_assets = False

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
            stack.callback(writer.close)
            request = await reader.readuntil(b"\r\n\r\n")
            if not (self.spares_assets and request.startswith(b"GET /assets/")):
                if not self._up:
                    return
                self._writers.add(writer)
                stack.callback(self._writers.discard, writer)
            if b"upgrade: websocket" in request.lower() and not self.passes_websockets:
                writer.write(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")
                return
            if self.spares_assets:
                # One request to a connection, so that its first line tells what it carries.
                request = request.replace(b"Connection: keep-alive", b"Connection: close")
            answers, requests = await asyncio.open_connection("127.0.0.1", self._port)
            stack.callback(requests.close)
            requests.write(request)
            await asyncio.gather(_pump(reader, requests), _pump(answers, writer))


async def _pump(reader, writer):
    with contextlib.closing(writer), contextlib.suppress(OSError):
        while chunk := await reader.read(65536):
            writer.write(chunk)
            await writer.drain()
