"""These tests change the site's models, so they share a server of their own."""

from uuid import uuid4

import pytest

from tests.support.scripted_model import ToolCall
from tests.support.transcript import cards
from tests.support.workspace import Workspace


class Models:
    """Ids of the scripted models, and the administrator's choice among them."""

    openai = "environment/scripted"

    @classmethod
    async def added_to(cls, workspace):
        self = cls()
        self._admin = await workspace.account("admin", admin=True)
        model = workspace.model
        priced = {"input_price": 2, "output_price": 10}
        for name, kind, url, settings in [
            ("anthropic", "anthropic", model.anthropic_url, {"name": "scripted", **priced}),
            ("priced", "openai", model.openai_url, {"name": "scripted", **priced}),
            ("small", "openai", model.openai_url, {"name": "scripted-small", "context_window": 10_000}),
            ("fallback", "anthropic", model.anthropic_url, {"name": "scripted-fallback"}),
        ]:
            id, body = uuid4(), {"name": name, "kind": kind, "url": url, "key": model.key}
            await self._admin.call("PUT", f"/api/providers/{id}", {**body, "models": [settings]})
            setattr(self, name, f"{id}/{settings['name']}")
        return self

    async def choose(self, **choices):
        await self._admin.call("PUT", "/api/choices", choices)


@pytest.fixture(scope="session")
async def shared_workspace():
    # With one worker, a short takeover cannot take a live turn away.
    async with Workspace.running(PLAIT_TAKEOVER_SECONDS="0.4") as workspace:
        workspace.models = await Models.added_to(workspace)
        yield workspace


@pytest.fixture
async def models(workspace):
    yield workspace.models
    await workspace.models.choose()


@pytest.fixture
def use(owner, chat):
    async def use(model, effort=None):
        await owner.command("chat.configure", chat_id=chat, model=model, effort=effort)

    return use


@pytest.fixture(params=["openai", "anthropic"])
async def dialect(request, model, models, use):
    """Runs a test in each adapter, and fails it if the strict provider refused any request."""
    await use(getattr(models, request.param))
    yield request.param
    assert {seen.dialect for seen in model.requests} == {request.param}
    assert model.rejections == []


@pytest.fixture
async def chat(owner, project):
    return await owner.new_chat(project)


@pytest.fixture
def outside(workspace):
    return workspace.outside


@pytest.fixture
def call(owner, chat, model):
    """Has the agent make one call in a turn of its own, and returns the card."""

    async def call(name, **arguments):
        model.reply(ToolCall(name, arguments))
        (card,) = cards(await owner.ask(chat, "Go"))
        return card

    return call
