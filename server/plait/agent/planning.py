"""Decides, under the chat's lock, what to ask of a model next: a summary, or the answer's next step."""

import asyncio
from functools import partial
from typing import NamedTuple

from plait.agent import attachments, history, prompts, rewrite, step, summary
from plait.agent.attempts import Attempts, candidates
from plait.agent.claim import Action, Claim, Work
from plait.agent.recorder import Recorder
from plait.agent.setting import Setting
from plait.agent.step import Step
from plait.agent.tools import registry, shelf
from plait.chats import turns, usage
from plait.chats.shape import Cause, SelectionPart
from plait.crew import panels, voices
from plait.memory import prompt as memory
from plait.models.conversation import Answered, Entry, Request, Said, Text, ToolSpec
from plait.node import Node
from plait.providers import catalog
from plait.providers.catalog import Catalog
from plait.providers.shape import Model
from plait.secrets import store
from plait.secrets.masking import Mask
from plait.skills import invoking as skills
from plait.speech import attachments as recordings
from plait.spending.reservations import Reservation

_LOADING_POLL_SECONDS = 0.5


class _Prompt(NamedTuple):
    system: str
    history: list[Entry]
    tools: list[ToolSpec]
    tokens: int
    """An estimate of the history."""
    selection: SelectionPart | None = None


async def plan(claim: Claim, attempts: Attempts, work: Work, around: Setting) -> Action | None:
    chat, turn, answer = work
    models = await candidates(work, around.known)
    if not models:
        return await _without_model(work, around.known)
    model = models[0]
    answer.message.model, turn.tainted = catalog.id_of(model), chat.head.tainted
    answer.save()
    if transcribe := await recordings.next_to_hear(claim, work):
        return transcribe
    if await panels.next_round(work):
        return None
    mask = await store.mask(chat.tx.sql, claim.node, *work.payer)
    if asked := await rewrite.selection_of(work):
        entries = await rewrite.history(work, *asked, mask, capable=model.tools)
        prompt = _Prompt(prompts.REWRITE, entries, [], history.tokens(entries), asked[0])
    else:
        past, window = await history.read(chat, answer), attempts.window(model)
        if count := summary.due(past, window, chat.head.context, overflowed=attempts.overflows > 0):
            turns.set_phase(turn, "summarising")
            write = partial(summary.write, claim, work.payer, around.known, model, window, past, count)
            return partial(attempts.run, around.known, write)
        has_tools = model.tools and answer.message.model not in attempts.toolless
        tools = await _tools(claim.node, work, around, window) if has_tools else []
        system = await _instructions(claim.node, work, around, mask, tools, window)
        entries = attachments.without_old_images(past.entries(answer.message.model, answer.message.agent))
        prompt = _Prompt(system, entries, tools, past.tokens)
    planned = await _step(claim, work, around.known, model, mask, prompt)
    return partial(attempts.run, around.known, partial(step.take, claim, attempts, planned))


async def _tools(node: Node, work: Work, around: Setting, window: int) -> list[ToolSpec]:
    offered = await registry.for_chat(node, work, around.known.outside)
    tools = shelf.fitted(registry.specs(offered), work.answer, window)
    if any(offered[spec.name].unvetted for spec in tools):
        work.turn.tainted = work.chat.head.tainted = True
    return tools


async def _instructions(
    node: Node, work: Work, around: Setting, mask: Mask, tools: list[ToolSpec], window: int
) -> str:
    system = prompts.WITH_TOOLS if tools else prompts.WITHOUT_TOOLS
    system += prompts.SHARED if await work.chat.is_shared() else ""
    system += await skills.system_prompt(node, work, tools, window)
    system += await memory.of(work.chat, mask, window) if around.has_memory else ""
    return system + await voices.system_prompt(work, around.agents, mask, tools)


async def _step(claim: Claim, work: Work, known: Catalog, model: Model, mask: Mask, prompt: _Prompt) -> Step:
    """Ends the prompt with what the model is to do now, and reserves the request."""
    (chat, turn, answer), config = work, claim.node.config
    system, entries, tools, tokens, selection = prompt
    turns.set_phase(turn, "thinking")
    at_limit = turn.steps >= config.max_steps or turn.worked >= config.max_turn_seconds
    at_limit |= voices.is_spent(config, work)
    if (begun := answer.unfinished_text()) and (written := answer.text_of(*begun)):
        entries += [Answered([Text(written)])] if selection else []
        entries.append(Said(prompts.go_on(written)))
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
    return Step(known, model, request, tokens, answer.message.steps, selection, reservation, recorder)


async def _without_model(work: Work, known: Catalog) -> Action | None:
    if catalog.LOCAL in known.providers:
        if work.turn.phase != "loading":
            turns.set_phase(work.turn, "loading")
        return partial(asyncio.sleep, _LOADING_POLL_SECONDS)
    cause = Cause("no_model", "No model is set up. An administrator can add one in Settings, under Models.")
    await turns.finish(*work, "failed", cause)
    return None
