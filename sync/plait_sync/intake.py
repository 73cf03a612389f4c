"""Under load, sockets that send edits are read once before each commit, not whenever a packet arrives.

Their edits would wait for that commit anyway. Waiting in the kernel saves a wake-up for each of them.
"""

import asyncio
import select
from typing import Protocol

# A commit that takes longer must not keep these devices from being heard.
_PATIENCE_SECONDS = 0.25


class Sender(Protocol):
    def read(self) -> None: ...
    def listen(self) -> None:
        """Goes back to reading as packets arrive."""


class Intake:
    def __init__(self) -> None:
        self.is_open = False
        self._senders: dict[int, Sender] = {}
        self._poll = select.poll()
        self._timer: asyncio.TimerHandle | None = None

    def open(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(_PATIENCE_SECONDS, self.close)
        self.is_open = True

    def close(self) -> None:
        self.is_open = False
        for sender in list(self._senders.values()):
            sender.listen()

    def add(self, descriptor: int, sender: Sender) -> None:
        # A descriptor can be used again before its last socket has heard that it closed.
        if last := self._senders.get(descriptor):
            last.listen()
        self._senders[descriptor] = sender
        self._poll.register(descriptor, select.POLLIN)

    def remove(self, descriptor: int) -> None:
        del self._senders[descriptor]
        self._poll.unregister(descriptor)

    def read(self) -> None:
        if self._senders:
            for descriptor, _ in self._poll.poll(0):
                if sender := self._senders.get(descriptor):
                    sender.read()
