"""Polls and councils. Each round is a step of the answer that delegates to every member; then the assistant speaks."""

from uuid import uuid4

import msgspec

from plait.agent import history
from plait.agent.claim import Work
from plait.chats.pages import Post
from plait.chats.shape import FilePart, Message, Part, TextPart, ToolPart
from plait.chats.turns import DELEGATE
from plait.crew import agents, prompts

_ROUNDS = {"poll": [prompts.ANSWER], "council": [prompts.ANSWER, prompts.CRITIQUE]}
_EARLIER_CHARACTERS = 40_000


def _rounds(answer: Post) -> list[str]:
    return _ROUNDS[answer.message.panel.mode] if answer.message.panel else []


def is_in_a_round(message: Message, call: ToolPart) -> bool:
    return message.panel is not None and call.step < len(_ROUNDS.get(message.panel.mode, ()))


async def next_round(work: Work) -> bool:
    """False once the rounds are over."""
    chat, _, answer = work
    message = answer.message
    if message.panel is None or message.steps >= len(_rounds(answer)):
        return False
    task = _rounds(answer)[message.steps]
    for id in message.panel.agents:
        if agent := await agents.get(chat.tx.sql, chat.head.project, id):
            name = agent.settings.name
            arguments = msgspec.json.encode({"title": name, "agent": name, "task": task}).decode()
            answer.add(ToolPart(step=message.steps, call=uuid4().hex[:9], name=DELEGATE, arguments=arguments))
    message.steps += 1
    answer.save()
    return True


async def background(work: Work) -> list[Part]:
    """What a member needs beside its task: the conversation, its newest attachments and the round before."""
    chat, _, answer = work
    if answer.message.steps > len(_rounds(answer)):
        return []
    past = await history.read(chat, answer)
    said = [
        (f"{stretch.speaker[1]}: " if stretch.speaker else "") + history.overheard(stretch)
        for stretch in past.stretches
        if stretch.message != answer.message.id
    ]
    earlier = "\n\n".join(filter(None, [past.summary, *said[:-1]]))
    cut = "…" if len(earlier) > _EARLIER_CHARACTERS else ""
    sections = ["The conversation:", cut + earlier[-_EARLIER_CHARACTERS:], *said[-1:]]
    for _, call in answer.calls():
        if call.step < answer.message.steps - 1:
            sections.append(f"The answer of {msgspec.json.decode(call.arguments)['agent']}:\n{call.result}")
    parts = (part for post in await chat.prompts_of(answer) for part in post.parts())
    attached = [part for part in parts if isinstance(part, FilePart)]
    return [*attached, TextPart(text="\n\n".join(filter(None, sections)))]
