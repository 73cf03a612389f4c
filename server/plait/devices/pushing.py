"""Sends the queued notifications that are still news when their turn comes."""

import asyncio
import time
from contextlib import suppress

import structlog

from plait import rights
from plait.devices import onlookers, queue, services, subscriptions, wording
from plait.devices.queue import News, Push
from plait.inbox import entries
from plait.node import Node, running
from plait.projects import indexes
from plait_bridge.notifications import LIFETIME_SECONDS
from plait_sync import crash
from plait_sync.database import UNAVAILABLE
from plait_sync.frames import Person
from plait_sync.problems import Refusal

MAX_ATTEMPTS = 6
_AT_ONCE = 32

logger = structlog.get_logger()


async def run(node: Node) -> None:
    apple = services.apns(node.config)
    # Meanwhile every node notes who is looking, and a device that shows the news says that it was read.
    wait = node.config.push_seconds
    sending: set[asyncio.Task[None]] = set()
    try:
        async with running(onlookers.run(node.engine)):
            while True:
                with suppress(*UNAVAILABLE):
                    for push in await queue.take(node.engine.pool, _AT_ONCE - len(sending), wait):
                        sending.add(task := asyncio.create_task(_attempt(node, push)))
                        task.add_done_callback(sending.remove)
                if len(sending) == _AT_ONCE:
                    await asyncio.wait(sending, return_when=asyncio.FIRST_COMPLETED)
                else:
                    await node.engine.lookout.until(queue.ANY_DUE, wait / 2)
    finally:
        for task in sending:
            task.cancel()
        if apple:
            await apple.close()


async def _attempt(node: Node, push: Push) -> None:
    try:
        with suppress(*UNAVAILABLE):
            await _send(node, push)
    except Exception:
        logger.exception("A notification failed")


async def _send(node: Node, push: Push) -> None:
    to = await subscriptions.load(node, push.token)
    if to is None or (title := await _title_if_news(node, to.person, push.news)) is None:
        return
    outcome = await services.send(node, to, wording.of(push.news, title, to.wishes))
    crash.point("push.after_send")
    if outcome.kind == "busy" and push.attempts + 1 < MAX_ATTEMPTS:
        pause = 5 * node.config.retry_seconds * 3**push.attempts
        await queue.put_back(node.engine.pool, push, max(pause, outcome.retry_after))
    elif outcome.kind != "sent":
        logger.warning("A notification was not sent", device=str(push.token), reason=outcome.reason)


async def _title_if_news(node: Node, person: Person, news: News) -> str | None:
    """The chat's title, unless the person has seen this, need not act on it any more, or may no longer read it."""
    entry = news.entry
    if time.time() - entry.at > LIFETIME_SECONDS:
        return None
    # One that only reads has no cache, and would decode the project's whole index for each notification.
    async with node.engine.transaction() as tx:
        try:
            await rights.require(tx.sql, person, "chat", entry.chat, "viewer")
        except Refusal:
            return None
        chat = (await indexes.chats(tx, entry.project)).get(entry.chat)
        if chat is None or (entry.card and (chat.card, chat.state) != (entry.card, "waiting")):
            return None
        # A subagent's card shows in the chat that started it.
        places = [entry.chat, chat.parent] if chat.parent and not chat.task else [entry.chat]
        if await onlookers.is_looking(tx.sql, person.id, places):
            return None
        if news.listed:
            listed = (await entries.of(tx, person.id)).get(news.key)
            is_news = listed is not None and listed.id == entry.id and not listed.read
        else:
            marks = (await indexes.marks(tx, person.id)).get(entry.chat)
            is_news = marks is None or marks.read < chat.answered
    return chat.title if is_news else None
