import pytest

from tests.support.scripted_model import ToolCall
from tests.support.scripted_web import Site
from tests.support.tool_cards import approve
from tests.support.transcript import cards


@pytest.fixture
async def site():
    async with Site.running() as site:
        yield site


@pytest.fixture
async def other_site():
    async with Site.running() as site:
        yield site


@pytest.fixture
async def admin(workspace):
    return await workspace.account("admin", admin=True)


@pytest.fixture
def turn(owner, chat, model):
    """Has the agent make calls, each in a step of its own, and returns their cards once it ends or waits."""

    async def turn(*calls, text="Go", decide=None):
        model.reset()
        for name, arguments in calls:
            model.reply(ToolCall(name, arguments))
        await owner.say(chat, text)
        if decide:
            await approve(owner, chat, decide)
            return cards((await owner.settled(chat))[-1])
        return cards(await owner.last(chat, lambda answer: answer["status"] in ("done", "waiting")))

    return turn
