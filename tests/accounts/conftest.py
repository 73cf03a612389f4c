import pytest


@pytest.fixture
async def administrator(workspace):
    """What a test changes in the site's sign-in settings is undone after it."""
    account = await workspace.account("administrator", admin=True)
    yield account
    await workspace.sql("DELETE FROM sign_in_settings")
    await workspace.sql("INSERT INTO sign_in_settings DEFAULT VALUES")


@pytest.fixture
async def guest(workspace):
    return await workspace.account("guest")
