"""These tests set limits on the site and add a priced model, so they share a server of their own."""

from uuid import uuid4

import pytest

from tests.support.waiting import until
from tests.support.workspace import Workspace

KEY = "key-5Tg8nMw2Xc4Vb7Hs"


@pytest.fixture(scope="session")
async def shared_workspace():
    async with Workspace.running(PLAIT_TAKEOVER_SECONDS="0.4", PLAIT_MODEL_KEY=KEY) as workspace:
        workspace.model.key = KEY
        workspace.admin, id = await workspace.account("admin", admin=True), uuid4()
        priced = {"name": "scripted", "input_price": 2, "output_price": 10}
        provider = {"name": "Priced", "kind": "openai", "url": workspace.model.openai_url, "models": [priced]}
        await workspace.admin.call("PUT", f"/api/providers/{id}", provider | {"key": workspace.model.key})
        await workspace.admin.call("PUT", "/api/choices", {"default": f"{id}/scripted"})
        yield workspace


@pytest.fixture
def admin(workspace):
    return workspace.admin


@pytest.fixture
async def chat(owner, project):
    """It has a name, so that no title is asked for."""
    chat = await owner.new_chat(project)
    await owner.command("chat.rename", chat_id=chat, title="Named")
    return chat


@pytest.fixture
def charges(workspace, project):
    """The project's ledger, once it has that many rows and nothing is reserved."""

    async def charges(count=0):
        async def settled():
            held = await workspace.sql("SELECT FROM reservations WHERE project = $1", project)
            rows = await workspace.sql("SELECT * FROM charges WHERE project = $1 ORDER BY at", project)
            return not held and len(rows) >= count and [rows]

        return (await until(settled))[0]

    return charges


@pytest.fixture
async def limit(workspace, admin, owner, project):
    async def limit(scope, **amounts):
        subject = {"person": {"subject": owner.id}, "project": {"subject": project}, "site": {}}[scope]
        await admin.call("PUT", "/api/limits", {"scope": scope, **subject, **amounts})

    yield limit
    await limit("site")
