import pytest

from tests.crew.cast import Cast


@pytest.fixture
def cast(model):
    yield Cast(model)
    assert model.rejections == []


@pytest.fixture
async def chat(owner):
    """With a title, so that the only work in hand is the test's."""
    chat = await owner.new_chat()
    await owner.command("chat.rename", chat_id=chat, title="Crew")
    return chat
