import pytest

from tests.sandbox.conftest import cache, libraries, namespaces

__all__ = ["cache", "libraries", "namespaces"]


@pytest.fixture
async def chat(owner):
    """With a title, so that every request to the model is the test's."""
    chat = await owner.new_chat()
    await owner.command("chat.rename", chat_id=chat, title="Skills")
    return chat
