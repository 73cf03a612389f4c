import re
from uuid import uuid4

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from playwright.async_api import expect

from tests.accounts.provider import running_provider
from tests.accounts.visitor import PASSWORD, invite
from tests.browser.screen import (
    asked,
    button,
    chat_path,
    composer,
    saved,
    say,
    sidebar,
    status_is,
    submit,
    visit,
)
from tests.support.waiting import until

STORED = """(person) => new Promise((resolve) => {
  indexedDB.open(`plait:${person}`).onsuccess = ({ target: { result: database } }) => {
    database.transaction('heads').objectStore('heads').getAllKeys().onsuccess = ({ target }) => {
      database.close()
      resolve(target.result)
    }
  }
})"""


@pytest.fixture
async def administrator(workspace):
    return await workspace.account("administrator", admin=True)


def row(page, text):
    return page.get_by_role("main").get_by_role("listitem").filter(has_text=text)


async def test_members_are_invited_added_changed_and_removed(workspace, administrator, editor, open_page):
    project, name = await administrator.new_project(), f"newcomer {uuid4()}"
    page = await open_page(workspace, administrator, f"/p/{project}")
    await visit(page, "Members")
    await expect(button(page, "Leave project")).to_be_disabled()
    await button(page, "Invite with a link").click()
    await page.get_by_role("dialog").get_by_label("Role").select_option("viewer")
    await button(page, "Create link").click()
    link = await page.get_by_label("Invitation link").input_value()
    await button(page, "Done").click()

    other = await open_page(workspace, None, link)
    await submit(other, "Create account", name, PASSWORD)
    await visit(other, "Members")
    await expect(row(other, name)).to_contain_text("Viewer")
    await page.get_by_label(f"Role of {name}").select_option("editor")
    await expect(row(other, name)).to_contain_text("Editor")

    await page.get_by_label("User name").fill(editor.name)
    await button(page, "Add").click()
    await expect(row(other, editor.name)).to_be_visible()
    await button(page, f"Remove {editor.name}").click()
    await button(page.get_by_role("dialog"), "Remove").click()
    await expect(row(other, editor.name)).to_have_count(0)

    await button(other, "Leave project").click()
    await button(other.get_by_role("dialog"), "Leave project").click()
    await expect(row(page, name)).to_have_count(0)
    await other.goto(link)
    await expect(other.get_by_text("It has been used or revoked")).to_be_visible()

    await other.goto(f"/invite#{await invite(administrator, project, 'editor')}")
    await button(other, "Join project").click()
    await expect(button(other, "Project: Shared")).to_be_visible()
    await administrator.command("member.set", project_id=project, user=name, role=None)
    await expect(other.get_by_text("Nothing here")).to_be_visible()
    await administrator.command("member.set", project_id=project, user=name, role="editor")
    await expect(composer(other)).to_be_editable()


async def test_single_sign_on_is_set_up_and_lets_an_invited_person_in(workspace, administrator, open_page):
    async with running_provider(workspace) as provider:
        workspace.cleanup.push_async_callback(administrator.call, "DELETE", "/api/admin/oidc")
        page = await open_page(workspace, administrator, "/settings/administration")
        await button(page, "Set up").click()
        for field, value in provider.items():
            await page.locator(f"input[name={field}]").fill(value)
        await button(page, "Save").click()
        await expect(row(page, provider["issuer"])).to_be_visible()

        other, name = await open_page(workspace, None), f"newcomer {uuid4()}"
        await button(other, "Continue with Company").click()
        await other.get_by_label("Account", exact=True).fill(f"{uuid4()}/{name}")
        await other.keyboard.press("Enter")
        await expect(other.get_by_text("No account here is linked to that one")).to_be_visible()
        project = await administrator.new_project()
        await other.goto(f"/invite#{await invite(administrator, project, 'editor')}")
        await button(other, "Continue with Company").click()
        await expect(sidebar(other)).to_contain_text(name)
        await expect(other).to_have_url(re.compile(f"/p/{project}$"))

    await page.reload()
    await expect(page.get_by_role("button", name="Manage").first).to_be_visible()
    if await (search := page.get_by_label("Find by name")).count():
        await search.fill(name)
    await button(page, f"Manage {name}").click()
    await page.get_by_role("menuitem", name="Disable account").click()
    await button(page.get_by_role("dialog"), "Disable account").click()
    await expect(other.get_by_text("You have been signed out")).to_be_visible()


async def test_a_removed_members_device_drops_the_whole_project_and_offers_their_work_back(
    network, owner, editor, project, open_page
):
    old, current, own = await owner.new_chat(project), await owner.new_chat(project), await editor.new_chat()
    file = await owner.new_file(text="Shared text", project=project)
    await owner.say(old, "An old note", aside=True)
    page = await open_page(network, editor, chat_path(editor, old, project))

    async def stored():
        docs = await page.evaluate(STORED, editor.id)
        return {doc for doc in docs if not doc.startswith(("draft:", "person:", "site"))}

    async def stores(*docs):
        return await stored() >= set(docs)

    await expect(page.get_by_role("main")).to_contain_text("An old note")
    await until(lambda: stores(f"page:{old}:0", f"file:{file}", f"chat:{own}"))
    # An archived chat stays in the store, though the device no longer follows it.
    await owner.command("chat.archive", chat_id=old, archived=True)
    await page.goto(chat_path(editor, current, project))
    await saved(page)
    await expect(sidebar(page)).not_to_contain_text("An old note")
    await expect(composer(page)).to_be_editable()
    network.cut()
    await status_is(page, "Offline")
    await say(page, "Never sent")
    await owner.command("member.set", project_id=project, user=editor.name, role=None)
    network.restore()
    await page.evaluate("dispatchEvent(new Event('online'))")

    await expect(page.get_by_role("alert")).to_contain_text("Never sent")

    async def holds_only_their_own():
        return await stored() == {f"project:{editor.project}", f"chat:{own}"}

    await until(holds_only_their_own)
    await button(page, "Put back in the draft").click()
    await expect(composer(page)).to_have_value("Never sent")
    assert await asked(owner, current) == []


async def test_someone_demoted_while_offline_keeps_a_copy_and_edits_again_once_promoted(
    network, owner, editor, project, open_page
):
    file = await owner.new_file(text="Agreed.", project=project)
    path = f"/p/{project}/f/{file}"
    page = await open_page(network, editor, path)
    text = page.locator(".cm-content")
    await expect(text).to_have_text("Agreed.")
    network.cut()
    await text.press_sequentially("Mine. ")
    await owner.command("member.set", project_id=project, user=editor.name, role="viewer")
    network.restore()
    await page.evaluate("dispatchEvent(new Event('online'))")
    await expect(page.get_by_role("alert")).to_contain_text("Your edits to a file were not saved")
    await expect(text).to_have_text("Agreed.")

    await owner.command("member.set", project_id=project, user=editor.name, role="editor")
    await expect(text).to_be_editable()
    await text.press_sequentially("Again. ")

    async def says(account, file, expected):
        return await account.file_text(file) == expected

    await until(lambda: says(owner, file, "Again. Agreed."))
    await button(page, "Keep as a new file").click()
    [copy] = await until(editor.files)
    await until(lambda: says(editor, copy, "Mine. Agreed."))


async def test_the_next_person_in_a_browser_sees_and_sends_nothing_of_the_last(
    workspace, network, owner, editor, project, open_page
):
    chat = await owner.new_chat(project)
    await editor.command("chat.rename", chat_id=await editor.new_chat(), title="Private matter")
    page = await open_page(network, None, chat_path(editor, chat, project))
    await submit(page, "Sign in", editor.name, editor.password)
    await expect(composer(page)).to_be_editable()
    await saved(page)
    network.cut()
    await say(page, "Unsent message")
    await composer(page).fill("Unsent draft")
    await status_is(page, "this device")

    elsewhere = await open_page(workspace, editor, "/settings/tokens")
    await button(row(elsewhere, "Chrome · Linux"), "Sign out").click()
    await expect(row(elsewhere, "Chrome · Linux")).to_have_count(0)
    network.restore()
    await page.evaluate("dispatchEvent(new Event('online'))")
    await button(page, "Sign in").click()
    await submit(page, "Sign in", owner.name, owner.password)

    await expect(sidebar(page)).to_contain_text(owner.name)
    await saved(page)
    await expect(composer(page)).to_have_value("")
    await page.get_by_role("button", name="Search").click()
    await page.keyboard.type("matter")
    await expect(page.locator("body")).not_to_contain_text(re.compile("Unsent|Private matter"))
    await page.keyboard.press("Escape")
    await say(page, "Mine")
    assert await until(lambda: asked(owner, chat)) == ["Mine"]


async def test_a_page_on_another_origin_can_neither_connect_nor_command(workspace, owner, open_page):
    async def blank(_):
        return web.Response(text="<title>Another site</title>", content_type="text/html")

    site = web.Application()
    site.router.add_get("/", blank)
    # The port alone differs, so the browser does send the cookie.
    attempt = """async ([url, command]) => {
      const options = { method: 'POST', mode: 'no-cors', credentials: 'include', body: JSON.stringify(command) }
      await fetch(`${url}/api/commands`, options).catch(() => {})
      const socket = new WebSocket(`${url.replace('http', 'ws')}/sync`)
      return new Promise((resolve) => {
        socket.onmessage = () => resolve('welcomed')
        socket.onclose = () => resolve('refused')
      })
    }"""
    async with TestServer(site, host="127.0.0.1") as other:
        page, outcomes = await open_page(workspace, owner, None), []
        for address in (str(other.make_url("/")), f"{workspace.url}/healthz"):
            command = {"id": (id := str(uuid4())), "type": "project.create", "project_id": id, "name": "New"}
            await page.goto(address)
            socket = await page.evaluate(attempt, [workspace.url, command])
            outcomes.append((socket, len(await workspace.sql("SELECT FROM projects WHERE id = $1", id))))
    assert outcomes == [("refused", 0), ("welcomed", 1)]


async def test_an_owner_deletes_a_project_by_its_name_and_restores_it(workspace, owner, project, open_page):
    await owner.new_file("Plan.md", project=project)
    page = await open_page(workspace, owner, f"/p/{project}")
    await visit(page, "Members")
    await button(page, "Delete project").click()
    dialog = page.get_by_role("dialog")
    await expect(button(dialog, "Delete project")).to_be_disabled()
    await dialog.get_by_role("textbox").fill("Shared")
    await page.keyboard.press("Enter")
    await expect(page.get_by_text("“Shared” was deleted")).to_be_visible()
    await page.goto("/settings/deleted")
    await button(page, "Restore Shared").click()
    await expect(sidebar(page)).to_contain_text("Plan.md")
