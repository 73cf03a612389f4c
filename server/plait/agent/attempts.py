"""Chooses the model to ask, and turns its failures into a retry, a change of model or the end of the answer."""

import asyncio
import time

from plait.agent import routing
from plait.agent.claim import Action, Claim, Work
from plait.chats import turns
from plait.chats.shape import Cause, NoticePart
from plait.crew import voices
from plait.models.conversation import ModelError
from plait.providers import catalog
from plait.providers.catalog import Catalog
from plait.providers.shape import Model
from plait.spending.reservations import OverLimit, Unpriced

RETRIES = 2
MAX_RETRY_AFTER = 120
MAX_OVERFLOWS = 3
_MIN_WINDOW = 500


async def candidates(work: Work, known: Catalog) -> list[Model]:
    """The model to ask, then those that can replace it."""
    choice, _ = await voices.present_setup(work.chat)
    easy = choice == catalog.AUTO and await routing.is_easy(work.chat, work.answer)
    models = known.candidates(choice, easy=easy)
    return [model for model in models if catalog.id_of(model) not in work.turn.replaced] or models


class Attempts:
    """Holds what one job learns about its models. The transcript holds everything that must outlive it."""

    def __init__(self, claim: Claim) -> None:
        self._claim = claim
        self._failures = 0
        self.overflows = 0
        self.toolless: set[str] = set()
        self._windows: dict[str, int] = {}

    def window(self, model: Model) -> int:
        return self._windows.get(catalog.id_of(model), model.context_window)

    def shrink(self, model: Model, refused_tokens: int) -> bool:
        """Assumes a smaller context after an overflow, which brings on a summary. False when that is spent."""
        self.overflows += 1
        if self.overflows <= MAX_OVERFLOWS:
            smaller = min(self.window(model) // 2, refused_tokens)
            self._windows[catalog.id_of(model)] = max(_MIN_WINDOW, smaller)
        return self.overflows <= MAX_OVERFLOWS

    def reset(self) -> None:
        self._failures = self.overflows = 0

    async def run(self, known: Catalog, action: Action) -> None:
        try:
            await action()
        except OverLimit as over:
            self.reset()
            async with self._claim.work() as work:
                whose = f"{work.turn.person.name}'s" if over.scope == "person" else f"the {over.scope}'s"
                cause = Cause("budget", f"Too little is left of {whose} monthly limit.")
                if isinstance(over, Unpriced):
                    cause = Cause("model", over.message)
                await turns.finish(*work, "stopped", cause)
        except ModelError as error:
            pause = error.retry_after or self._claim.node.config.retry_seconds * 3**self._failures
            self._failures += 1
            retry = error.transient and self._failures <= RETRIES and pause <= MAX_RETRY_AFTER
            async with self._claim.work() as work:
                if retry:
                    model = work.answer.message.model or ""
                    work.answer.add(NoticePart(kind="retry", text=error.message, model=model))
                    turns.set_phase(work.turn, "retrying", error.message, time.time() + pause)
                elif not await self.replace(work, known, error.message):
                    self.reset()
                    await turns.finish(*work, "failed", Cause("model", error.message))
            await asyncio.sleep(pause if retry else 0)

    async def replace(self, work: Work, known: Catalog, why: str) -> bool:
        """Puts the next model in charge for the rest of the turn, if there is one."""
        message = work.answer.message
        tried = [*work.turn.replaced, message.model or ""]
        for id in map(catalog.id_of, await candidates(work, known)):
            if id not in tried:
                work.turn.replaced, message.model = tried, id
                work.answer.add(NoticePart(kind="fallback", text=why, model=id))
                self.reset()
                return True
        return False
