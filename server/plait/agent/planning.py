"""Decides, under the chat's lock, what to ask of a model next: a summary, or the answer's next step."""

import asyncio
from functools import partial

from plait.agent import attachments, history, prompts, rewrite, step, summary
from plait.agent.attempts import Attempts, candidates
from plait.agent.claim import Action, Claim, Work
from plait.agent.recorder import Recorder
from plait.agent.setting import Setting
from plait.agent.step import Step
from plait.agent.tools import registry, shelf
from plait.chats import turns, usage
from plait.chats.shape import Cause
from plait.crew import panels, voices
from plait.memory import prompt as memory
from plait.models.conversation import Answered, Request, Said, Text
from plait.providers import catalog
from plait.providers.catalog import Catalog
from plait.secrets import store
from plait.skills import invoking as skills
from plait.speech import attachments as recordings
from plait.spending.reservations import Reservation

_LOADING_POLL_SECONDS = 0.5


async def plan(claim: Claim, attempts: Attempts, work: Work, around: Setting) -> Action | None:
    chat, turn, answer = work
    config, known = claim.node.config, around.known
    models = await candidates(work, known)
    if not models:
        return await _without_model(work, known)
    model = models[0]
    answer.message.model = model_id = catalog.id_of(model)
    answer.save()
    turn.tainted = chat.head.tainted
    if transcribe := await recordings.next_to_hear(claim, work):
        return transcribe
    if await panels.next_round(work):
        return None
    unfinished = answer.text_of(*begun) if (begun := answer.unfinished_text()) else None
    mask = await store.mask(chat.tx.sql, claim.node, *work.payer)
    selection = None
    if asked := await rewrite.selection_of(work):
        selection = asked[0]
        entries = await rewrite.history(work, *asked, mask, capable=model.tools)
        entries += [Answered([Text(unfinished)])] if unfinished else []
        system, tools, tokens = prompts.REWRITE, [], history.tokens(entries)
    else:
        past, window = await history.read(chat, answer), attempts.window(model)
        if count := summary.due(past, window, chat.head.context, overflowed=attempts.overflows > 0):
            turns.set_phase(turn, "summarising")
            write = partial(summary.write, claim, work.payer, known, model, window, past, count)
            return partial(attempts.run, known, write)
        entries, tokens = (
            attachments.without_old_images(past.entries(model_id, answer.message.agent)),
            past.tokens,
        )
        offered = await registry.for_chat(claim.node, work, known.outside)
        tools = registry.specs(offered) if model.tools and model_id not in attempts.toolless else []
        tools = shelf.fitted(tools, answer, window)
        system = prompts.WITH_TOOLS if tools else prompts.WITHOUT_TOOLS
        system += prompts.SHARED if await chat.is_shared() else ""
        system += await skills.system_prompt(claim.node, work, tools, window)
        system += await memory.of(chat, mask, window) if around.has_memory else ""
        system += await voices.system_prompt(work, around.agents, mask, tools)
        if any(offered[spec.name].unvetted for spec in tools if spec.name in offered):
            turn.tainted = chat.head.tainted = True
    turns.set_phase(turn, "thinking")
    at_limit = turn.steps >= config.max_steps or turn.worked >= config.max_turn_seconds
    at_limit |= voices.is_spent(config, work)
    if unfinished:
        entries.append(Said(prompts.go_on(unfinished)))
    elif at_limit and not selection:
        entries.append(Said(prompts.SUM_UP))
    elif isinstance(entries[-1], Answered):
        entries.append(Said(prompts.GO_ON))
    _, effort = await voices.present_setup(chat)
    request = mask.request(Request(model.name, system, entries, tools, effort, allow_tools=not at_limit))
    reservation = Reservation(work.payer, "rewrite" if selection else "step", model, request)
    await reservation.take_in(chat.tx)
    usage.open_request(turn, answer, model, reservation.input.estimate)
    recorder = Recorder(claim, answer, selection)
    planned = Step(known, model, request, tokens, answer.message.steps, selection, reservation, recorder)
    return partial(attempts.run, known, partial(step.take, claim, attempts, planned))


async def _without_model(work: Work, known: Catalog) -> Action | None:
    if catalog.LOCAL in known.providers:
        if work.turn.phase != "loading":
            turns.set_phase(work.turn, "loading")
        return partial(asyncio.sleep, _LOADING_POLL_SECONDS)
    cause = Cause("no_model", "No model is set up. An administrator can add one in Settings, under Models.")
    await turns.finish(*work, "failed", cause)
    return None
