import asyncio
import re

import pytest
from playwright.async_api import expect

from tests.browser.screen import answers, button, chat_path, composer, say, sidebar, transcript
from tests.support.account import records
from tests.support.scripted_model import Fail, Hold
from tests.support.tool_cards import QUESTION, Card
from tests.support.waiting import until
from tests.together.indexes import inbox, kinds


@pytest.fixture
async def editor(workspace):
    return await workspace.account("chief editor")


@pytest.fixture
async def chat(owner, project):
    return await owner.new_chat(project)


def inbox_link(page):
    return sidebar(page).get_by_role("link", name="Inbox")


def entries(page):
    return page.get_by_role("list", name="Inbox").get_by_role("listitem")


async def test_three_people_send_at_once_and_type_in_one_canvas(workspace, owner, editor, open_page):
    people = [owner, editor, await workspace.account("admin")]
    project = await owner.new_project(editor=editor, admin=people[2])
    chat, file = await owner.new_chat(project), await owner.new_file("notes.txt", "1\n2\n3", project)
    pages = [
        await open_page(workspace, one, f"{chat_path(one, chat, project)}?file={file}") for one in people
    ]
    canvases = [page.locator(".cm-content") for page in pages]
    texts = ["Tea", "Coffee", "Cocoa"]
    for page, canvas, text in zip(pages, canvases, texts, strict=True):
        await expect(canvas).to_have_text("123")
        await composer(page).fill(text)

    async def send_and_type(line):
        await composer(pages[line]).press("Enter")
        await canvases[line].locator(".cm-line").nth(line).click()
        await pages[line].keyboard.press("End")
        await pages[line].keyboard.type(f" {texts[line]} for all")

    await asyncio.gather(*map(send_and_type, range(3)))
    lines = [f"{line + 1} {text} for all" for line, text in enumerate(texts)]

    async def is_typed():
        return await owner.file_text(file) == "\n".join(lines)

    async def is_sent():
        return sum(message["role"] == "user" for message in await owner.messages(chat)) == 3

    await until(is_typed)
    await until(is_sent)
    messages = await owner.settled(chat)
    asked = [(message["author"], message["text"]) for message in messages if message["role"] == "user"]
    assert sorted(asked) == sorted((one.name, text) for one, text in zip(people, texts, strict=True))
    assert (messages[-1]["role"], messages[-1]["status"]) == ("assistant", "done")
    # The last request holds every message once, and no answer follows another.
    assert [said[:2] for seen in workspace.model.requests[-1].messages for said in seen.signed] == asked
    assert "assistant assistant" not in " ".join(message["role"] for message in messages)

    for page, canvas in zip(pages, canvases, strict=True):
        articles = transcript(page).get_by_role("article")
        await expect(articles).to_contain_text(
            [m["author"] + m["text"] if m["role"] == "user" else m["text"].split("\n")[0] for m in messages]
        )
        assert await articles.evaluate_all("all => all.map(one => one.id)") == [m["id"] for m in messages]
        shown = """line => { line = line.cloneNode(true)
            for (const caret of line.querySelectorAll('[contenteditable=false]')) caret.remove()
            return line.textContent }"""

        async def is_shown(canvas=canvas, shown=shown):
            return await canvas.locator(".cm-line").evaluate_all(f"all => all.map({shown})") == lines

        await until(is_shown)


async def test_people_see_each_other_type_and_talk_without_the_agent(
    workspace, owner, editor, project, chat, open_page
):
    path, typing = chat_path(owner, chat, project), f"{owner.name} is typing…"
    writer, reader = [await open_page(workspace, account, path) for account in (owner, editor)]
    await expect(writer.get_by_role("img", name=f"Also here: {editor.name}")).to_be_visible()
    head = await (await editor.connect()).open(f"chat:{chat}")

    async def is_seen_typing():
        await composer(writer).fill("Unsent secret")
        await composer(writer).press("s")
        return await reader.get_by_text(typing).is_visible()

    await until(is_seen_typing)
    assert head.peers and "secret" not in repr(head.peers)

    await button(writer, "People only").click()
    await writer.reload()
    await expect(button(writer, "People only")).to_have_attribute("aria-pressed", "true")
    await expect(composer(writer)).to_have_value(re.compile("Unsent"))
    await composer(writer).fill("Ask @CHIEF ed")
    await writer.get_by_role("option", name=editor.name).click()
    await composer(writer).press("Enter")
    message = transcript(reader).get_by_role("article", name=owner.name)
    await expect(message).to_contain_text("People only")
    await expect(message.get_by_role("mark")).to_have_text(f"@{editor.name}")
    await expect(reader.get_by_text(typing)).to_be_hidden()
    assert workspace.model.requests == []

    await say(writer, "@plait sum it up")
    await expect(answers(reader)).to_contain_text("sum it up")
    await inbox_link(reader).click()
    await expect(writer.get_by_role("img", name="Also here")).to_be_hidden()


async def test_a_message_is_unread_for_teammates_and_not_for_its_author(
    workspace, owner, editor, project, chat, open_page
):
    page = await open_page(workspace, owner, f"/p/{project}")
    other = await owner.new_chat(project)
    await owner.say(other, "Mine", aside=True)
    await editor.say(chat, "Theirs", aside=True)
    await owner.say(chat, "Mine too", aside=True)
    unread = sidebar(page).get_by_role("link").filter(has=page.get_by_role("img", name="Unread"))
    await expect(unread).to_have_text(["Theirs"])
    await unread.click()
    await expect(unread).to_have_count(0)


async def test_the_inbox_opens_at_a_message_and_seeing_it_reads_it_everywhere(
    workspace, owner, editor, project, chat, open_page
):
    id = await owner.say(chat, f"@{editor.name} check the sums", aside=True)
    for number in range(25):
        await owner.say(chat, f"Later {number}", aside=True)
    laptop = await open_page(workspace, editor, chat_path(editor, chat, project))
    phone = await editor.connect()
    index = await phone.open(f"person:{editor.id}")
    await expect(transcript(laptop).get_by_text("Later 24")).to_be_in_viewport()
    await phone.until(lambda: chat in records(index, "marks"))
    await expect(inbox_link(laptop).get_by_role("img")).to_have_text("1")

    await inbox_link(laptop).click()
    await expect(entries(laptop)).to_contain_text([re.compile(f"{owner.name} mentioned you.*check the sums")])
    await entries(laptop).get_by_role("link").click()
    await expect(laptop.locator(f"[id='{id}']")).to_be_in_viewport()
    await phone.until(lambda: records(index, "inbox")[id]["read"])
    await expect(inbox_link(laptop).get_by_role("img")).to_be_hidden()


async def test_a_card_shows_as_settled_and_marks_made_offline_arrive(
    workspace, owner, editor, project, chat, open_page, network
):
    page = await open_page(network, editor, "/inbox")
    await expect(page.get_by_text("Nothing needs you")).to_be_visible()
    workspace.model.reply(QUESTION)
    await owner.say(chat, f"@{editor.name} we are ordering")
    card = await Card.shown(owner, chat, "question")
    await expect(entries(page)).to_contain_text([re.compile("has a question.*Waiting.*Which"), "mentioned"])
    await expect(inbox_link(page).get_by_role("img")).to_have_text("2")
    await card.reply(owner, {"kind": "skip"})
    await expect(entries(page).first).to_contain_text("Settled")
    await expect(inbox_link(page).get_by_role("img")).to_have_text("1")

    network.cut()
    await button(page, "Mark all as read").click()
    await expect(inbox_link(page).get_by_role("img")).to_be_hidden()
    assert not (await inbox(editor))[0]["read"]
    network.restore()

    async def is_read():
        return (await inbox(editor))[0]["read"]

    await until(is_read)


async def test_only_work_that_nobody_watched_stays_in_the_inbox(workspace, owner, project, chat, open_page):
    page = await open_page(workspace, owner, chat_path(owner, chat, project))
    workspace.model.reply("Watched ", hold := Hold(), Fail(400))
    await say(page, "One")
    await expect(answers(page)).to_contain_text("Watched")
    hold.release()
    assert (await owner.settled(chat))[-1]["status"] == "failed"

    async def is_empty():
        return not await kinds(owner)

    await until(is_empty)
    await inbox_link(page).click()
    workspace.model.reply(Fail(400))
    await owner.ask(chat, "Two")
    await expect(entries(page)).to_contain_text(["The agent could not finish"])
