import socket

import pytest
from playwright.async_api import expect

from tests.browser.screen import answers, say
from tests.support.scripted_model import ScriptedModel, ToolCall
from tests.support.waiting import until


@pytest.fixture
async def provider():
    model = await ScriptedModel.start(key="right-key")
    yield model
    await model.close()


@pytest.fixture
def unreachable_url():
    """A port that is ours, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}/v1"


async def test_provider_is_tested_saved_used_edited_and_removed(
    own_workspace, open_page, provider, unreachable_url
):
    admin = await own_workspace.account("admin", admin=True)
    page = await open_page(own_workspace, admin, "/settings/models")
    dialog = page.get_by_role("dialog")

    async def test(url, key):
        await dialog.get_by_label("Address").fill(url)
        await dialog.get_by_label("API key").fill(key)
        await dialog.get_by_role("button", name="Test").click()

    await page.get_by_role("button", name="Add provider").click()
    await dialog.get_by_role("radio", name="Other").check()
    await dialog.get_by_label("Name", exact=True).fill("Workshop")
    await test(provider.openai_url, "wrong-key")
    await expect(dialog.get_by_role("alert")).to_contain_text("did not accept the API key")
    await test(unreachable_url, "right-key")
    await expect(dialog.get_by_role("alert")).to_contain_text("reach")
    await test(provider.openai_url, "right-key")
    await expect(dialog.get_by_role("status")).to_contain_text("3 models are available")
    await dialog.get_by_role("checkbox", name="scripted-small").check()
    await dialog.get_by_label("Context, tokens").fill("32000")
    await dialog.get_by_label("Input, $").fill("0.25")
    await dialog.get_by_role("button", name="Save").click()
    async with page.expect_response("**/api/choices"):
        await page.get_by_label("Default model").select_option(label="scripted-small · Workshop")

    provider.reply("Hello from the workshop.")
    await page.goto("/")
    await say(page, "Hello")
    await expect(answers(page)).to_contain_text("Hello from the workshop.")
    assert provider.requests[0].model == "scripted-small"

    await page.goto("/settings/models")
    await expect(page.get_by_label("Default model")).to_be_visible()
    await page.get_by_role("button", name="Edit Workshop").click()
    await expect(dialog.get_by_label("API key")).to_have_value("")
    await expect(dialog.get_by_label("Input, $")).to_have_value("0.25")
    await dialog.get_by_role("button", name="Test").click()
    await expect(dialog.get_by_role("status")).to_contain_text("Connected")
    await dialog.get_by_label("Models").fill("unlisted")
    await page.keyboard.press("Enter")
    await dialog.get_by_role("button", name="Save").click()
    await expect(page.get_by_label("Default model")).to_contain_text("unlisted · Workshop")

    await page.get_by_role("button", name="Remove Workshop").click()
    await dialog.get_by_role("button", name="Remove").click()
    await expect(page.get_by_label("Default model")).not_to_contain_text("Workshop")


async def test_always_allowed_tool_can_be_made_to_ask_again(workspace, owner, open_page):
    await owner.new_file("old.md", "old")
    chat = await owner.new_chat()
    workspace.model.reply(ToolCall("delete_file", {"path": "old.md"}))
    await owner.say(chat, "Delete it")

    async def waiting():
        return (await owner.messages(chat))[-1]["status"] == "waiting"

    await until(waiting)
    answer = (await owner.messages(chat))[-1]
    await owner.command("tool.decide", chat_id=chat, message_id=answer["id"], parts=[0], decision="always")
    await owner.settled(chat)

    page = await open_page(workspace, owner, "/settings/tools")
    await expect(page.get_by_text("Delete files")).to_be_visible()
    await page.get_by_role("button", name="Ask again").click()
    other = await open_page(workspace, owner, "/settings/tools")
    await expect(other.get_by_text("The agent asks every time")).to_be_visible()


async def test_language_and_theme_apply_at_once_and_survive_a_reload(workspace, owner, open_page):
    page = await open_page(workspace, owner, "/settings/appearance")
    await page.get_by_role("radio", name="Dark").check()
    await page.get_by_role("radio", name="Русский").check()
    await expect(page.get_by_role("heading", name="Оформление")).to_be_visible()
    await page.reload()
    await expect(page.get_by_role("heading", name="Оформление")).to_be_visible()
    await expect(page.locator("html")).to_have_css("color-scheme", "dark")
