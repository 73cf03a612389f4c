"""One seed: a person with two browsers and a Python client, on bad networks, in one chat and one file."""

import asyncio
import itertools
import random
from contextlib import suppress
from typing import NamedTuple
from uuid import uuid4

from plait_sync import log
from plait_sync.client_ids import new_doc
from plait_sync.database import UNAVAILABLE
from plait_sync.text import SharedText
from tests.device.browsers import essentials
from tests.device.wire import Wire
from tests.simulation.devices import TIMING, PythonSeat, TabSeat
from tests.simulation.story import Broken, Send, Story, check_history, require
from tests.support.account import Refused
from tests.support.waiting import until

REPEATABLE = ("call", "edit", "update", "saved", "done")
FLAVOURS = ("", "я", "😀", "漢", "e\u0301")


class Docs(NamedTuple):
    head: str
    page: str
    file: str
    draft: str


class World:
    def __init__(self, seed, workspace):
        self.seed, self.story, self.steps = seed, Story(), []
        self._workspace = workspace
        self._random = random.Random(seed)
        self._numbers = itertools.count()
        self._wires, self._browsers, self._seats = [], [], []
        self._actions = {
            self._say: 5,
            self._type_in_file: 6,
            self._erase_in_file: 2,
            self._type_in_draft: 4,
            self._send_draft: 2,
            self._send_draft_twice: 1,
            # Half of the worlds have no stops, which lets their messages be counted exactly.
            self._stop: self._random.choice([0, 2]),
            self._go_offline: 2,
            self._go_silent: 1,
            self._come_back: 4,
            self._restart: 2,
            self._freeze: 1,
            self._fail_store: 1,
            self._trust_saved: 4,
        }

    async def open(self, node):
        self._account = account = await self._workspace.account("owner")
        self._chat, self._file = await account.new_chat(), await account.new_file()
        # A page exists from its first message on.
        await self._say_over_http()
        chat = self._chat
        self._docs = Docs(
            f"chat:{chat}", f"page:{chat}:0", f"file:{self._file}", f"draft:{account.id}:{chat}"
        )
        for tabs in (2, 1):
            wire = await self._wire()
            browser = await node.browser(wire.url, account, locks=self._random.random() < 0.7, timing=TIMING)
            self._browsers.append(browser)
            self._seats += [TabSeat(browser, wire, self._docs) for _ in range(tabs)]
        self._seats.append(PythonSeat(account, await self._wire(), self._docs))
        for seat in self._seats:
            await seat.open()
        for wire in self._wires:
            wire.copies = _unreliable(random.Random(self._random.random()))

    async def close(self):
        for seat in self._seats:
            await seat.close()
        for browser in self._browsers:
            await browser.wipe()
            await browser.forget()
        for wire in self._wires:
            await wire.close()

    async def prompt(self):
        """Comes just before a fault, so that many answers are under way when it strikes."""
        if self._random.random() < 0.4:
            await self._say_over_http()

    async def act(self, steps):
        """The choices depend on the seed alone, never on what the server has answered so far."""
        for _ in range(steps):
            [action] = self._random.choices(list(self._actions), list(self._actions.values()))
            seat = self._random.randrange(len(self._seats))
            self.steps.append(f"{seat}:{action.__name__.lstrip('_')}")
            await self._thaw(seat)
            await action(seat)
            await asyncio.sleep(self._random.choice([0, 0, 0.02, 0.1, 0.4]))

    async def heal(self):
        for wire in self._wires:
            wire.copies = lambda frame: 1
        for seat in range(len(self._seats)):
            await self._thaw(seat)
            await self._come_back(seat)

    async def check(self):
        await self._come_to_rest()
        for seat in self._seats:
            refusals = await seat.refusals()
            require(not refusals, "honest work is accepted", refusals)
        file, draft, messages = await self._converge()
        self.story.check_file(file)
        self.story.check_messages(messages, draft)
        self.story.check_answers(messages)
        for seat in self._seats:
            for history in await seat.histories():
                check_history(history, messages)

    async def _come_to_rest(self):
        waiting = None

        async def at_rest():
            nonlocal waiting
            waiting = [index for index, seat in enumerate(self._seats) if not await seat.is_saved()]
            running = "SELECT job FROM chats WHERE id = $1 AND job IS NOT NULL"
            waiting = waiting or await self._read(lambda pool: pool.fetch(running, self._chat))
            return not waiting

        await _eventually(at_rest, lambda: Broken("progress", f"still waiting for {waiting}"))

    async def _converge(self):
        server = shown = None

        async def converged():
            nonlocal server, shown
            texts = [await self._committed(doc) for doc in (self._docs.file, self._docs.draft)]
            server = [*texts, essentials(await self._account.messages(self._chat))]
            for seat in self._seats:
                texts = [await seat.text(doc) for doc in (self._docs.file, self._docs.draft)]
                shown = [*texts, await seat.transcript(self._chat)]
                if shown != server:
                    return False
            return True

        await _eventually(converged, lambda: Broken("convergence", f"a device shows {shown}, not {server}"))
        return server

    async def _read(self, query):
        """Asks PostgreSQL itself, so that nothing in a server's memory can stand in for a commit."""

        async def answer():
            with suppress(*UNAVAILABLE):
                return [await query((await self._workspace.engine()).pool)]

        return (await until(answer))[0]

    async def _committed(self, doc):
        stored = await self._read(lambda pool: log.load(pool, doc))
        return str(SharedText(new_doc(*stored.updates))) if stored else ""

    async def _wire(self):
        self._wires.append(await Wire.start(self._workspace.url))
        return self._wires[-1]

    def _token(self):
        return f"[{next(self._numbers)}{self._random.choice(FLAVOURS)}]"

    def _pick(self, tokens):
        return self._random.choice(["", *tokens])

    async def _say_over_http(self):
        id, text = str(uuid4()), self._token()
        self.story.sends.append(Send(id, None, text, id))

        async def is_taken():
            try:
                return await self._account.say(self._chat, text, id=id)
            except Refused as refused:
                assert refused.code == "unavailable", refused

        await until(is_taken)

    async def _say(self, seat):
        command = {"type": "message.send", "chat_id": self._chat, "text": self._token()}
        id = await self._seats[seat].submit(command, self._chat)
        self.story.sends.append(Send(id, seat, command["text"], id))

    async def _type_in_file(self, seat):
        token = self._token()
        await self._seats[seat].type(self._docs.file, token, self._pick(self.story.in_file))
        self.story.in_file[token] = seat

    async def _erase_in_file(self, seat):
        token = self._pick(self.story.in_file)
        if token and await self._seats[seat].erase(self._docs.file, token):
            self.story.erased.add(token)

    async def _type_in_draft(self, seat):
        token = self._token()
        await self._seats[seat].type(self._docs.draft, token, self._pick(self.story.in_draft))
        self.story.in_draft.append(token)

    async def _send_draft(self, seat):
        draft = self._seats[seat]
        if (await draft.text(self._docs.draft)).strip() and (
            sent := await draft.send_draft(self._docs.draft, self._chat)
        ):
            spans = sent["spans"]
            characters = frozenset((id, clock + n) for id, clock, length in spans for n in range(length))
            self.story.sends.append(Send(sent["id"], seat, sent["text"], characters))

    async def _send_draft_twice(self, seat):
        other = (seat + 2) % len(self._seats)
        await self._thaw(other)
        await self._go_offline(other)
        await self._send_draft(seat)
        await self._send_draft(other)

    async def _stop(self, seat):
        self.story.stops += 1
        await self._seats[seat].submit({"type": "turn.stop", "chat_id": self._chat}, None)

    async def _go_offline(self, seat):
        self._seats[seat].wire.unplug()

    async def _go_silent(self, seat):
        self._seats[seat].wire.silence()

    async def _come_back(self, seat):
        self._seats[seat].wire.plug_in()
        await self._seats[seat].wake()
        if tab := self._tab(seat):
            await tab.fail_store(None)

    async def _restart(self, seat):
        await self._seats[seat].restart()

    async def _freeze(self, seat):
        if tab := self._tab(seat):
            await tab.freeze()

    async def _thaw(self, seat):
        if tab := self._tab(seat):
            await tab.thaw()

    async def _fail_store(self, seat):
        fault = self._random.choice(["full", "broken"])
        if tab := self._tab(seat):
            await tab.fail_store(fault)

    async def _trust_saved(self, seat):
        if await self._seats[seat].is_saved():
            query = "SELECT id::text FROM (SELECT id FROM messages UNION SELECT id FROM commands) t WHERE id = ANY($1)"
            ids = [send.id for send in self.story.sends]
            commands = {id for (id,) in await self._read(lambda pool: pool.fetch(query, ids))}
            self.story.check_saved(seat, commands, await self._committed(self._docs.file))

    def _tab(self, seat):
        return self._seats[seat] if isinstance(self._seats[seat], TabSeat) else None


def _unreliable(chance):
    def copies(frame):
        roll = chance.random()
        return 0 if roll < 0.02 else 2 if roll < 0.12 and frame["type"] in REPEATABLE else 1

    return copies


async def _eventually(condition, failure):
    """Fifty worlds wait at once, so each looks only now and then."""
    for _ in range(400):
        if await condition():
            return
        await asyncio.sleep(0.25)
    raise failure()
