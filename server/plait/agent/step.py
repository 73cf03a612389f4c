"""One step of an answer: a request to a model, retried and replaced as needed, and what comes of it."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import aclosing, nullcontext
from functools import partial
from typing import NamedTuple

from plait.agent import history, prompts, rewrite, routing, summary
from plait.agent.claim import Claim, Work
from plait.agent.recorder import Recorder
from plait.agent.tools.registry import specs
from plait.chats import turns
from plait.chats.shape import Cause, Context, NoticePart, SelectionPart, TextPart, ToolPart, Usage
from plait.models.conversation import Answered, Call, Finished, ModelError, Request, Said, Text
from plait.providers import catalog
from plait.providers.catalog import Catalog
from plait.providers.shape import Model
from plait_sync import crash

Action = Callable[[], Awaitable[None]]
"""What a turn does next, outside the chat's lock."""

RETRIES = 2
MAX_RETRY_AFTER = 120
MAX_OVERFLOWS = 3
MAX_REPEATS = 3
_REPEAT_WINDOW = 12


class _Asking(NamedTuple):
    known: Catalog
    model: Model
    request: Request
    step: int
    partial: tuple[int, str] | None
    selection: SelectionPart | None


class Stepper:
    """Holds what one job learns about its models. The transcript holds everything that must outlive it."""

    def __init__(self, claim: Claim) -> None:
        self._claim, self._node = claim, claim.node
        self._failures = 0
        self._overflows = 0
        self._window_limit: int | None = None
        self._toolless: set[str] = set()

    async def plan(self, work: Work) -> Action | None:
        chat, turn, answer = work
        known = await catalog.load(chat.tx.sql, self._node.config)
        models = await self._candidates(work, known)
        if not models:
            return await self._without_model(work, known)
        model, model_id = models[0], catalog.id_of(models[0])
        answer.message.model = model_id
        answer.save()
        parts = answer.parts()
        step = max((part.step + 1 for part in parts if isinstance(part, ToolPart)), default=0)
        unfinished = next(
            (
                (i, answer.text_of(i, p))
                for i, p in enumerate(parts)
                if isinstance(p, TextPart) and p.step == step
            ),
            None,
        )
        selection = None
        if asked := await rewrite.selection_of(work):
            selection = asked[0]
            entries = await rewrite.history(work, *asked, capable=model.tools)
            entries += [Answered([Text(unfinished[1])])] if unfinished else []
            system, tools = prompts.REWRITE, []
        else:
            past = await history.read(chat, answer, model_id)
            entries = past.entries()
            if count := self._to_summarise(work, model, past):
                turns.set_phase(turn, "summarising")
                return partial(
                    self._guarded, known, partial(self._summarise, known, model, past, count, work)
                )
            tools = specs() if model.tools and model_id not in self._toolless else []
            system = prompts.WITH_TOOLS if tools else prompts.WITHOUT_TOOLS
        turns.set_phase(turn, "thinking")
        config = self._node.config
        at_limit = turn.steps >= config.max_steps or turn.worked >= config.max_turn_seconds
        if unfinished:
            entries.append(Said(prompts.go_on(unfinished[1])))
        elif at_limit or isinstance(entries[-1], Answered):
            entries.append(Said(prompts.SUM_UP if at_limit else prompts.GO_ON))
        request = Request(model.name, system, entries, tools, chat.head.effort, allow_tools=not at_limit)
        asking = _Asking(known, model, request, step, unfinished, selection)
        return partial(self._guarded, known, partial(self._ask, asking))

    async def _candidates(self, work: Work, known: Catalog) -> list[Model]:
        """The answer's model and those that can replace it. A replacement lasts for the rest of the answer."""
        choice = work.chat.head.model
        easy = choice == catalog.AUTO and await routing.is_easy(work.chat, work.answer)
        models = known.candidates(choice, easy=easy)
        current = known.models.get(work.answer.message.model or "")
        return models[models.index(current) :] if current in models else models

    async def _without_model(self, work: Work, known: Catalog) -> Action | None:
        if catalog.LOCAL in known.providers:
            if work.turn.phase != "loading":
                turns.set_phase(work.turn, "loading")
            return partial(asyncio.sleep, 0.5)
        cause = Cause(
            "no_model", "No model is set up. An administrator can add one in Settings, under Models."
        )
        await turns.finish(*work, "failed", cause)
        return None

    def _window(self, model: Model) -> int:
        return min(model.context_window, self._window_limit or model.context_window)

    def _to_summarise(self, work: Work, model: Model, past: history.History) -> int:
        window, measured = self._window(model), work.chat.head.context
        used = max(history.tokens(past.entries()), measured.used if measured else 0)
        if used < summary.FULL * window:
            return 0
        # The model's own count says how far off the estimate is.
        return summary.cut(past, window * max(1, history.tokens(past.entries())) // used)

    async def _summarise(
        self, known: Catalog, model: Model, past: history.History, count: int, planned: Work
    ) -> None:
        endpoint, window = known.endpoint(self._node, model.provider), self._window(model)
        part = await summary.write(
            self._node, endpoint, model.name, window, past, count, planned.chat.head.plan
        )
        async with self._claim.work() as work:
            work.answer.add(part)
            used = history.tokens(history.History(part.text, past.stretches[count:]).entries())
            work.chat.head.context = Context(used, model.context_window)

    async def _ask(self, asking: _Asking) -> None:
        node, model, model_id = self._node, asking.model, catalog.id_of(asking.model)
        recorder = Recorder(self._claim, asking.step, model_id, asking.partial)
        endpoint = asking.known.endpoint(node, model.provider)
        stream = node.gateway.stream(endpoint, asking.request, stall_seconds=node.config.stall_seconds)
        began = None
        with rewrite.cursor_on(node.engine.presence, asking.selection) if asking.selection else nullcontext():
            try:
                async with aclosing(stream) as events:
                    async for event in events:
                        began = began or time.monotonic()
                        await recorder.record(event)
            except ModelError as error:
                await recorder.flush()
                if error.kind == "no_tools" and asking.request.tools:
                    self._toolless.add(model_id)
                elif error.kind == "context" and not asking.selection and self._overflows < MAX_OVERFLOWS:
                    # The context is smaller than it was thought to be. Assuming less brings on a summary.
                    self._overflows += 1
                    self._window_limit = max(
                        500, min(self._window(model) // 2, history.tokens(asking.request.history))
                    )
                else:
                    raise
                return
            assert isinstance(event, Finished) and began is not None
            seconds = time.monotonic() - began
            await recorder.complete()
            crash.point("turn.before_finish")
            async with self._claim.work() as work:
                _account(work, asking, event, seconds)
                await self._conclude(work, asking, event, recorder.calls)
        self._failures = self._overflows = 0

    async def _conclude(self, work: Work, asking: _Asking, finished: Finished, calls: list[Call]) -> None:
        answer, cause = work.answer, None
        if finished.reason == "refusal":
            cause = Cause("refusal", "The model declined to answer.")
            if work.chat.head.model == catalog.AUTO and await self._replace(
                work, asking.known, cause.message
            ):
                return
        elif calls and not asking.selection:
            if (repeated := _repeated(work, calls)) is None:
                for call in calls:
                    answer.add(
                        ToolPart(step=asking.step, call=call.id, name=call.name, arguments=call.arguments)
                    )
                return
            cause = Cause(
                "repeating", f"The agent kept calling {repeated} with the same arguments and result."
            )
        elif finished.reason == "length":
            cause = Cause("length", "The answer reached the model's length limit.")
        elif not asking.request.allow_tools:
            cause = Cause("limit", "The turn reached its limit of steps or time.")
        elif not any(
            isinstance(part, ToolPart) or (isinstance(part, TextPart) and answer.text_of(index, part).strip())
            for index, part in enumerate(answer.parts())
        ):
            raise ModelError("dropped", "The model gave an empty answer.")
        elif asking.selection:
            cause = await rewrite.apply(work, asking.selection)
        await turns.finish(
            *work, "failed" if cause and cause.kind in ("repeating", "stale") else "done", cause
        )

    async def _guarded(self, known: Catalog, action: Action) -> None:
        """Turns a model's failure into a visible retry, a change of model or the end of the answer."""
        try:
            await action()
        except ModelError as error:
            pause = error.retry_after or self._node.config.retry_seconds * 3**self._failures
            self._failures += 1
            retry = error.transient and self._failures <= RETRIES and pause <= MAX_RETRY_AFTER
            async with self._claim.work() as work:
                if retry:
                    work.answer.add(
                        NoticePart(kind="retry", text=error.message, model=work.answer.message.model or "")
                    )
                    turns.set_phase(work.turn, "retrying", error.message, time.time() + pause)
                elif not await self._replace(work, known, error.message):
                    self._failures = self._overflows = 0
                    await turns.finish(*work, "failed", Cause("model", error.message))
            await asyncio.sleep(pause if retry else 0)

    async def _replace(self, work: Work, known: Catalog, why: str) -> bool:
        for model in (await self._candidates(work, known))[1:2]:
            work.answer.message.model = catalog.id_of(model)
            work.answer.add(NoticePart(kind="fallback", text=why, model=catalog.id_of(model)))
            self._failures, self._overflows, self._window_limit = 0, 0, None
            return True
        return False


def _account(work: Work, asking: _Asking, finished: Finished, seconds: float) -> None:
    model, used = asking.model, finished.usage
    total = work.answer.message.usage = work.answer.message.usage or Usage()
    total.input += used.input
    total.output += used.output
    total.seconds += seconds
    if model.input_price is not None and model.output_price is not None:
        total.cost = (total.cost or 0) + (
            used.input * model.input_price + used.output * model.output_price
        ) / 1e6
    work.answer.save()
    work.turn.steps += 1
    if not asking.selection:
        size = (used.input or history.tokens(asking.request.history)) + used.output
        work.chat.head.context = Context(size, model.context_window)


def _repeated(work: Work, calls: list[Call]) -> str | None:
    """The name of a call that has lately been made again and again, to the same result."""
    recent = [part for _, part in work.answer.calls()][-_REPEAT_WINDOW:]
    for call in calls:
        same = [part for part in recent if (part.name, part.arguments) == (call.name, call.arguments)]
        if len({part.step for part in same if part.result == same[-1].result}) >= MAX_REPEATS:
            return call.name
    return None
