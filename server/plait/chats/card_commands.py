"""Commands on a tool's card. Each names its card, so a late one cannot land on another."""

import time
from typing import Annotated, Literal
from uuid import UUID

from msgspec import Meta

from plait.audit import log as audit
from plait.chats import turns
from plait.chats.chat import Chat, editing
from plait.chats.commands import ChatCommand
from plait.chats.pages import Post
from plait.chats.shape import Question, Reply, ToolPart
from plait.commands import handles
from plait.node import Node
from plait.projects import members
from plait.secrets import store
from plait.skills import forms
from plait_sync.frames import Person
from plait_sync.problems import Refusal
from plait_sync.transaction import Transaction

MAX_REPLY_CHARACTERS = 20_000
_ACTIONS: dict[str, audit.Action] = {
    "allow": "tool.allowed",
    "deny": "tool.denied",
    "always": "tool.always_allowed",
}


class CardCommand(ChatCommand):
    message_id: UUID


def _card(answer: Post, index: int) -> ToolPart:
    call = answer.part(index, ToolPart)
    if call is None:
        raise Refusal("not_found", f"Part {index} of that message is not a tool call.")
    return call


async def go_on(chat: Chat, answer: Post) -> None:
    # A worker that is running another call finds the change when that call ends.
    if not turns.is_running_a_tool(answer):
        await turns.dispatch(chat)


class CancelTool(CardCommand, tag="tool.cancel"):
    part: int


@handles
async def cancel_tool(command: CancelTool, tx: Transaction, person: Person) -> None:
    async with editing(tx, person, command.chat_id) as chat:
        answer = await chat.find(command.message_id)
        call = _card(answer, command.part)
        if call.status in turns.OPEN:
            call.by = person
            reason = f"{person.name} cancelled this call"
            if call.child and chat.head.turn:
                await turns.take_report(chat, chat.head.turn, answer, command.part, call, reason)
            else:
                turns.cancel_call(answer, command.part, call, reason)
            await go_on(chat, answer)


class AnswerQuestions(CardCommand, tag="tool.answer"):
    """Gives one reply to each question on a card. The first answer counts."""

    part: int
    replies: list[Reply]


@handles
async def answer_questions(command: AnswerQuestions, tx: Transaction, person: Person, node: Node) -> None:
    async with editing(tx, person, command.chat_id) as chat:
        answer = await chat.find(command.message_id)
        call = _card(answer, command.part)
        if call.proposed:
            raise Refusal("invalid", "This card is a proposal. Accept or decline it in the web app.")
        if call.secret:
            raise Refusal("invalid", "This card asks for a secret, which goes through its own form.")
        mask = await store.mask(tx.sql, node, person.id, chat.head.project)
        for reply in command.replies:
            reply.text = mask(reply.text)
        if call.replies and call.replies == command.replies:
            return
        if call.status != "question":
            why = (
                f"{call.by.name} has already answered it"
                if call.replies and call.by
                else "it is no longer open"
            )
            raise Refusal("conflict", f"This question cannot be answered: {why}.")
        if len(command.replies) != len(call.questions):
            raise Refusal("invalid", f"Give one reply to each of the {len(call.questions)} questions.")
        if call.form:
            forms.check(call.form, call.questions, command.replies)
        lines = [_worded(*pair) for pair in zip(call.questions, command.replies, strict=True)]
        call.replies, call.by = command.replies, person
        turns.end_call(answer, command.part, call, "done", "\n\n".join(lines))
        await go_on(chat, answer)


def _worded(question: Question, reply: Reply) -> str:
    if len(reply.text) > MAX_REPLY_CHARACTERS:
        raise Refusal("too_large", f"A reply holds up to {MAX_REPLY_CHARACTERS:,} characters.")
    labels = [option.label for option in question.options]
    if not set(reply.chosen) <= set(labels) or len(reply.chosen) > (len(labels) if question.multiple else 1):
        raise Refusal("invalid", f"That choice is not on offer for {question.question!r}.")
    said = {
        "answer": "; ".join([*reply.chosen, reply.text] if reply.text.strip() else reply.chosen),
        "skip": "(Skipped. Go on without this answer.)",
        "decide": "(Decide yourself, and name the assumption that you made.)",
    }[reply.kind]
    if not said:
        raise Refusal("invalid", f"Choose an option, write an answer or skip {question.question!r}.")
    return f"Q: {question.question}\nA: {said}"


class DecideTools(CardCommand, tag="tool.decide"):
    parts: Annotated[list[int], Meta(min_length=1, max_length=200)]
    decision: Literal["allow", "deny", "always"]
    plans: Annotated[list[str], Meta(max_length=200)] = []
    """The digests of the plans that were shown. A card whose plan has changed is allowed only by naming the new one."""


@handles
async def decide_tools(command: DecideTools, tx: Transaction, person: Person) -> None:
    allow = command.decision != "deny"
    async with editing(
        tx, person, command.chat_id, "admin" if command.decision == "always" else "editor"
    ) as chat:
        answer, decided = await chat.find(command.message_id), False
        for index in command.parts:
            call = _card(answer, index)
            if call.approval and (call.approval.allowed if allow else call.status == "denied"):
                continue
            if call.status != "approval" or call.approval is None or call.approval.expires < time.time():
                raise Refusal("conflict", "This card has been settled or has expired, so nothing was done.")
            if allow and (owner := call.approval.owner) and owner.id != person.id:
                raise Refusal(
                    "forbidden", f"This uses a secret of {owner.name}'s, so only they can allow it."
                )
            plan = call.approval.plan if call.approval.replanned or command.plans else None
            if allow and plan and plan.digest not in command.plans:
                raise Refusal("conflict", "The rows changed, so there is a new plan. Look at it first.")
            call.by, decided = person, True
            await audit.record(
                tx.sql, person, _ACTIONS[command.decision], call.name, project=chat.head.project, chat=chat.id
            )
            if allow:
                call.status, call.approval.allowed = "pending", True
                answer.put(index, call)
            else:
                denial = (
                    f"{person.name} denied this action. It did not run. Do not try it again unless asked."
                )
                turns.end_call(answer, index, call, "denied", denial)
            if command.decision == "always":
                await members.set_always_allowed(tx, chat.head.project, call.name, True)
        if decided:
            await go_on(chat, answer)
