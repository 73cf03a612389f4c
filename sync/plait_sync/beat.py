"""The rhythm of streamed text: at each beat every stream is read, and then all that they brought is committed.

Tokens would wait for that commit anyway. Waiting in the kernel saves a wake-up for each of them.
"""

import asyncio
from collections.abc import Callable

MIN_PERIOD, MAX_PERIOD = 0.1, 0.3
# A beat costs the same for each stream however little it brings, so this bounds its share of the time.
PERIOD_PER_STREAM = 0.0005
_READING_SECONDS = 0.002


class Beat:
    def __init__(self, commit: Callable[[], None]) -> None:
        self._commit = commit
        self._streams: list[asyncio.Future[None]] = []
        self._period = MIN_PERIOD
        self._is_due = False

    def expect(self) -> None:
        """Makes sure that a beat comes."""
        if not self._is_due:
            self._is_due = True
            asyncio.get_running_loop().call_later(self._period, self._strike)

    def wait(self) -> asyncio.Future[None]:
        self.expect()
        self._streams.append(future := asyncio.get_running_loop().create_future())
        return future

    def _strike(self) -> None:
        streams, self._streams, self._is_due = self._streams, [], False
        self._period = min(MAX_PERIOD, max(MIN_PERIOD, len(streams) * PERIOD_PER_STREAM))
        for stream in streams:
            if not stream.cancelled():
                stream.set_result(None)
        asyncio.get_running_loop().call_later(_READING_SECONDS, self._commit)
