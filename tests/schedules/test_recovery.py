"""On a server of its own, with two workers, which it kills."""

from contextlib import suppress

import aiohttp

from tests.conftest import assert_no_fault
from tests.crew.cast import task_report
from tests.faults.site import SCHEDULE_POINTS
from tests.schedules.planner import Hook, fall_behind, schedule, soon, task_count
from tests.support.transcript import said
from tests.support.waiting import until
from tests.support.workspace import Workspace


async def test_a_schedule_fires_once_with_two_workers_through_kills_and_across_a_restart():
    before_commit, after_commit, after_event = SCHEDULE_POINTS
    async with Workspace.running(PLAIT_TAKEOVER_SECONDS="0.5") as workspace:
        owner, worker = await workspace.account(), await workspace.start_worker()
        workspace.model.respond = lambda request: [request.messages[0].text.splitlines()[-1]]
        chat, prompts, at = await owner.new_chat(), [f"Job {number}" for number in range(8)], soon(0.5)
        for prompt in prompts:
            await schedule(owner, chat, prompt, at=at)
        await task_report(owner, chat, len(prompts) - 1)
        await workspace.stop(worker)

        for point in (before_commit, after_commit):
            id = await schedule(owner, chat, point, cron="0 9 29 2 *", zone="UTC")
            workspace.arm(point)
            await fall_behind(workspace, id, 1)
            await workspace.exited()
            await workspace.start()
            await task_report(owner, chat, len(prompts))
            prompts.append(point)

        hook = await Hook.made(owner, chat, "By webhook")
        await schedule(owner, chat, "Due while it is down", at=soon(1))
        workspace.arm(after_event)
        with suppress(aiohttp.ClientError):
            await hook.deliver({"event_id": "1"})
        await workspace.exited()
        await workspace.start()
        assert (await hook.deliver({"event_id": "1"}))[0] == 202
        prompts += ["By webhook", "Due while it is down"]
        await task_report(owner, chat, len(prompts) - 1)

        async def is_quiet():
            return not await workspace.sql(
                "SELECT FROM pgqueuer UNION ALL SELECT FROM schedules WHERE due < now()"
            )

        await until(is_quiet)
        assert sorted(said(await owner.messages(chat))) == sorted(prompts)
        assert await task_count(owner, chat) == len(prompts)
        assert_no_fault(workspace.log)
