"""Lets sockets in: picks the protocol by path, signs the device in, and drops sockets that go silent."""

import asyncio
from collections.abc import Callable
from functools import partial
from urllib.parse import parse_qsl

from websockets.http11 import Request

from plait_sync.engine import Engine
from plait_sync.frames import OUTDATED, PROTOCOL, SIGNED_OUT
from plait_sync.native import NativeSession
from plait_sync.problems import Refusal
from plait_sync.session import Host, Session
from plait_sync.stock import StockSession
from plait_sync.wire import Socket

_ROUND_SECONDS = 20


class Door:
    def __init__(self, engine: Engine, host: Host, stock_document: Callable[[str], str]) -> None:
        """`stock_document` gives the id of the document that `/yjs/{name}` serves."""
        self.sockets: set[Socket] = set()
        self._engine, self._host, self._stock_document = engine, host, stock_document
        self._unflushed: list[Socket] = []
        self._is_draining = False

    def protocol(self, **_: object) -> Socket:
        """What uvicorn takes as `ws=`."""
        return Socket(self)

    async def admit(self, socket: Socket, request: Request) -> None:
        if self._is_draining:
            socket.shutdown()
            return
        path, _, query_text = request.path.partition("?")
        query = dict(parse_qsl(query_text))
        kind: Callable[..., Session] = NativeSession
        if path.startswith("/yjs/"):
            kind = partial(StockSession, self._stock_document(path.removeprefix("/yjs/")))
        elif path != "/sync":
            socket.reject(404, "WebSockets are served at /sync and /yjs/{file id}.")
            return
        try:
            headers = {name.lower(): value for name, value in request.headers.raw_items()}
            credential = self._host.credential(headers, query.get("token"))
        except Refusal as refusal:
            socket.reject(403, refusal.message)
            return
        if path == "/sync" and query.get("protocol", str(PROTOCOL)) != str(PROTOCOL):
            socket.accept(request, (OUTDATED, f"This server speaks protocol {PROTOCOL}. Update the app."))
            return
        version = -1
        while version != self._engine.rights_version:  # a sign-out must not slip in before the session exists
            version = self._engine.rights_version
            person = await self._host.identify(credential)
        if person is not None:
            socket.accept(request, partial(kind, self._engine, self._host, socket, person, credential))
        elif path == "/sync":
            socket.accept(request, (SIGNED_OUT, "Sign in first."))
        else:
            socket.reject(401, "Add ?token= with an API token.")

    def flush_soon(self, socket: Socket) -> None:
        if not self._unflushed:
            asyncio.get_running_loop().call_soon(self._flush)
        self._unflushed.append(socket)

    def _flush(self) -> None:
        sockets, self._unflushed = self._unflushed, []
        for socket in sockets:
            socket.flush()

    async def drain(self, seconds: float) -> None:
        """Turns new sockets away, and closes the others one by one so that they do not all come back at once."""
        self._is_draining = True
        loop, sockets = asyncio.get_running_loop(), list(self.sockets)
        began = loop.time()
        for number, socket in enumerate(sockets):
            await asyncio.sleep(began + seconds * number / len(sockets) - loop.time())
            socket.shutdown()
        await asyncio.sleep(began + seconds - loop.time())

    async def run(self) -> None:
        try:
            while True:
                await asyncio.sleep(_ROUND_SECONDS)
                for socket in list(self.sockets):
                    socket.silent_rounds += 1
                    if socket.silent_rounds > 3:
                        socket.abort()
                    elif socket.silent_rounds > 1:
                        socket.ping()
        finally:
            for socket in list(self.sockets):
                socket.shutdown()
