"""The shell's background script, in real JavaScriptCore, against the real server."""

import base64
import json
import shutil
from uuid import uuid4

import pytest

from plait_sync.client_ids import new_doc
from plait_sync.records import Records
from plait_sync.text import SharedText
from tests.bridge.phone import Phone, build_bundle
from tests.bridge.queued import Queued
from tests.browser.screen import asked

pytestmark = pytest.mark.skipif(not shutil.which("jsc"), reason="JavaScriptCore is fetched on Debian only")

AWKWARD = "\ufeffПривет 😀 \"'\\ " * 40


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    return build_bundle(tmp_path_factory.mktemp("bundle"))


@pytest.fixture
async def chat(owner, project):
    return await owner.new_chat(project)


@pytest.fixture
async def phone(bundle, tmp_path, owner):
    phone = await Phone(bundle, tmp_path).pair(owner)
    assert (await phone.wake())["end"] == "done"
    return phone


def held(phone, account, doc):
    rows = phone.stored(account, f"SELECT updates FROM logs WHERE doc = '{doc}' ORDER BY start")
    return new_doc(*(base64.b64decode(update) for row in rows for update in json.loads(row)))


def returned(phone, account):
    entries = sorted(
        map(json.loads, phone.stored(account, "SELECT entry FROM outbox")), key=lambda it: it["order"]
    )
    return [entry["returned"] for entry in entries]


async def test_one_round_trip_sends_the_outbox_in_order_and_brings_the_news(phone, owner, chat):
    await owner.say(chat, "Before", aside=True)
    notes, file, work = await owner.new_file(text="Old."), str(uuid4()), Queued()
    await phone.wake()
    await owner.request("PUT", f"/api/files/{notes}/content", data=AWKWARD.encode())

    made = {"file_id": file, "project_id": owner.project, "path": "new.md"}
    creating = work.command("file.create", "files", [f"file:{file}"], **made)
    for word in ("Typed ", "in a ", "tunnel 😀"):
        work.type(f"file:{file}", word)
    work.command("file.rename", "files", after=[creating], file_id=file, path="renamed.md")
    texts = [AWKWARD.strip("\ufeff "), *map(str, range(20))]
    for text in texts:
        work.command("message.send", chat, chat_id=chat, text=text, aside=True)
    phone.queue(owner, work.entries)

    assert await phone.wake() == {"end": "done", "trips": 1, "left": 0}
    assert phone.stored(owner, "SELECT key FROM outbox") == []
    assert await asked(owner, chat) == ["Before", *texts]
    assert (await owner.files())[file]["path"] == "renamed.md"
    assert (
        await owner.file_text(file)
        == str(SharedText(held(phone, owner, f"file:{file}")))
        == "Typed in a tunnel 😀"
    )
    assert str(SharedText(held(phone, owner, f"file:{notes}"))) == await owner.file_text(notes)
    parts = Records(held(phone, owner, f"page:{chat}:0"), "parts", dict).all()
    assert {part["text"] for part in parts.values()} == {"Before", *texts}


async def test_a_lost_answer_loses_and_repeats_nothing(phone, owner, chat, monkeypatch):
    file, work, post = await owner.new_file(), Queued(), phone.post
    work.type(f"file:{file}", "Once.")
    work.command("message.send", chat, chat_id=chat, text="Once", aside=True)
    phone.queue(owner, work.entries)

    async def answered_by_a_hotel(*request):
        await post(*request)
        return "200 " + base64.b64encode(b"<html>Sign in to the network</html>").decode()

    with monkeypatch.context() as patch:
        patch.setattr(phone, "post", answered_by_a_hotel)
        assert await phone.wake() == {"end": "offline", "trips": 1, "left": 2}
    assert (await phone.wake())["left"] == 0
    assert (await asked(owner, chat), await owner.file_text(file)) == (["Once"], "Once.")


async def test_refused_work_comes_back_with_what_builds_on_it_and_the_rest_goes(phone, owner, editor, chat):
    project = await editor.new_project(viewer=owner)
    theirs, file, work = await editor.new_file(text="", project=project), str(uuid4()), Queued()
    work.type(f"file:{theirs}", "Not allowed")
    about = work.command(
        "message.send", chat, after_docs=[f"file:{theirs}"], chat_id=chat, text="See", aside=True
    )
    creating = work.command(
        "file.create", "files", [f"file:{file}"], file_id=file, project_id=project, path="a.md"
    )
    work.type(f"file:{file}", "Homeless")
    work.command("message.send", chat, chat_id=chat, text="Unrelated", aside=True)
    phone.queue(owner, work.entries)

    assert (await phone.wake())["left"] == 0
    back = returned(phone, owner)
    assert [each.get("text", each["id"]) for each in back] == ["Not allowed", about, creating, "Homeless"]
    assert {each["problem"]["code"] for each in back} == {"forbidden"}
    assert await asked(owner, chat) == ["Unrelated"]


async def test_a_phone_that_was_signed_out_keeps_its_outbox(phone, owner, chat):
    work = Queued()
    work.command("message.send", chat, chat_id=chat, text="Later", aside=True)
    phone.queue(owner, work.entries)
    await owner.call("DELETE", f"/api/devices/{json.loads(phone.secret)['pass'].partition('.')[0]}")
    assert await phone.wake() == {"end": "signed_out", "trips": 1, "left": 1}
    await (await phone.pair(owner)).wake()
    assert await asked(owner, chat) == ["Later"]
