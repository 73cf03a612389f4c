"""Makes schedules, and looks at what became of them."""

import time
from datetime import UTC, datetime, timedelta
from uuid import UUID, uuid4

from plait.schedules import store
from tests.support.waiting import until
from tests.together.indexes import fetched

LATER = "2150-01-01T09:00Z"


def soon(seconds=0.0):
    return (datetime.now(UTC) + timedelta(seconds=seconds)).isoformat()


async def schedule(account, chat, prompt="Check the stock", **fields):
    id = str(uuid4())
    await account.command("schedule.create", schedule_id=id, chat_id=chat, prompt=prompt, **fields)
    return id


async def listed(account, project=None):
    return await fetched(account, f"project:{project or account.project}", "schedules")


async def becomes(account, id, condition, project=None):
    async def met():
        found = (await listed(account, project))[id]
        return condition(found) and found

    return await until(met)


async def task_count(account, chat):
    return len(await account.workspace.sql("SELECT FROM chats WHERE parent = $1", chat))


async def fall_behind(workspace, id, seconds):
    """Leaves a schedule as a server that was down for so long finds it."""
    async with (await workspace.engine()).transaction() as tx:
        found = await store.get(tx.sql, UUID(id))
        found.upcoming[0] = time.time() - seconds
        await store.put(tx, found)


class Hook:
    def __init__(self, workspace, id, secret=None):
        self.workspace, self.id, self.secret = workspace, id, secret

    @classmethod
    async def made(cls, account, chat, prompt="Sort the order"):
        self = cls(account.workspace, await schedule(account, chat, prompt, kind="webhook"))
        await self.new_secret(account)
        return self

    async def new_secret(self, account):
        self.secret = (await account.call("POST", f"/api/schedules/{self.id}/secret"))["secret"]

    async def deliver(self, body, *, secret=None, key=None):
        """The status and the answer."""
        headers = {"authorization": f"Bearer {secret or self.secret}"} | (
            {"idempotency-key": key} if key else {}
        )
        sent = {"data": body} if isinstance(body, bytes) else {"json": body}
        url = f"{self.workspace.url}/api/hooks/{self.id}"
        async with self.workspace.http.post(url, headers=headers, **sent) as response:
            return response.status, await response.json()
