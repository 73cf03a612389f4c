import pytest


@pytest.fixture
async def editor(workspace):
    return await workspace.account("editor")


@pytest.fixture
async def project(owner, editor):
    return await owner.new_project(editor=editor)


@pytest.fixture
async def chat(owner, project):
    return await owner.new_chat(project)
