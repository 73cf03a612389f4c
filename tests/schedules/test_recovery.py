"""On a server of its own, with two workers, all of which it kills."""

import asyncio

import aiohttp
import pytest

from tests.conftest import assert_no_fault
from tests.crew.cast import task_report
from tests.faults.site import SCHEDULE_POINTS
from tests.schedules.planner import Hook, fall_behind, schedule, soon, task_count
from tests.support.transcript import said
from tests.support.waiting import until
from tests.support.workspace import Workspace


async def test_a_schedule_fires_once_with_two_workers_through_kills_and_across_a_restart():
    before_commit, after_commit, after_event = SCHEDULE_POINTS
    async with Workspace.running("--no-worker", PLAIT_TAKEOVER_SECONDS="1") as workspace:
        workers = await asyncio.gather(workspace.start_worker(), workspace.start_worker())
        await until(lambda: workspace.log.count("The worker is running") == 2)
        workspace.model.respond = lambda request: [request.messages[0].text.splitlines()[-1]]
        owner, prompts, at = await workspace.account(), [f"Job {number}" for number in range(6)], soon(0.5)
        chat = await owner.new_chat()
        for prompt in prompts:
            await schedule(owner, chat, prompt, at=at)
        await task_report(owner, chat, len(prompts) - 1)

        # One worker dies before its commit, and the other, which takes over, just after its own.
        id = await schedule(owner, chat, "Through kills", cron="0 9 29 2 *", zone="UTC")
        workspace.arm(before_commit)
        workspace.arm(after_commit)
        await fall_behind(workspace, id, 1)
        await asyncio.gather(*map(workspace.exited, workers))

        hook = await Hook.made(owner, chat, "By webhook")
        await schedule(owner, chat, "Due while it is down", at=soon(0.5))
        workspace.arm(after_event)
        with pytest.raises(aiohttp.ClientError):
            await hook.deliver({"event_id": "1"})
        await workspace.exited()
        workspace.arguments = ()
        await workspace.start()
        assert (await hook.deliver({"event_id": "1"}))[0] == 202
        prompts += ["Through kills", "By webhook", "Due while it is down"]
        await task_report(owner, chat, len(prompts) - 1)

        async def is_quiet():
            return not await workspace.sql(
                "SELECT FROM pgqueuer UNION ALL SELECT FROM schedules WHERE due < now()"
            )

        await until(is_quiet)
        assert sorted(said(await owner.messages(chat))) == sorted(prompts)
        assert await task_count(owner, chat) == len(prompts)
        assert_no_fault(workspace.log)
