"""A socket that sends exactly the frames that a test gives it, and keeps all that it receives."""

import asyncio
import json
from itertools import count
from uuid import uuid4

import pytest
from websockets import ConnectionClosed
from websockets.asyncio.client import connect

from plait_sync import frames
from plait_sync.client_ids import new_doc
from plait_sync.frames import Call, Closed, Edit, Interest, Rejected, Resync, Saved, Subscribe, Synced
from plait_sync.text import SharedText

PLAIN = {"max_size": None, "ping_interval": None, "close_timeout": 0.1, "proxy": None, "max_queue": None}


def text_of(*updates):
    return str(SharedText(new_doc(*updates)))


def kinds(received):
    return [type(frame).__name__.lower() for frame in received]


async def dial(workspace, url, **options):
    socket = await connect(url, **PLAIN | options)
    workspace.cleanup.callback(lambda: socket.transport.is_closing() or socket.transport.abort())
    return socket


class Line:
    def __init__(self, socket):
        self.socket, self.received, self._seqs = socket, [], count(1)

    @classmethod
    async def open(cls, account, *docs, url=None, **options):
        """Signed in, with `docs` subscribed."""
        url = f"{url or account.workspace.sync_url}?token={account.token}"
        self = cls(await dial(account.workspace, url, **options))
        await self.next(frames.Welcome)
        for doc in docs:
            assert isinstance(await self.subscribe(doc), Synced)
        return self

    async def send(self, frame):
        await self.socket.send(frames.encode(frame))

    async def next(self, *types):
        """The next frame of one of these types. Those before it are in `received`."""
        async with asyncio.timeout(45):
            while True:
                self.received.append(frame := frames.decode_from_server(await self.socket.recv()))
                if isinstance(frame, types):
                    return frame

    async def so_far(self):
        """The frames that come until the server has taken in all that was sent, since it works in order."""
        start = len(self.received)
        await self.send(Subscribe([Interest("marker")]))
        while (await self.next(Closed)).doc != "marker":
            pass
        self.received.pop()
        return self.received[start:]

    async def close_code(self):
        with pytest.raises(ConnectionClosed):
            await self.next()
        return self.socket.close_code

    async def subscribe(self, doc, cursor=None, vector=None):
        await self.send(Subscribe([Interest(doc, cursor, vector)]))
        return await self.next(Synced, Closed)

    async def post(self, doc, update):
        await self.send(Edit(doc, seq := next(self._seqs), update))
        return seq

    async def saved(self, seq):
        """Waits until this edit is saved, with none before it turned down."""
        while True:
            answer = await self.next(Saved, Resync, Rejected)
            assert isinstance(answer, Saved), answer
            if answer.seq >= seq:
                return

    async def edit(self, doc, update):
        await self.post(doc, update)
        return await self.next(Saved, Resync, Rejected)

    async def start_call(self, type, **fields):
        command = {"id": str(uuid4()), "type": type, **fields}
        await self.send(Call(command["id"], json.dumps(command)))
        return command["id"]

    async def call(self, type, **fields):
        await self.start_call(type, **fields)
        return await self.next(frames.Done, frames.Failed)

    def updates(self, doc):
        carriers = (frame for frame in self.received if isinstance(frame, Synced | frames.Update))
        return [frame.update for frame in carriers if frame.doc == doc and frame.update]

    def text(self, doc):
        return text_of(*self.updates(doc))
