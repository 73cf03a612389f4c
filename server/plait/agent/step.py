"""One step of an answer: a request to a model, and what comes of it."""

import time
from contextlib import aclosing
from typing import NamedTuple

from plait.agent import attachments, history, rewrite
from plait.agent.attempts import Attempts
from plait.agent.claim import Claim, Work
from plait.agent.recorder import Recorder
from plait.chats import turns, usage
from plait.chats.pages import Post
from plait.chats.shape import Cause, Context, SelectionPart, TextPart, ToolPart
from plait.crew import voices
from plait.models.conversation import Answered, Call, Finished, ModelError, Request, Text
from plait.providers import catalog
from plait.providers.catalog import Catalog
from plait.providers.shape import Model
from plait.spending import meter
from plait.spending.reservations import OverLimit, Reservation
from plait_sync import crash

MAX_REPEATS = 3
_REPEAT_STEPS = 9
_QUOTED_CHARACTERS = 300


class Step(NamedTuple):
    known: Catalog
    model: Model
    request: Request
    tokens: int
    """An estimate of the request's history."""
    number: int
    selection: SelectionPart | None
    reservation: Reservation
    recorder: Recorder


async def take(claim: Claim, attempts: Attempts, step: Step) -> None:
    node, recorder, began = claim.node, step.recorder, None
    async with meter.reserved(node.engine.pool, step.reservation), recorder.preview.running():
        request = await attachments.with_images(node, step.request)
        try:
            async with aclosing(meter.stream(node, step.known, step.reservation, request)) as events:
                async for event in events:
                    began = began or time.monotonic()
                    await recorder.record(event)
        except OverLimit:
            await recorder.complete()
            raise
        except ModelError as error:
            await recorder.flush()
            if error.kind == "no_tools" and step.request.tools:
                attempts.toolless.add(catalog.id_of(step.model))
            elif error.kind != "context" or step.selection or not attempts.shrink(step.model, step.tokens):
                raise
            return
        assert isinstance(event, Finished) and began is not None
        seconds = time.monotonic() - began
        await recorder.complete()
        crash.point("turn.before_finish")
        async with claim.work(charge=step.reservation) as work:
            usage.add(work.answer, step.model, event.usage, seconds)
            work.turn.steps, work.turn.request = work.turn.steps + 1, None
            await _conclude(work, attempts, step, event, recorder.calls)
        recorder.preview.awaits_commit = bool(recorder.calls) and not step.selection
    attempts.reset()


async def _conclude(
    work: Work, attempts: Attempts, step: Step, finished: Finished, calls: list[Call]
) -> None:
    answer, cause = work.answer, None
    texts = {i: answer.text_of(i, part) for i, part in answer.last_steps(0) if isinstance(part, TextPart)}
    written = "".join(texts.values())
    if step.selection:
        calls = []
    else:
        # The provider's count of output would include reasoning, which mostly leaves the context again.
        said = history.tokens([Answered([Text(written), *calls])])
        work.chat.head.context = Context(
            (finished.usage.input or step.tokens) + said, step.model.context_window
        )
    if calls or finished.reason != "length":
        answer.message.steps += 1
    if finished.reason == "refusal":
        cause = Cause("refusal", "The model declined to answer.")
        quoted = f"{cause.message} It said: {written[:_QUOTED_CHARACTERS]}" if written else cause.message
        choice, _ = await voices.present_setup(work.chat)
        replaced = choice == catalog.AUTO and await attempts.replace(work, step.known, quoted)
        if replaced or step.selection:
            # The words of a refusal must not become the start of the next model's answer, or of a passage.
            cause.message = quoted
            for index in texts:
                answer.blank(index)
        if replaced:
            return
    elif calls and (repeated := _repeated(answer, calls)):
        cause = Cause("repeating", f"The agent kept calling {repeated} with the same arguments and result.")
    elif calls:
        work.turn.calls += len(calls)
        for call in calls:
            answer.add(ToolPart(step=step.number, call=call.id, name=call.name, arguments=call.arguments))
        return
    elif finished.reason == "length":
        cause = Cause("length", "The answer reached the model's length limit.")
    elif not (step.request.allow_tools or step.selection):
        cause = Cause("limit", "The turn reached its limit of steps or time.")
    elif not (written.strip() or answer.calls()):
        raise ModelError("dropped", "The model gave an empty answer.")
    elif step.selection:
        cause = await rewrite.apply(work, step.selection)
    await turns.finish(*work, "failed" if cause and cause.kind in ("repeating", "stale") else "done", cause)


def _repeated(answer: Post, calls: list[Call]) -> str | None:
    """The name of a call that has lately been made again and again, to the same result."""
    recent = [part for _, part in answer.last_steps(_REPEAT_STEPS + 1) if isinstance(part, ToolPart)]
    for call in calls:
        same = [part for part in recent if (part.name, part.arguments) == (call.name, call.arguments)]
        if len({part.step for part in same if part.result == same[-1].result}) >= MAX_REPEATS:
            return call.name
    return None
