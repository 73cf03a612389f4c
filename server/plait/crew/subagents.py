"""Runs an answer's `delegate` calls side by side. While they run, the parent's turn has no job and no worker."""

import time
from itertools import takewhile

from plait.agent.claim import Work
from plait.agent.tools import calls
from plait.agent.tools.tool import TOOLS, ToolError
from plait.chats import turns
from plait.chats.pages import Post
from plait.chats.shape import ToolPart
from plait.config import Config
from plait.crew import voices
from plait.crew.delegating import delegate, files_named
from plait.files import tree
from plait.providers import catalog
from plait.providers.catalog import Catalog
from plait_sync.problems import Refusal


async def gather(work: Work) -> bool:
    """Takes in the reports of those that have ended, and says whether any is still at work."""
    chat, _, answer = work
    at_work = []
    for index, call, child in await turns.subagents(chat, answer):
        if child.head.turn:
            at_work.append(child.head.turn)
        else:
            await turns.take_report(*work, index, call, "a person stopped it")
    # A new message closes cards, here as in any chat. Otherwise it would wait for ever behind one.
    if at_work and all(turn.phase == "waiting" for turn in at_work) and await chat.unread():
        await turns.stop_subagents(*work, "a new message arrived")
        return False
    return bool(at_work)


def queued(answer: Post) -> list[tuple[int, ToolPart]]:
    """A call of another tool waits for the subagents before it, and those after it wait for the call."""
    open_calls = ((index, call) for index, call in answer.last_calls() if call.status in turns.OPEN)
    run = takewhile(lambda pair: pair[1].name == turns.DELEGATE, open_calls)
    return [(index, call) for index, call in run if call.status == "pending"]


async def advance(config: Config, work: Work) -> None:
    """Starts as many as there is room for, then waits."""
    chat, _, answer = work
    room = 0 if await chat.unread() else config.subagents - len(await turns.subagents(chat, answer))
    if starting := queued(answer)[: max(0, room)]:
        await _start(config, work, starting)
        if len(await turns.subagents(chat, answer)) < config.subagents and queued(answer):
            return  # One that could not start left its place free.
    if await turns.subagents(chat, answer):
        await turns.wait_for_subagents(*work)


async def _start(config: Config, work: Work, starting: list[tuple[int, ToolPart]]) -> None:
    chat, _, answer = work
    known, ready, handed = await catalog.load(chat.tx.sql, config), [], set()
    for index, call in starting:
        try:
            if objection := await voices.objection(config, work, index, call.name):
                raise ToolError(objection)
            arguments = calls.decode(call, TOOLS[call.name])
            arguments.model = _model_id(known, arguments.model)
            handed |= {file.id for file in await files_named(chat, arguments.files)}
            ready.append((index, call, arguments))
        except (ToolError, Refusal) as error:
            turns.end_call(answer, index, call, "failed", str(error))
    await tree.lock_files(chat.tx, handed)
    for index, call, arguments in ready:
        try:
            call.child = (await delegate(arguments, work)).child
        except ToolError as error:
            turns.end_call(answer, index, call, "failed", str(error))
        else:
            call.status, call.started = "running", time.time()
            answer.put(index, call)


def _model_id(known: Catalog, name: str) -> str:
    wanted = name.strip().casefold()
    if wanted in ("", "light"):
        return (wanted and known.choices.light) or ""
    for id, model in known.models.items():
        if wanted in (id.casefold(), model.name.casefold()):
            return id
    names = ", ".join(sorted({model.name for model in known.models.values()}))
    raise ToolError(f"There is no model named {name!r}. The models are: {names}.")
