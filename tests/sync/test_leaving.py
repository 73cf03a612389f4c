"""What a client does with its outbox when a program leaves it."""

from contextlib import suppress
from uuid import uuid4

import pytest

from plait_sync.client import Client
from plait_sync.problems import Refusal
from tests.device.wire import Wire
from tests.support.waiting import until
from tests.sync.inside import stored_text


@pytest.mark.parametrize("fails", [False, True])
async def test_leaving_saves_what_is_waiting(workspace, owner, project, doc, fails):
    with suppress(KeyError):
        async with Client(workspace.sync_url, owner.token) as client:
            (await client.open(doc)).text.append("Last words")
            done = client.send({"type": "chat.create", "chat_id": uuid4(), "project_id": project})
            if fails:
                raise KeyError
    assert done.done()
    assert await stored_text(workspace, doc) == "Last words"


async def test_leaving_offline_says_what_is_unsaved(workspace, owner, doc):
    wire = await Wire.start(workspace.url)
    workspace.cleanup.push_async_callback(wire.close)
    with pytest.raises(Refusal, match=f"may not be saved.*{doc}"):
        async with Client(wire.url.replace("http", "ws") + "/sync", owner.token, exit_seconds=0.05) as client:
            replica = await client.open(doc)
            wire.unplug()
            await until(lambda: not client.is_online)
            replica.text.append("Last words")
