import re
import time
from typing import NamedTuple
from uuid import uuid4

import pytest
from yarl import URL

from tests.operating.inside import chunks_of, clean
from tests.publishing.boards import SVG, link_of, png, publish
from tests.support.account import Refused, records
from tests.support.scripted_model import ToolCall
from tests.support.tool_cards import Card, approve, outcomes
from tests.support.waiting import until


class Page(NamedTuple):
    status: int
    headers: dict
    body: bytes

    @property
    def text(self):
        return self.body.decode()

    def addresses(self, attribute):
        return re.findall(f'{attribute}="(/boards/[^"]+)"', self.text)


async def fetch(workspace, path, account=None, **headers):
    headers |= {"authorization": f"Bearer {account.token}"} if account else {}
    async with workspace.http.get(URL(workspace.url + path, encoded=True), headers=headers) as response:
        kept = {name.lower(): value for name, value in response.headers.items() if name.lower() != "date"}
        return Page(response.status, kept, await response.read())


@pytest.fixture
def visit(workspace):
    return lambda *arguments, **headers: fetch(workspace, *arguments, **headers)


async def boards_of(account, project=None):
    return records(await (await account.connect()).open(f"project:{project or account.project}"), "boards")


async def test_board_is_a_copy_that_changes_only_when_published_again(owner, visit):
    file = await owner.new_file("notes.md", "# First")
    board, link = await publish(owner, file)
    assert '<h1 id="first">First</h1>' in (await visit(link)).text
    await owner.request("PUT", f"/api/files/{file}/content", data=b"# Second")
    assert "Second" not in (await visit(link)).text
    assert await publish(owner, file, board=board) == (board, link)
    await owner.command("file.delete", file_id=file)
    assert "Second</h1>" in (await visit(link)).text


async def test_folder_gets_an_index_and_each_kind_of_file_its_own_view(owner, visit):
    files = {
        "a.md": "[table](data/b.csv) [private](../other.md)",
        "c.py": "def f(): return '<b>'",
        "data/b.csv": 'name;n\r\n"x;<i>";12\r\n',
        "d.html": "<h1 onclick='x()'>Page</h1><script>x()</script>",
        "e.svg": SVG,
        'Что? 100%41 #"<b>.txt': "odd name",
        ".scratch/draft.md": "scratch",
    }
    for path, text in files.items():
        await owner.new_file(f"Secret title/{path}", text)
    await owner.new_file("other.md", "private")
    await owner.upload_file("Secret title/f.zip", b"PK\0\1")
    folder = next(id for id, entry in (await owner.files()).items() if entry["path"] == "Secret title")
    _, link = await publish(owner, folder, name="<b>Report</b>")
    index = await visit(link)
    markdown, code, html, table, drawing, archive, odd = pages = [
        await visit(path) for path in index.addresses("href")
    ]
    assert f'<a href="{link}/files/data/b.csv" rel="noreferrer">table</a> private' in markdown.text
    assert '<span class="keyword">def</span>' in code.text
    assert '<td class="left">x;&lt;i&gt;</td><td class="right">12</td>' in table.text
    assert 'srcdoc="&lt;h1&gt;Page&lt;/h1&gt;"' in html.text
    assert "odd name" in odd.text
    raw = [await visit(drawing.addresses("src")[0]), await visit(archive.addresses("href")[-1])]
    assert [page.body for page in raw] == [SVG.encode(), b"PK\0\1"]
    assert all(page.headers["content-disposition"].startswith("attachment") for page in raw)
    for page in [index, *pages, *raw]:
        assert re.match(
            "sandbox( allow-downloads)?; default-src 'none'", page.headers["content-security-policy"]
        )
        names = ("x-content-type-options", "referrer-policy", "cache-control")
        assert [page.headers[name] for name in names] == ["nosniff", "no-referrer", "no-store"]
        assert not re.search("Secret title|<b>Report|draft", page.text)


async def test_images_that_a_document_shows_come_along_and_no_others(workspace, owner, visit):
    await owner.upload_file("img/my chart.png", png())
    unshown = await owner.upload_file("img/private.png", png())
    foreign = await owner.upload_file("foreign.png", png(), await owner.new_project())
    text = f"![a](../img/my%20chart.png) ![b](file:{foreign}) [c](../img/private.png)"
    _, link = await publish(owner, await owner.new_file("docs/a.md", text))
    (image,) = (await visit(link)).addresses("src")
    assert (await visit(image)).body == png()
    assert [(await visit(f"{link}/raw/{id}")).status for id in (unshown, foreign)] == [404, 404]


async def test_every_refusal_looks_the_same(workspace, owner, visit):
    stranger, file = await workspace.account("stranger"), await owner.new_file("a.md", "Words")
    revoked, revoked_link = await publish(owner, file)
    assert (await visit(revoked_link)).status == (await visit(f"{revoked_link}/raw/{file}")).status == 200
    await owner.command("board.revoke", board_id=revoked)
    _, expired = await publish(owner, file, expires=time.time() - 1)
    open_board, open_link = await publish(owner, file)
    _, for_members = await publish(owner, file, audience="project")
    nothing = await visit(f"/boards/{uuid4()}")
    assert nothing.status == 404
    paths = [revoked_link, f"{revoked_link}/raw/{file}", expired, for_members, f"/boards/{open_board}"]
    for path in [*paths, f"{open_link}/files/b.md", "/boards", "/boards/%00", f"/boards/{'0' * 40}"]:
        assert await visit(path) == await visit(path, stranger) == nothing, path
    assert await visit(f"/boards/{revoked}", owner) == nothing
    assert "Страница недоступна" in (await visit(expired, **{"accept-language": "ru-RU"})).text


async def test_members_board_and_its_images_close_to_someone_who_leaves(workspace, owner, visit):
    viewer = await workspace.account("viewer")
    project = await owner.new_project(viewer=viewer)
    await owner.upload_file("a.png", png(), project)
    file = await owner.new_file("a.md", "![](a.png)", project)
    _, link = await publish(owner, file, project=project, audience="project")
    (image,) = (await visit(link, viewer)).addresses("src")
    assert (await visit(image)).body == png()
    assert (await visit(image.partition("/raw/")[0])).status == 404
    assert (await visit(image.replace(viewer.id, owner.id))).status == 404
    await owner.command("member.set", project_id=project, user=viewer.name, role=None)
    assert [(await visit(link, viewer)).status, (await visit(image)).status] == [404, 404]


async def test_viewers_see_a_board_live_but_get_neither_its_link_nor_a_say(workspace, owner, visit):
    viewer = await workspace.account("viewer")
    project = await owner.new_project(viewer=viewer)
    index = await (await viewer.connect()).open(f"project:{project}")
    file = await owner.new_file("a.txt", "Words", project)
    board, link = await publish(owner, file, project=project)
    assert (await until(lambda: records(index, "boards")))[board]["audience"] == "link"
    assert link.rpartition("/")[2].encode() not in index.doc.get_update()
    assert link not in (page := await visit(f"/boards/{board}", viewer)).text and "Words" in page.text
    for attempt in (
        link_of(viewer, board),
        publish(viewer, file, project=project),
        viewer.command("board.revoke", board_id=board),
        viewer.command("board.configure", board_id=board, name="Mine", audience="link", expires=None),
    ):
        with pytest.raises(Refused, match="403"):
            await attempt
    await owner.command("board.revoke", board_id=board)
    await until(lambda: not records(index, "boards"))


async def test_expired_link_can_be_extended_but_a_closed_or_revoked_one_never_returns(owner, visit):
    file = await owner.new_file("a.txt", "Words")
    board, link = await publish(owner, file, expires=time.time() - 1)

    async def configure(audience):
        fields = {"name": "Report", "audience": audience, "expires": time.time() + 3600}
        await owner.command("board.configure", board_id=board, **fields)
        return (await visit(link)).status

    assert [await configure(audience) for audience in ("link", "project", "link")] == [200, 404, 404]
    assert (await visit(await link_of(owner, board))).status == 200
    await owner.command("board.revoke", board_id=board)
    for late in (publish(owner, file, board=board), configure("link")):
        with pytest.raises(Refused, match="revoked"):
            await late


async def test_board_takes_nothing_from_another_project_and_cannot_be_taken_over(workspace, owner, visit):
    stranger = await workspace.account("stranger")
    mine, theirs = await owner.new_file("a.md", "Mine"), await stranger.new_file("a.md", "Theirs")
    board, link = await publish(owner, mine)
    with pytest.raises(Refused, match="404"):
        await publish(stranger, mine)
    with pytest.raises(Refused, match="404"):
        await publish(stranger, theirs, board=board)
    assert "Mine" in (await visit(link)).text


async def test_trashed_file_and_empty_folder_are_refused_with_the_cause(owner):
    file, folder = await owner.new_file("a.md"), str(uuid4())
    await owner.command("file.create", file_id=folder, project_id=owner.project, path="empty", kind="folder")
    await owner.command("file.delete", file_id=file)
    for source, cause in ((file, "a.md is in the trash"), (folder, "no files to publish")):
        with pytest.raises(Refused, match=cause):
            await publish(owner, source)
    assert await boards_of(owner) == {}


async def test_blob_that_only_a_board_holds_is_swept_only_after_revocation(workspace, owner, visit):
    file = await owner.upload_file("a.png", png())
    board, link = await publish(owner, file)
    [(blob,)] = await workspace.sql(
        "DELETE FROM file_versions WHERE file = $1 AND blob IS NOT NULL RETURNING blob", file
    )
    await workspace.sql("UPDATE blobs SET created = now() - interval '31 days' WHERE id = $1", blob)
    await clean(workspace)
    assert (await visit(f"{link}/raw/{file}")).body == png()
    await owner.command("board.revoke", board_id=board)
    await clean(workspace)
    assert not chunks_of(workspace, blob)


PUBLISH = ToolCall("publish_files", {"paths": ["a.md"], "name": "Report", "audience": "link"})


async def test_agent_publishes_once_approved_and_its_later_edits_stay_private(owner, chat, model, visit):
    await owner.new_file("a.md", "One")

    def edit(old, new):
        return ToolCall("edit_file", {"path": "a.md", "old": old, "new": new})

    for step in (edit("One", "Two"), PUBLISH, edit("Two", "Three"), "Done"):
        model.reply(step)
    await owner.say(chat, "Go")
    card = await Card.shown(owner, chat, "approval")
    assert await boards_of(owner) == {}
    await card.decide(owner)
    answer = (await owner.settled(chat))[-1]
    assert outcomes(answer) == ["done"] * 3
    (board,) = await boards_of(owner)
    link = await link_of(owner, board)
    assert "<p>Two</p>" in (await visit(link)).text and link.rpartition("/")[2] not in str(answer)

    model.reply(PUBLISH)
    await owner.say(chat, "Again")
    await approve(owner, chat)
    await owner.settled(chat)
    assert "<p>Three</p>" in (await visit(link)).text


async def test_approval_is_void_if_the_content_changes_first(owner, chat, model):
    file = await owner.new_file("a.md", "Shown")
    model.reply(PUBLISH)
    await owner.say(chat, "Go")
    card = await Card.shown(owner, chat, "approval")
    await owner.request("PUT", f"/api/files/{file}/content", data=b"Added after the card")
    await card.decide(owner)
    assert outcomes((await owner.settled(chat))[-1]) == ["void"]
    assert await boards_of(owner) == {}
