from uuid import uuid4

import pytest

from tests.support.waiting import until


@pytest.fixture
async def team(workspace, owner):
    """An editor, a file that it shares with the owner, and a way to change its role."""
    editor = await workspace.account("editor")
    project, file = str(uuid4()), str(uuid4())
    await owner.command("project.create", project_id=project, name="Shared")
    await owner.command("file.create", file_id=file, project_id=project, path="plan.md")

    async def set_role(role):
        await owner.command("member.set", project_id=project, user=editor.name, role=role)

    await set_role("editor")
    return editor, file, set_role


async def test_e3_an_edit_resent_after_a_lost_ack_applies_once(browser, wire, owner):
    file = await owner.new_file("a.md", "one")
    tab = await browser.tab()
    await tab.shows(f"file:{file}", "one")
    lost = wire.lose_next("saved")
    await tab.type(f"file:{file}", " two", "one")
    await tab.reaches(work="saved", returned=[])
    assert len(lost) == 1
    assert await owner.file_text(file) == "one two"


@pytest.mark.parametrize(("role", "left"), [("viewer", "Agreed. Later."), (None, "")])
async def test_e5_r7_edits_of_someone_demoted_while_offline_come_back_as_a_copy(
    workspace, node, wire, owner, team, role, left
):
    editor, file, set_role = team
    doc = f"file:{file}"
    owners_tab = await (await node.browser(workspace.url, owner)).tab()
    await owners_tab.type(doc, "Agreed.", "")
    browser = await node.browser(wire.url, editor)
    tabs = [await browser.tab(), await browser.tab()]
    for tab in tabs:
        await tab.shows(doc, "Agreed.")
    wire.unplug()
    await tabs[1].type(doc, "Mine. ", "")
    await tabs[0].shows(doc, "Mine. Agreed.")
    await set_role(role)
    await owners_tab.type(doc, " Later.", "Agreed.")
    await owners_tab.reaches(work="saved")
    wire.plug_in()

    for tab in tabs:
        await tab.reaches(doc, writable=False, roots={"content": left} if left else {})
        await tab.reaches(work="saved")
        [returned] = (await tab.view())["returned"]
        assert returned["doc"] == doc
        assert returned["text"].startswith("Mine. Agreed.")
    assert await owner.file_text(file) == "Agreed. Later."


async def test_r7_a_change_of_rights_reaches_an_open_document(workspace, node, team):
    editor, file, set_role = team
    tab = await (await node.browser(workspace.url, editor)).tab()
    await tab.reaches(f"file:{file}", synced=True, writable=True)
    await set_role("viewer")
    await tab.reaches(f"file:{file}", synced=True, writable=False)
    await set_role(None)
    await tab.reaches(f"file:{file}", synced=False, ready=False)
    await set_role("editor")
    await tab.wake()
    await tab.reaches(f"file:{file}", synced=True, writable=True, problem=None)


async def test_e5_splitting_an_emoji_is_refused_and_later_typing_works(browser, owner):
    file = await owner.new_file("a.md", "a😀b")
    doc = f"file:{file}"
    tab = await browser.tab()
    await tab.shows(doc, "a😀b")
    assert await tab.erase(doc, "\ud83d")
    await tab.shows(doc, "a😀b")
    assert [row["problem"]["code"] for row in (await tab.view())["returned"]] == ["invalid"]
    await tab.type(doc, "c", "b")
    await tab.reaches(work="saved")
    assert await owner.file_text(file) == "a😀bc"


async def test_r4_a_device_that_is_only_behind_uploads_nothing(workspace, node, browser, wire, owner):
    file = await owner.new_file("a.md", "one two three 😀 four")
    doc = f"file:{file}"
    tab, other = await browser.tab(), await (await node.browser(workspace.url, owner)).tab()
    for each, word in ((tab, "two "), (other, "three ")):
        await each.reaches(doc, synced=True)
        await each.erase(doc, word)
        await each.reaches(work="saved")
        wire.unplug()
    sent = []
    wire.copies = lambda frame: sent.append(frame["type"]) or 1
    wire.plug_in()
    await tab.shows(doc, "one 😀 four")
    await tab.reaches(work="saved")
    assert "synced" in sent
    assert "edit" not in sent


async def test_p2_p3_a_followers_presence_returns_after_a_cut_and_leaves_with_it(
    workspace, node, wire, owner, team
):
    editor, file, _ = team
    doc = f"file:{file}"
    watcher = await (await node.browser(workspace.url, owner)).tab()
    browser = await node.browser(wire.url, editor)
    await (await browser.tab()).reaches(link="online")
    follower = await browser.tab()

    async def present():
        peers = (await watcher.read(doc))["peers"]
        return [(peer["person"]["name"], peer["state"]) for peer in peers] == [(editor.name, {"at": 1})]

    await follower.announce(doc, {"at": 1})
    await until(present)
    wire.unplug()
    await watcher.reaches(doc, peers=[])
    wire.plug_in()
    await until(present)
    await follower.close()
    await watcher.reaches(doc, peers=[])


async def test_c2_c3_a_wrong_token_or_person_signs_out_and_keeps_the_outbox(workspace, node, owner):
    stranger = await workspace.account("stranger")
    chat = await stranger.new_chat()
    for token in ("wrong", stranger.token):
        tab = await (await node.browser(workspace.url, owner, token=token)).tab()
        await tab.say(chat, "not for them")
        await tab.reaches(link="signed_out", work="on_device")
    assert await stranger.messages(chat) == []
