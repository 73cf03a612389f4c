"""A project of 100 people: edits in a canvas where all move their cursors, and a card that goes to every inbox."""

import asyncio
import json
import random
import re
import time

import psutil
from websockets.asyncio.client import connect

from ops.bench.measuring import default_server, ms, percentile, prose, timed
from plait_sync import frames
from tests.support.account import records
from tests.support.tool_cards import QUESTION
from tests.support.transcript import Transcript
from tests.support.waiting import until

PEOPLE = 100
SECONDS = 15
MOVES_A_SECOND = 20  # the most that the app sends
EDITS_A_SECOND = 20
MARK = re.compile(rb"<(\d+)>")
PEERS = b"".join(frames.encode(frames.Peers("", [])).partition(b"peers")[:2])


def masked(payload, opcode=2):
    """A frame from a device. A mask of zeros is valid, and costs nothing."""
    size = len(payload)
    length = bytes([0x80 | size]) if size < 126 else b"\xfe" + size.to_bytes(2)
    return bytes([0x80 | opcode]) + length + bytes(4) + payload


class Onlooker(asyncio.Protocol):
    """Takes over an open socket and only skims its frames, so that this process is not what is measured."""

    def __init__(self, transport, moves, saw):
        self.transport, self.moves, self.saw = transport, moves, saw
        self.buffer, self.redraws, self.received = bytearray(), 0, 0
        transport.set_protocol(self)

    def data_received(self, data):
        buffer = self.buffer
        buffer += data
        self.received += len(data)
        while len(buffer) >= 2:
            start = {126: 4, 127: 10}.get(buffer[1], 2)
            end = start + (buffer[1] if start == 2 else int.from_bytes(buffer[2:start]))
            if len(buffer) < end:
                return
            if buffer[0] == 0x89:
                self.transport.write(masked(buffer[start:end], opcode=10))
            elif buffer.startswith(PEERS, start):
                self.redraws += 1
            else:
                for number in MARK.findall(buffer, start, end):
                    self.saw(int(number))
            del buffer[:end]


async def join(account, doc):
    socket = await connect(f"{account.workspace.sync_url}?token={account.token}", ping_interval=None)
    await socket.send(frames.encode(frames.Subscribe([frames.Interest(doc)])))
    while not isinstance(frames.decode_from_server(await socket.recv()), frames.Synced):
        pass
    return socket.transport


def moves(doc, client, rng):
    def move():
        at = {
            "type": None,
            "tname": "content",
            "item": {"client": 2**31, "clock": rng.randrange(5000)},
            "assoc": 0,
        }
        state = json.dumps({"cursor": {"anchor": at, "head": at}})
        return masked(frames.encode(frames.Announce(doc, client, state)))

    return [move() for _ in range(MOVES_A_SECOND)]


async def keep_moving(crowd, rng):
    """People move in ten groups, so that the server gets a stream and not a pulse."""
    due = time.monotonic()
    while True:
        for group in range(10):
            for person in crowd[group::10]:
                person.transport.write(rng.choice(person.moves))
            due += 1 / MOVES_A_SECOND / 10
            await asyncio.sleep(due - time.monotonic())


async def edits(workspace, people, project):
    rng, typed, delays = random.Random(0), [], []
    doc = f"file:{await people[0].new_file(text=prose(5000), project=project)}"
    transports = [await join(account, doc) for account in people[1:]]
    crowd = [
        Onlooker(transport, moves(doc, client, rng), lambda n: delays.append(time.monotonic() - typed[n]))
        for client, transport in enumerate(transports)
    ]
    typist = await (await people[0].connect()).open(doc)
    moving = asyncio.create_task(keep_moving(crowd, rng))
    processes = psutil.Process(workspace.server.pid), psutil.Process()
    for process in processes:
        process.cpu_percent()
    start = time.monotonic()
    while time.monotonic() - start < SECONDS:
        await asyncio.sleep(rng.expovariate(EDITS_A_SECOND))
        typed.append(time.monotonic())
        typist.text.append(f"<{len(typed) - 1}>")
        typist.announce({"cursor": None})
    server, generator = (process.cpu_percent() for process in processes)
    await until(lambda: len(delays) == len(typed) * len(crowd))
    moving.cancel()
    for transport in transports:
        transport.abort()
    p50, p99 = (percentile(delays, share) * 1000 for share in (0.5, 0.99))
    yield f"An edit among {PEOPLE} people who all move their cursors", f"p50 {p50:.0f} ms, p99 {p99:.0f} ms"
    redraws, size = min(p.redraws for p in crowd) / SECONDS, max(p.received for p in crowd) / SECONDS / 1024
    yield "Their cursors, as each of them gets them", f"{redraws:.1f} times a second, {size:.0f} KB/s"
    yield "CPU meanwhile, of one core", f"server {server:.0f}%, load generator {generator:.0f}%"


async def cards(workspace, people, project):
    chat, device = await people[0].new_chat(project), await people[-1].connect()
    index, transcript = await device.open(f"person:{people[-1].id}"), await Transcript.open(people[0], chat)

    async def ask():
        before = records(index, "inbox")
        await people[0].say(chat, "Ask us")
        await device.until(lambda: records(index, "inbox") != before)

    times = []
    for _ in range(10):
        workspace.model.reply(QUESTION)
        times.append(await timed(ask()))
        await transcript.client.until(lambda: transcript.phase == "waiting")
    yield f"From a message to the agent's question in {PEOPLE} inboxes", ms(times[1:])


async def run():
    async with default_server() as workspace:
        people = [await workspace.account("editor") for _ in range(PEOPLE)]
        project = await people[0].new_project()
        for account in people[1:]:
            await people[0].command("member.set", project_id=project, user=account.name, role="editor")
        for part in (cards, edits):
            async for row in part(workspace, people, project):
                yield row
