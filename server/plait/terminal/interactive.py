"""A chat in a terminal. Finished lines scroll away above; the line being streamed and the prompt stay below."""

import asyncio
from collections.abc import Coroutine
from typing import Any

from prompt_toolkit import PromptSession
from prompt_toolkit.application import in_terminal
from prompt_toolkit.formatted_text import FormattedText
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.output import create_output
from prompt_toolkit.shortcuts import print_formatted_text
from prompt_toolkit.utils import get_cwidth

from plait.client import Said
from plait.terminal.plain import one_line, plain, tell
from plait.terminal.session import Exit, Session
from plait_sync.problems import Refusal

HISTORY = 10
_DIM, _NAME, _CARD, _ERROR = "fg:ansibrightblack", "bold", "fg:ansicyan", "fg:ansired"
_FRAME_SECONDS = 0.03


class Screen:
    def __init__(self) -> None:
        self.terminal = create_output()
        self.tail = self.shown_tail = ""
        """The unfinished line. It is shown only once the lines before it are."""
        self._lines: list[tuple[str, str]] = []
        self._after_note = False

    def speaker(self, said: Said) -> None:
        self.line(f"\n{one_line(said.message.author.name)}{' (aside)' if said.message.aside else ''}", _NAME)

    def text(self, said: Said, text: str) -> None:
        text = plain(text)
        if self._after_note:
            text = text.lstrip("\n")
        *whole, self.tail = (self.tail + text).split("\n")
        self._lines += [("", f"{line}\n") for line in whole]
        self._after_note &= not text
        # The prompt cannot scroll, so a paragraph that grows long is handed over to the terminal.
        size = self.terminal.get_size()
        if get_cwidth(self.tail) > size.columns * max(1, size.rows // 2):
            self.line("", "")

    def note(self, text: str) -> None:
        self.line(f"· {text}", _DIM)

    def line(self, text: str, style: str) -> None:
        if self.tail:
            cut = len(self.tail) if text or style else self.tail.rfind(" ") + 1 or len(self.tail)
            self._lines.append(("", f"{self.tail[:cut]}\n"))
            self.tail = self.tail[cut:]
        if text:
            self._lines.append((style, f"{plain(text)}\n"))
            self._after_note = True

    def end_line(self) -> None:
        self.line("", _DIM)

    async def flush(self) -> None:
        if self._lines:
            async with in_terminal():
                lines, self._lines = self._lines, []
                print_formatted_text(FormattedText(lines), end="", output=self.terminal)
                self.shown_tail = self.tail
        else:
            self.shown_tail = self.tail


class Interactive:
    def __init__(self, session: Session, screen: Screen) -> None:
        self._session, self._screen = session, screen
        self._tasks: set[asyncio.Task[None]] = set()
        self._is_stopping = False
        self._card_shown: object = None
        keys = KeyBindings()
        keys.add("enter")(self._enter)
        keys.add("escape", "enter")(lambda event: event.current_buffer.insert_text("\n"))
        keys.add("c-c")(self._interrupt)
        keys.add("<sigint>")(self._interrupt)
        self._prompt: PromptSession[Exit] = PromptSession(
            self._above_input, key_bindings=keys, output=screen.terminal, erase_when_done=True
        )

    def _above_input(self) -> FormattedText:
        session, turn = self._session, self._session.head and self._session.head.turn
        if not session.client.is_online:
            status = "Offline. Messages are sent when the connection is back."
        elif turn and not session.card:
            phase = "writing" if turn.phase == "thinking" and self._screen.tail else turn.phase
            status = (
                f"{one_line(f'{phase.capitalize()} {turn.detail}').strip()}… Type to steer; Ctrl+C stops."
            )
        else:
            status = "Sending…" if session.unsent else ""
        tail = self._screen.shown_tail.expandtabs()
        return FormattedText(
            [("", tail and f"{tail}\n"), (_DIM, f"{status}\n"), (_NAME, "? " if session.card else "> ")]
        )

    async def run(self, message: str) -> Exit:
        session = self._session
        await session.begin(HISTORY)
        session.client.listeners.append(lambda _: self._prompt.app.invalidate())

        def start() -> None:
            self._spawn(self._follow())
            if message:
                self._spawn(self._submit(message, as_answer=False))

        try:
            return await self._prompt.prompt_async(pre_run=start)
        except EOFError:
            return Exit.DONE
        finally:
            for task in self._tasks:
                task.cancel()
            self._screen.end_line()
            await self._screen.flush()
            for text in session.unsent.values():
                tell(f"This may not have been sent:\n{text}")
            if session.exists:
                tell(
                    f"{'The turn goes on. ' if session.is_working else ''}To come back: plait chat --chat {session.chat}"
                )

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        def ended(task: asyncio.Task[None]) -> None:
            self._tasks.discard(task)
            if not task.cancelled() and (error := task.exception()) and not self._prompt.app.is_done:
                self._prompt.app.exit(exception=error)

        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(ended)

    async def _follow(self) -> None:
        while True:
            await self._session.refresh(forgetting=True)
            await self._draw()
            await asyncio.sleep(_FRAME_SECONDS)
            await self._session.changed()

    async def _draw(self) -> None:
        card = self._session.card
        if card and (card.key, card.text) != self._card_shown:
            self._card_shown = (card.key, card.text)
            self._screen.line(card.text, _CARD)
        if not self._session.is_working:
            self._screen.end_line()
        await self._screen.flush()
        self._prompt.app.invalidate()

    def _enter(self, event: KeyPressEvent) -> None:
        if text := event.current_buffer.text.strip():
            event.current_buffer.reset(append_to_history=not self._session.card)
            self._spawn(self._submit(text, as_answer=True))

    async def _submit(self, text: str, *, as_answer: bool) -> None:
        session = self._session
        try:
            if as_answer and session.card:
                await session.answer(text, lambda: self._screen.line(f"? {text}", ""))
            else:
                await session.send(text)
        except Refusal as refusal:
            self._screen.line(refusal.message, _ERROR)
            buffer = self._prompt.default_buffer
            buffer.insert_text(f"\n{text}" if buffer.text else text)
            if session.exists:
                await session.refresh()
        await self._draw()

    def _interrupt(self, event: KeyPressEvent) -> None:
        if self._session.is_working and not self._is_stopping:
            self._is_stopping = True
            self._spawn(self._stop())
        elif event.current_buffer.text:
            event.current_buffer.reset()
        else:
            event.app.exit(result=Exit.INTERRUPTED)

    async def _stop(self) -> None:
        if not await self._session.stop():
            self._screen.note("The turn will stop when the connection is back. Ctrl+C again leaves.")
            await self._draw()
            await self._session.client.settled()
        self._is_stopping = False
