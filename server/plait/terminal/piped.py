"""One turn for a script: the answer's text on standard output, and all else on standard error."""

import asyncio
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress

from plait.client import Said
from plait.terminal.plain import plain, tell
from plait.terminal.session import Exit, Session
from plait_sync.problems import Refusal

OFFLINE_SECONDS = 120


class Pipe:
    def __init__(self) -> None:
        self._last = ""

    def speaker(self, said: Said) -> None:
        if self._last and said.is_answer:
            self.end_line()
            self._write("\n")

    def text(self, said: Said, text: str) -> None:
        if said.is_answer:
            self._write(plain(text))

    def note(self, text: str) -> None:
        if sys.stdout.isatty():
            self.end_line()
        tell(f"· {text}")

    def end_line(self) -> None:
        if self._last not in ("", "\n"):
            self._write("\n")

    def _write(self, text: str) -> None:
        print(text, end="", flush=True)
        self._last = text[-1:] or self._last


async def run(session: Session, pipe: Pipe, message: str, answers: Sequence[str]) -> Exit:
    turn = asyncio.create_task(_turn(session, pipe, message, list(answers)))
    watch = asyncio.create_task(_give_up_offline(session))
    asyncio.get_running_loop().add_signal_handler(signal.SIGINT, turn.cancel)
    try:
        await asyncio.wait([turn, watch], return_when=asyncio.FIRST_COMPLETED)
        if not turn.cancelled():
            return (turn if turn.done() else watch).result()
        asyncio.get_running_loop().remove_signal_handler(signal.SIGINT)
        stopped = await session.stop()
        pipe.note("Stopped." if stopped else "The server cannot be reached, so the turn may go on.")
        return Exit.INTERRUPTED
    finally:
        turn.cancel()
        watch.cancel()
        await asyncio.gather(turn, watch, return_exceptions=True)
        pipe.end_line()


async def _give_up_offline(session: Session) -> Exit:
    client = session.client
    while True:
        await client.until(lambda: not client.is_online)
        tell("· The connection was lost. Waiting for it.")
        with suppress(TimeoutError):
            async with asyncio.timeout(OFFLINE_SECONDS):
                await client.until(lambda: client.is_online)
            continue
        fate = "The message may not have been sent" if session.unsent else "The turn goes on there"
        raise Refusal(
            "unavailable",
            f"The server has been away for {OFFLINE_SECONDS} s. {fate}: `plait chat --chat {session.chat}`",
        )


async def _turn(session: Session, pipe: Pipe, message: str, answers: list[str]) -> Exit:
    await session.begin(history=0 if message else 1)
    if message:
        await session.send(message)
    while True:
        await session.refresh()
        if session.card and answers:
            await session.answer(answers.pop(0))
        elif session.card:
            pipe.end_line()
            tell(f"{session.card.text}\nTo go on: plait chat --chat {session.chat} --answer ANSWER")
            return Exit.WAITING
        elif (outcome := await session.outcome()) is not None:
            if answers:
                pipe.note(f"No card asked for the answer {answers[0]!r}.")
            return outcome
        else:
            await session.changed()
