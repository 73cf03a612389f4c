import pytest

from tests.conftest import assert_no_fault
from tests.faults.site import Site
from tests.support.workspace import Workspace


@pytest.fixture(scope="module")
async def shared_workspace(request):
    """These tests break their server, so each module has its own. Its `SERVE` gives the arguments."""
    arguments = getattr(request.module, "SERVE", ())
    async with Workspace.running(*arguments, PLAIT_TAKEOVER_SECONDS="1") as workspace:
        yield workspace
        assert_no_fault(workspace.log)


@pytest.fixture
async def site(workspace):
    site = Site(workspace)
    await site.revive()
    return site


@pytest.fixture
async def chat(site, owner):
    """With a title, so that the only work in hand is the test's."""
    chat = await owner.new_chat()
    await owner.command("chat.rename", chat_id=chat, title="Faults")
    return chat
