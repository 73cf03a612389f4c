import hashlib
import io
import os
import random
from uuid import uuid4

import pytest

from tests.support.account import Refused
from tests.support.transcript import said
from tests.support.typists import Typist
from tests.support.waiting import until
from tests.support.workspace import Workspace

CHUNK = 4 * 2**20


async def get(owner, file, **headers):
    return await owner.request("GET", f"/api/files/{file}/content", headers=headers)


async def put(owner, file, data, etag=None):
    headers = {"if-match": etag} if etag else {}
    return await owner.request("PUT", f"/api/files/{file}/content", data=data, headers=headers)


async def history(owner, file):
    return (await owner.call("GET", f"/api/files/{file}/versions"))[::-1]


@pytest.mark.parametrize(
    "data", [b"\xef\xbb\xbfBOM\n", b"one\r\ntwo\r\n", b"no newline", b"old\rmac", "😀й".encode(), b""]
)
async def test_text_downloads_byte_for_byte_and_can_be_edited(owner, data):
    file = await owner.upload_file("notes.txt", data)
    assert await owner.file_bytes(file) == data
    device = await owner.connect()
    (await device.open(f"file:{file}")).text.append("!")
    await device.settled()
    assert await owner.file_bytes(file) == data + b"!"


@pytest.mark.parametrize(
    ("name", "data", "reason"),
    [
        ("old.txt", "Привет".encode("cp1251"), "encoding"),
        ("wide.csv", "a,b".encode("utf-16"), "encoding"),
        ("odd.txt", b"valid UTF-8 \0", "binary"),
        ("report.pdf", b"%PDF-1.4 all ascii", "binary"),
        ("big.log", "я".encode() * (2 * 2**20 + 1), "too_large"),
    ],
    ids=["cp1251", "utf-16", "nul", "pdf", "large"],
)
async def test_what_does_not_open_as_text_is_kept_whole_with_the_reason(owner, name, data, reason):
    file = await owner.upload_file(name, data)
    assert await owner.file_bytes(file) == data
    assert (await owner.files())[file]["blob"] == {"size": len(data), "version": 1, "reason": reason}


async def test_a_put_from_an_older_version_merges_once_however_often_it_is_retried(owner):
    file = await owner.new_file(text="Alpha.\n\nBeta 😀.\n")
    etag = (await get(owner, file)).headers["etag"]
    device = await owner.connect()
    replica = await device.open(f"file:{file}")
    replica.text.append("Typed.\n")
    await device.settled()
    for _ in range(3):
        written = await put(owner, file, "Alpha, edited.\n\nBeta 😀.\n".encode(), etag)
    assert (await put(owner, file, "Alpha, edited twice.\n\nBeta 😀.\n".encode(), written.headers["etag"])).ok
    await device.until(lambda: str(replica.text) == "Alpha, edited twice.\n\nBeta 😀.\nTyped.\n")
    assert (await put(owner, file, b"x", '"unknown"')).status == 409


async def test_a_plain_put_keeps_what_others_are_typing_and_its_sender_has_not_seen(workspace, owner):
    editor = await workspace.account("editor")
    file = await editor.new_file(text="Old.", project=await owner.new_project(editor=editor))
    typist = await Typist.open(editor, file)
    await typist.type("Old.", " One.")
    for text in (b"New.", b"Newer."):
        await put(owner, file, text)
        await typist.sees(f"{text.decode()} One.")
    seen = await owner.file_text(file)
    await typist.type("One.", " Two.")
    await put(owner, file, seen.replace("One", "First").encode())
    await typist.sees("Newer. First. Two.")
    await put(owner, file, b"Alone.", "*")
    await typist.sees("Alone.")
    await (await Typist.open(owner, file)).type("Alone.", " Mine.")
    await put(owner, file, b"Replaced.")
    await typist.sees("Replaced.")
    await typist.type("Replaced.", " Three.")
    for text in (b"Uploaded.", b"Again."):
        await owner.command("file.replace", file_id=file, upload_id=await owner.upload(text))
        await typist.sees(f"{text.decode()} Three.")


@pytest.mark.parametrize(
    ("sent", "result"),
    [
        ("Zero.\nOld. One two.\n", "Zero.\nOld. One two.\n"),
        ("New. One two. Three.\r\n", "New. One two. Three.\r\n"),
        ("One more.\nOld.\n", "One more.\nOld. One two.\n"),
    ],
)
async def test_a_plain_put_that_already_has_what_others_typed_does_not_double_it(
    workspace, owner, sent, result
):
    editor = await workspace.account("editor")
    file = await editor.new_file(text="Old.\n", project=await owner.new_project(editor=editor))
    await (await Typist.open(editor, file)).type("Old.", " One two.")
    await put(owner, file, sent.encode())
    assert (await (await owner.request("GET", f"/api/files/{file}/content")).read()).decode() == result


async def test_bytes_cannot_bury_a_text(owner):
    file = await owner.new_file(text="Words")
    assert "is a text file" in (await (await put(owner, file, b"\0\xff")).json())["message"]
    assert await owner.file_text(file) == "Words"


async def test_a_binary_file_changed_from_two_sides_keeps_both_versions(owner):
    file = await owner.new_file("picture.png")
    etag = (await put(owner, file, b"\0first")).headers["etag"]
    await put(owner, file, b"\0one side", etag)
    await put(owner, file, b"\0other side", etag)
    assert [version["diverged"] for version in await history(owner, file)] == [False, False, True]
    assert [await owner.file_bytes(file, f"?version={n}") for n in (2, 3)] == [b"\0one side", b"\0other side"]


async def test_versions_name_their_authors_and_restoring_adds_one(workspace, owner):
    editor = await workspace.account("editor")
    file = await owner.new_file(text="First.", project=await owner.new_project(editor=editor))
    device = await editor.connect()
    (await device.open(f"file:{file}")).text.append(" Second.")
    await device.settled()
    await owner.command("version.restore", file_id=file, number=1)
    assert [(version["cause"], version["authors"]) for version in await history(owner, file)] == [
        ("upload", [owner.name]),
        ("typing", [editor.name]),
        ("restore", [owner.name]),
    ]
    assert (await owner.file_text(file), await owner.file_bytes(file, "?version=2")) == (
        "First.",
        b"First. Second.",
    )


async def test_typing_becomes_a_version_by_itself_and_unused_blobs_are_swept():
    async with Workspace.running(PLAIT_VERSION_SECONDS="0.05") as workspace:

        def chunks():
            """Unlike a glob, a walk passes over a folder that vanishes."""
            return sum(names.count("0") for _, _, names in os.walk(workspace.data / "blobs"))

        owner = await workspace.account()
        kept, file = await owner.upload_file("kept.bin", b"\0"), await owner.new_file()
        await owner.upload(b"abandoned")
        await workspace.sql("UPDATE blobs SET created = now() - interval '31 days'")
        device = await owner.connect()
        (await device.open(f"file:{file}")).text.append("Typed")
        await until(lambda: workspace.sql("SELECT FROM file_versions WHERE file = $1", file))
        await until(lambda: chunks() == 1)
        await owner.file_text(file)
        await workspace.sql("UPDATE file_reads SET used = now() - interval '93 days'")
        await workspace.sql("UPDATE file_versions SET at = now() - interval '91 days' WHERE file = $1", file)

        async def forgotten():
            return not await workspace.sql("SELECT FROM file_reads")

        await until(forgotten)
        assert await owner.file_bytes(kept) == b"\0"


async def test_a_100_mb_upload_resumes_after_a_kill_and_holds_up_no_message(own_workspace):
    owner = await own_workspace.account()
    chat, id, data = await owner.new_chat(), str(uuid4()), random.Random(1).randbytes(100 * 2**20)

    async def send(until):
        offset = (await owner.call("POST", "/api/uploads", {"id": id, "size": len(data)}))["received"]
        for at in range(offset, until, CHUNK):
            piece = io.BytesIO(data[at : at + CHUNK])
            assert (await owner.request("PUT", f"/api/uploads/{id}?offset={at}", data=piece)).ok
        return offset

    await send(12 * CHUNK)
    attachment = {"upload_id": id, "file_id": str(uuid4()), "name": "big.bin"}
    with pytest.raises(Refused, match="has only"):
        await owner.say(chat, "Here", attachments=[attachment])
    assert (await owner.ask(chat, "Meanwhile"))["status"] == "done"
    await own_workspace.kill()
    await own_workspace.start()
    assert await send(len(data)) == 12 * CHUNK
    await owner.say(chat, "Here", attachments=[attachment])
    assert (
        hashlib.sha256(await owner.file_bytes(attachment["file_id"])).digest()
        == hashlib.sha256(data).digest()
    )
    part = await get(owner, attachment["file_id"], range=f"bytes={CHUNK - 2}-{CHUNK + 1}")
    assert (part.status, part._body) == (206, data[CHUNK - 2 : CHUNK + 2])


async def test_uploads_past_the_limits_or_of_someone_else_are_refused(workspace, owner, chat):
    with pytest.raises(Refused, match="up to 100 MB"):
        await owner.call("POST", "/api/uploads", {"id": str(uuid4()), "size": 100 * 2**20 + 1})
    with pytest.raises(Refused, match="<= 10"):
        await owner.say(chat, "Many", attachments=[await owner.attachment("a", b"a")] * 11)
    with pytest.raises(Refused, match="no such upload"):
        await owner.say(chat, "Theirs", attachments=[await (await workspace.account()).attachment("a", b"a")])


async def test_attachments_land_in_the_working_folder_and_their_names_stay_names(owner, chat):
    names = ["../../up.txt", 'say "hi"\r\n.txt', "..", "same.txt", "same.txt"]
    attachments = [await owner.attachment(name, b"text") for name in names]
    await owner.ask(chat, "Read these", attachments=attachments)
    parts = (await owner.messages(chat))[0]["parts"]
    expected = ["..∕..∕up.txt", 'say "hi" .txt', "․․", "same.txt", "same 2.txt"]
    assert [part["path"] for part in parts[:-1]] == [f"Chats/Read these/{name}" for name in expected]
    response = await get(owner, attachments[1]["file_id"])
    assert response.content_disposition.filename == 'say "hi" .txt'


async def test_a_message_can_be_only_an_attachment(owner, chat, model):
    model.reply("Got it.")
    await owner.ask(chat, "", attachments=[await owner.attachment("notes.md", b"text")])
    assert said(await owner.messages(chat)) == ["", "Got it."]


@pytest.mark.parametrize("name", ["page.html", "script.js", "image.svg"])
async def test_a_file_is_served_so_that_it_cannot_run(owner, name):
    response = await get(owner, await owner.new_file(name, "<script>1</script>"))
    assert response.content_type == ("image/svg+xml" if "svg" in name else "text/plain")
    assert response.headers["content-security-policy"].startswith("sandbox; default-src 'none'")
    assert response.headers["x-content-type-options"] == "nosniff"


async def test_merges_from_one_version_cannot_add_up_past_the_limit_on_text(owner):
    file, size = await owner.new_file(), 3 * 2**20

    async def put(letter):
        body, base = io.BytesIO(letter * size), {"if-match": "v0"}
        return (await owner.request("PUT", f"/api/files/{file}/content", data=body, headers=base)).status

    assert [await put(b"a"), await put(b"b")] == [204, 413]
    assert await owner.file_bytes(file) == b"a" * size
