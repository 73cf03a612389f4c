import pytest

from tests.support.account import Refused
from tests.support.samples import pdf, picture, public, zipped

OFFICE_CONTAINER = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(504)


async def text(account, file, query=""):
    return (await account.call("GET", f"/api/files/{file}/text{query}"))["markdown"]


def nested(depth):
    return zipped({"inner.zip": nested(depth - 1)} if depth else {"a.txt": "Deep"})


def with_password(archive):
    at = archive.index(b"PK\x01\x02") + 8
    return archive[:at] + b"\x01" + archive[at + 1 :]


async def test_an_office_file_is_read_for_members_only(workspace, owner):
    file = await owner.upload_file("paper.docx", public("test.docx"))
    assert "# Abstract" in await text(owner, file)
    with pytest.raises(Refused) as refusal:
        await text(await workspace.account("viewer"), file)
    assert refusal.value.status == 404


async def test_a_web_page_gives_what_it_says(owner):
    page = (
        "\ufeff<h1>Меню</h1><script>hidden()</script><table><tr><th>Tea</th></tr><tr><td>3</td></tr></table>"
    )
    assert await text(owner, await owner.new_file("menu.html", page)) == "# Меню\n\n| Tea |\n| --- |\n| 3 |"


async def test_each_version_has_its_own_text_and_is_converted_once(workspace, owner):
    file = await owner.upload_file("a.zip", zipped({"a.txt": "First"}))
    await owner.command(
        "file.replace", file_id=file, upload_id=await owner.upload(zipped({"a.txt": "Second"}))
    )
    assert (await text(owner, file, "?version=1")).endswith("First")
    assert (await text(owner, file)).endswith("Second")
    ((blob,),) = await workspace.sql("SELECT blob FROM file_versions WHERE file = $1 AND number = 2", file)
    (workspace.data / "blobs" / blob.hex / "0").unlink()
    assert (await text(owner, file)).endswith("Second")


REFUSED = {
    "cut.docx": (lambda: zipped({"word/document.xml": "<a/>"})[:-20], "damaged"),
    "junk.pdf": (lambda: b"%PDF-1.7 and nothing more", "damaged"),
    "locked.pdf": (lambda: pdf("Secret", locked=True), "encrypted"),
    "locked.xlsx": (lambda: OFFICE_CONTAINER + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
    "locked.zip": (lambda: with_password(zipped({"a.txt": "Secret"})), "encrypted"),
    "locked.epub": (lambda: zipped({"META-INF/encryption.xml": '<CipherReference URI="one.xhtml"/>'}), "DRM"),
    "old.docx": (lambda: OFFICE_CONTAINER, "old Office format"),
    "scan.pdf": (lambda: picture(format="PDF"), "scan"),
    "bomb.pptx": (lambda: zipped({"ppt/slide.xml": bytes(20 * 2**20)}), "200 times its size"),
    "wrapped bomb.zip": (
        lambda: zipped({"inner.zip": zipped({"a": bytes(20 * 2**20)})}),
        "200 times its size",
    ),
    "nested.zip": (lambda: nested(3), "nested over 3 deep"),
    "crowded.zip": (lambda: zipped(dict.fromkeys(map(str, range(10_001)), "")), "10,000 files"),
    "excel.csv": (lambda: "café;3".encode("cp1252"), "not UTF-8"),
    "program.exe": (lambda: b"MZ\0\0", "not text"),
}


@pytest.mark.parametrize("name", REFUSED)
async def test_an_unreadable_file_is_refused_with_the_cause(owner, name):
    make, cause = REFUSED[name]
    with pytest.raises(Refused) as refusal:
        await text(owner, await owner.upload_file(name, make()))
    assert refusal.value.status == 400
    assert refusal.value.message.startswith(f"{name} cannot be read.") and cause in refusal.value.message
