"""The wrapper around every tool: arguments, approval, the ledger, time limits and the result.

Rights are checked by the loop before each call. Cancelling is the loop's too: the fence moves, and its task ends.
"""

import asyncio
import time
import traceback
from collections.abc import Awaitable
from functools import partial
from typing import Any, TypeVar

import msgspec
import structlog

from plait import rights
from plait.agent.claim import DATABASE_AWAY, Action, Claim, Work
from plait.agent.tools import intents, places, registry, results, secrets, taint
from plait.agent.tools.output import Output
from plait.agent.tools.tool import TOOLS, Arguments, Outcome, Outside, Proposal, Tool, ToolError, Unknown
from plait.chats import turns
from plait.chats.pages import Post
from plait.chats.shape import Approval, Caution, Change, TextPart, ToolPart, ToolStatus
from plait.crew import voices
from plait.projects import members
from plait.secrets.masking import Mask
from plait_sync import crash
from plait_sync.problems import Refusal
from plait_sync.tail import Fenced, Tail

logger = structlog.get_logger()

T = TypeVar("T")


class _Ended(Exception):
    def __init__(self, status: ToolStatus, result: str) -> None:
        self.status, self.result = status, result


async def recover(claim: Claim, work: Work) -> None:
    """Settles a call that an earlier worker left running."""
    answer = work.answer
    for index, call in answer.last_calls():
        if call.status == "running" and call.child is None:
            tool = await registry.find(claim.node, work, call.name)
            # The ledger has the last word, since a tool can be marked safe while it runs.
            if tool and tool.effect != "outside" and not await intents.unknown(work.chat, call.name):
                call.status = "pending"
                answer.put(index, call)
            else:
                result = (
                    "Outcome unknown: the server stopped while this ran. It may or may not have taken effect."
                )
                turns.end_call(answer, index, call, "unknown", result)


def ends_answer(answer: Post) -> bool:
    step = [part for _, part in answer.last_steps(1) if part.step < answer.message.steps]
    made = [part for part in step if isinstance(part, ToolPart)]
    return (
        bool(made)
        and all(
            call.status == "done" and call.name in TOOLS and TOOLS[call.name].ends_answer for call in made
        )
        and any(isinstance(part, TextPart) for part in step)
    )


async def advance(claim: Claim, work: Work, index: int, call: ToolPart) -> Action | None:
    """Takes the answer's first open call one stage on, and returns the work of running it once it may run."""
    chat, turn, answer = work
    if call.status == "pending" and (
        why := await voices.objection(claim.node.config, work, index, call.name)
    ):
        turns.end_call(answer, index, call, "failed", why)
    if call.status == "pending" and not (call.approval and call.approval.allowed):
        await _ask_approval(claim, work, index, call)
        call = answer.part(index, ToolPart) or call
    if call.status == "approval" and call.approval and call.approval.expires <= time.time():
        turns.end_call(answer, index, call, "void", "Nobody approved this in time. It did not run.")
        await turns.resume(chat)
    elif call.status in ("approval", "question"):
        await turns.wait_for_person(chat, turn, answer, call.approval.expires if call.approval else None)
    elif call.status == "pending":
        return partial(_run, claim, index)
    return None


async def _parse(claim: Claim, work: Work, call: ToolPart) -> tuple[Tool, Arguments]:
    tool = await registry.find(claim.node, work, call.name)
    if tool is None:
        names = ", ".join(sorted(await registry.for_chat(claim.node, work)))
        raise ToolError(f"There is no tool named {call.name!r}. The tools are: {names}.")
    return tool, decode(call, tool)


def decode(call: ToolPart, tool: Tool) -> Any:
    try:
        return msgspec.json.decode(call.arguments.strip() or "{}", type=tool.arguments, strict=False)
    except (msgspec.DecodeError, RecursionError) as error:
        raise ToolError(f"The arguments are not valid: {error}. Correct them and call again.") from None


async def _ask_approval(claim: Claim, work: Work, first: int, asking: ToolPart) -> None:
    """Puts the call, and those like it that wait behind it, on one card."""
    chat, turn, answer = work
    tool = await registry.find(claim.node, work, asking.name)
    if tool is None:
        return
    unknown = await intents.unknown(chat, tool.name) if tool.effect == "outside" else []
    is_routine = False
    if not (tool.secrets or intents.is_repeat(unknown, turn, asking) or (tool.sends_data and turn.tainted)):
        risky = tool.effect == "outside" or tool.target is not None
        is_routine = not risky or tool.name in await members.always_allowed(chat.tx, chat.head.project)
    if is_routine and not await _caution(claim, work, asking, tool):
        return
    expires = time.time() + claim.node.config.approval_seconds
    for index, call in answer.last_calls():
        if call.status == "pending" and call.name == tool.name and call.approval is None:
            caution = await _caution(claim, work, call, tool)
            if is_routine and not caution:
                continue
            try:
                arguments = (await _parse(claim, work, call))[1]
                target, needed = (
                    await _target(work, tool, arguments),
                    await secrets.named(work, tool, arguments),
                )
            except (ToolError, Refusal) as error:
                # A later call's target may be made by one before it, so it waits for its own moment.
                if index == first:
                    turns.end_call(answer, index, call, "failed", str(error))
                    return
            else:
                call.status = "approval"
                call.approval = Approval(expires, target, intents.is_repeat(unknown, turn, call))
                call.approval.caution = caution
                call.approval.secrets = [name.upper() for name in needed]
                call.approval.owner = turn.person if any(it.is_personal for it in needed.values()) else None
                answer.put(index, call)


async def _caution(claim: Claim, work: Work, call: ToolPart, tool: Tool) -> Caution | None:
    """A call that is malformed needs none: it fails in the same way when it runs."""
    try:
        return await tool.caution((await _parse(claim, work, call))[1], work) if tool.caution else None
    except ToolError:
        return None


async def _target(work: Work, tool: Tool, arguments: Arguments) -> str:
    """An approval covers one version of what the call changes, and one of each secret that it gets."""
    version = await tool.target(arguments, work) if tool.target else tool.version
    return " ".join([version, *(str(it.id) for it in (await secrets.named(work, tool, arguments)).values())])


async def _run(claim: Claim, index: int) -> None:
    try:
        await _perform(claim, index)
    except taint.NeedsApproval:
        async with claim.work() as work:
            call = _call(work, index)
            expires = time.time() + claim.node.config.approval_seconds
            call.status, call.started = "approval", None
            target = await _target(work, *await _parse(claim, work, call))
            call.approval = Approval(expires, target, caution="lasting")
            work.answer.put(index, call)
    except (ToolError, Refusal, _Ended) as error:
        status, result = (error.status, error.result) if isinstance(error, _Ended) else ("failed", str(error))
        async with claim.work() as work:
            # "Always" on a stale card was said of a definition that is gone.
            if status == "void" and (name := _call(work, index).name) not in TOOLS:
                await members.set_always_allowed(work.chat.tx, work.chat.head.project, name, False)
            # Only the tool's own report of a failure says that nothing happened.
            if isinstance(error, ToolError):
                await intents.close(work.chat, work.answer, index)
            turns.end_call(
                work.answer, index, _call(work, index), status, await results.fit(work.chat, result)
            )
    crash.point("tool.after_result")


async def _perform(claim: Claim, index: int) -> None:
    async with claim.work() as work:
        call = _call(work, index)
        tool, arguments = await _parse(claim, work, call)
        await _check_approval(work, call, tool, arguments)
        call.started, mask = time.time(), await secrets.mask(claim.node, work)
        later = (
            await _limited(tool, mask, tool.run(arguments, work))
            if tool.is_inside
            else partial(tool.run, arguments)
        )
        if isinstance(later, Outcome):
            await _record(work, index, call, tool, mask, later)
            crash.point("tool.before_commit")
            return
        values = await secrets.release(claim.node, work, tool, arguments)
        output = Output(await _start(claim, work, index, call, tool), mask := mask.including(values))
    crash.point("tool.after_intent")
    try:
        outcome: Any = await _limited(
            tool,
            mask,
            later(Outside(work.answer.key(index), output.write, claim.node, values, mask, claim.chat_id)),
        )
    except ToolError:
        # The last output says why it failed.
        await output.end()
        raise
    crash.point("tool.after_effect")
    await output.end()
    async with claim.work() as work:
        await intents.close(work.chat, work.answer, index)
        call = _call(work, index)
        if not isinstance(outcome, Outcome):
            await _check_approval(work, call, tool, arguments)
            if isinstance(outcome, Proposal):
                if await _show_plan(claim, work, index, call, outcome):
                    return
                outcome = outcome.commit
            outcome = await _limited(tool, mask, outcome(work))
            crash.point("tool.after_later_changes")
        if tool.effect == "outside":
            outcome = outcome._replace(changes=[Change("outside", tool.name)])
        await _record(work, index, call, tool, mask, outcome)


async def _show_plan(claim: Claim, work: Work, index: int, call: ToolPart, proposal: Proposal) -> bool:
    """Puts a plan on the call's card, unless that very plan is allowed."""
    shown, project = call.approval and call.approval.plan, work.chat.head.project
    if shown and shown.digest == proposal.plan.digest:
        return False
    if not shown and call.name in await members.always_allowed(work.chat.tx, project):
        return False
    expires = time.time() + claim.node.config.approval_seconds
    call.status, call.started, call.by = "approval", None, None
    call.approval = Approval(expires, "", plan=proposal.plan, replanned=bool(shown))
    work.answer.put(index, call)
    return True


def _call(work: Work, index: int) -> ToolPart:
    call = work.answer.part(index, ToolPart)
    if call is None or call.status not in turns.OPEN:
        raise Fenced
    return call


async def _check_approval(work: Work, call: ToolPart, tool: Tool, arguments: Arguments) -> None:
    sql, chat = work.chat.tx.sql, work.chat.id
    await rights.require_of_all(sql, work.turn.people, "chat", chat)
    if call.approval is None or call.by is None:
        return
    try:
        await rights.require(sql, call.by, "chat", chat, "editor")
        if await _target(work, tool, arguments) == call.approval.target:
            return
    except (ToolError, Refusal):
        pass
    raise _Ended("void", "Its target or its approver's rights changed after it was shown. It did not run.")


async def _limited(tool: Tool, mask: Mask, stage: Awaitable[T]) -> T:
    passed_on = (Fenced, *((Refusal, *DATABASE_AWAY) if tool.is_inside else ()))
    doubt = "" if tool.is_inside else " It may have taken effect."
    try:
        async with asyncio.timeout(tool.seconds) as limit:
            return await stage
    except Exception as error:
        if limit.expired():
            raise _Ended("timed_out", f"Stopped at its limit of {tool.seconds:g} s.{doubt}") from None
        if isinstance(error, ToolError):
            raise ToolError(mask(str(error))) from None
        if isinstance(error, Unknown):
            raise _Ended("unknown", f"Outcome unknown.{doubt} {mask(str(error))}") from None
        if isinstance(error, passed_on):
            raise
        logger.error("A tool failed", tool=tool.name, exception=mask(traceback.format_exc()))
        raise _Ended("failed", f"The tool hit a fault ({type(error).__name__}).{doubt}") from None


async def _start(claim: Claim, work: Work, index: int, call: ToolPart, tool: Tool) -> Tail:
    """Commits that the call has begun before anything happens outside."""
    chat, turn, answer = work
    if tool.effect == "outside":
        await intents.record(chat, answer, index, call)
    chat.head.tainted |= tool.untrusted
    call.status, call.writer = "running", call.writer or answer.new_writer()
    answer.put(index, call)
    turns.set_phase(turn, "tool", tool.name)
    return claim.tail(answer.page.id, answer.key(index), call, answer.page.clock(call.writer))


async def _record(work: Work, index: int, call: ToolPart, tool: Tool, mask: Mask, outcome: Outcome) -> None:
    if outcome.questions:
        call.status, call.questions, call.started = "question", outcome.questions, None
        call.secret, call.proposed, call.form = outcome.secret, outcome.proposed, outcome.form
        work.answer.put(index, call)
        await turns.wait_for_person(*work, None)
        return
    call.image, call.sources, call.incomplete = outcome.image, list(outcome.sources), outcome.incomplete
    taint.check(work.turn, call, tool, outcome.changes)
    call.child, call.schedule = outcome.child, outcome.schedule
    call.changes = [change for change in outcome.changes if not places.is_scratch(change.was or change.name)]
    for change in call.changes:
        turns.note_change(work.turn, change)
    work.chat.head.tainted |= tool.untrusted
    turns.end_call(work.answer, index, call, "done", await results.fit(work.chat, mask(outcome.result)))
