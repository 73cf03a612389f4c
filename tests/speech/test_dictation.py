import asyncio
from uuid import UUID, uuid4

import pytest

from plait_sync.text import SharedText
from tests.support.account import Refused
from tests.support.scripted_speech import encoded, tones


async def dictate(account, upload, project=None):
    return (await account.call("POST", f"/api/dictations/{upload}?project={project or account.project}"))[
        "text"
    ]


async def test_a_dictation_is_paid_for_once_and_leaves_nothing_behind(workspace, speech, owner, editor):
    upload = await owner.upload(encoded(tones("alpha", "чарли", 27), "webm", "libopus"))
    assert await asyncio.gather(dictate(owner, upload), dictate(owner, upload)) == ["alpha чарли"] * 2
    assert speech.heard == ["alpha чарли"]
    [charge] = await workspace.sql("SELECT * FROM charges WHERE person = $1", UUID(owner.id))
    assert (charge["purpose"], charge["input"], charge["estimated"]) == ("transcription", 500, False)
    assert float(charge["cost"]) == pytest.approx(speech.price / 2)

    await editor.call("DELETE", f"/api/dictations/{upload}")
    with pytest.raises(Refused, match="no such upload of yours"):
        await dictate(editor, upload)
    assert await dictate(owner, upload) == "alpha чарли"
    await owner.call("DELETE", f"/api/dictations/{upload}")
    assert not await workspace.sql("SELECT FROM transcribed_pieces WHERE blob = $1", UUID(upload))
    assert await workspace.sql("SELECT FROM discarded_blobs WHERE id = $1", UUID(upload))


async def test_an_upload_that_became_a_file_is_not_discarded(owner):
    upload, file = await owner.upload(b"\0sound"), str(uuid4())
    await owner.command("file.upload", file_id=file, project_id=owner.project, path="a.wav", upload_id=upload)
    await owner.call("DELETE", f"/api/dictations/{upload}")
    assert await owner.file_bytes(file) == b"\0sound"


async def test_words_enter_a_draft_once_and_never_that_of_a_deleted_chat(owner, chat):
    place = {"project_id": owner.project, "for_chat": chat}
    command = {"id": str(uuid4()), "type": "draft.add", "text": "Привет 😀", **place}
    await asyncio.gather(*(owner.call("POST", "/api/commands", command) for _ in range(3)))
    await owner.command("draft.add", text="again", **place)
    draft = await (await owner.connect()).open(f"draft:{owner.id}:{chat}")
    assert str(SharedText(draft.doc)) == "Привет 😀 again"
    await owner.command("chat.delete", chat_id=chat)
    with pytest.raises(Refused, match="404"):
        await owner.command("draft.add", text="lost", **place)


async def test_failures_and_limits_name_their_cause_and_cost_nothing(workspace, speech, owner):
    admin, upload = await workspace.account("admin", admin=True), await owner.upload(encoded(tones("alpha")))

    async def refusal():
        with pytest.raises(Refused) as raised:
            await dictate(owner, upload)
        assert speech.key not in raised.value.message
        return raised.value.message

    for status, cause, tries in [(401, "PLAIT_SPEECH_KEY", 1), (400, "Not with [key]", 1), (503, "busy", 4)]:
        speech.failures, speech.arrived = {"alpha": status}, 0
        assert cause in await refusal()
        assert speech.arrived == tries
    speech.reset()
    await admin.call("PUT", f"/api/projects/{owner.project}/agent", {"on": False})
    assert "switched the agent off" in await refusal()
    await admin.call("PUT", f"/api/projects/{owner.project}/agent", {"on": True})
    await admin.call("PUT", "/api/limits", {"scope": "person", "subject": owner.id, "tokens": 10})
    assert "your monthly limit" in await refusal()
    assert speech.arrived == 0
    assert not await workspace.sql("SELECT FROM charges WHERE person = $1", UUID(owner.id))
