from uuid import uuid4

import pytest

from tests.support.account import Refused, records
from tests.support.workspace import Workspace, reserve_port


@pytest.fixture(scope="module")
async def bare():
    async with Workspace.running(PLAIT_MODEL_URL=None) as workspace:
        yield workspace


@pytest.fixture
async def admin(bare):
    admin = await bare.account("admin", admin=True)
    yield admin
    for provider in await admin.call("GET", "/api/providers"):
        await admin.call("DELETE", f"/api/providers/{provider['id']}")


async def add(admin, id=None, **changes):
    model, id = admin.workspace.model, id or uuid4()
    settings = {"name": "Mine", "kind": "openai", "url": model.openai_url, "key": model.key}
    await admin.call("PUT", f"/api/providers/{id}", settings | {"models": [{"name": "scripted"}]} | changes)
    return id


async def test_without_a_model_the_answer_says_what_to_do_and_can_be_continued(admin):
    chat = await admin.new_chat()
    answer = await admin.ask(chat, "Hello")
    assert (answer["status"], answer["cause"]["kind"]) == ("failed", "no_model")
    await add(admin)
    await admin.command("turn.continue", chat_id=chat, message_id=answer["id"])
    assert (await admin.settled(chat))[-1]["text"] == "You said: Hello"


@pytest.mark.parametrize("kind", ["openai", "anthropic"])
async def test_a_provider_is_tested_and_lists_its_models(bare, admin, kind):
    connection = {
        "kind": kind,
        "url": getattr(bare.model, f"{kind}_url") + "/",
        "key": f" {bare.model.key}\n",
    }
    listed = await admin.call("POST", "/api/providers/test", connection)
    assert [model["id"] for model in listed["models"]] == bare.model.models
    with pytest.raises(Refused, match="key") as refused:
        await admin.call("POST", "/api/providers/test", connection | {"key": "wrong-secret"})
    assert "wrong-secret" not in refused.value.message


async def test_a_wrong_key_and_an_unreachable_model_end_the_answer_with_their_cause(admin):
    id = await add(admin, key="wrong")
    assert "key" in (await admin.ask(await admin.new_chat(), "Hello"))["cause"]["message"]
    with reserve_port() as closed:
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        await add(admin, id, url=f"http://{address}/v1")
        assert address in (await admin.ask(await admin.new_chat(), "Hello"))["cause"]["message"]


async def test_a_key_is_stored_encrypted_and_never_shown_or_sent_elsewhere(bare, admin):
    id = await add(admin)
    await add(admin, id, key=None, name="Renamed")
    assert (await admin.ask(await admin.new_chat(), "Hello"))["status"] == "done"
    site = await (await admin.connect()).open("site")
    assert records(site, "choices")["choices"]["default"] == f"{id}/scripted"
    stored = await bare.sql("SELECT * FROM providers")
    for place in (stored, await admin.call("GET", "/api/providers"), site.doc.get_update(), bare.log):
        assert bare.model.key not in str(place)
    with pytest.raises(Refused, match="enter the key again"):
        await add(admin, id, key=None, url=bare.outside.url)


async def test_only_an_administrator_sees_or_changes_providers(bare):
    editor = await bare.account("editor")
    for attempt in (
        add(editor),
        editor.call("GET", "/api/providers"),
        editor.call("PUT", "/api/choices", {}),
    ):
        with pytest.raises(Refused, match="administrator"):
            await attempt
