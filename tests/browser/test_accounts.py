import aiohttp
from playwright.async_api import expect

from tests.browser.screen import composer, submit

PASSWORD = "a long enough password"


async def session_status(workspace, token):
    async with (
        aiohttp.ClientSession(headers={"Authorization": f"Bearer {token}"}) as http,
        http.get(f"{workspace.url}/api/session") as response,
    ):
        return response.status


async def test_setup_link_makes_the_first_account_once(own_workspace, open_page):
    page = await open_page(own_workspace, None)
    await expect(page.get_by_role("heading", name="Open the setup link")).to_be_visible()

    await page.goto("/setup#not-the-token")
    await submit(page, "Create account", "owner", PASSWORD)
    await expect(page.get_by_role("alert")).to_contain_text("This setup link is not valid")

    await page.goto(own_workspace.setup_link)
    await submit(page, "Create account", "owner", PASSWORD)
    await expect(composer(page)).to_be_visible()
    assert "#" not in page.url
    await page.goto("/settings/models")
    await expect(page.get_by_role("button", name="Add provider")).to_be_visible()

    late = await open_page(own_workspace, None, own_workspace.setup_link)
    await expect(late.get_by_text("This setup link has already been used")).to_be_visible()


async def test_wrong_password_is_explained_and_the_right_one_signs_in(workspace, owner, open_page):
    page, logged = await open_page(workspace, None, None), []
    page.on("console", lambda message: message.type == "error" and logged.append(message.text))
    await page.goto("/")
    await expect(page.get_by_label("User name")).to_be_visible()
    assert logged == []
    await submit(page, "Sign in", owner.name, "not the password")
    await expect(page.get_by_role("alert")).to_contain_text("The name or password is wrong")
    await submit(page, "Sign in", owner.name, owner.password)
    await expect(composer(page)).to_be_visible()


async def test_changing_the_password_needs_the_current_one(workspace, owner, open_page):
    page = await open_page(workspace, owner, "/settings/password")
    await page.get_by_label("Current password").fill("not the password")
    await page.get_by_label("New password").fill(PASSWORD)
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("alert")).to_contain_text("The current password is wrong")
    await page.get_by_label("Current password").fill(owner.password)
    await page.keyboard.press("Enter")
    await expect(page.get_by_text("Your password has been changed")).to_be_visible()

    other = await open_page(workspace, None)
    await submit(other, "Sign in", owner.name, PASSWORD)
    await expect(composer(other)).to_be_visible()


async def test_token_is_shown_once_and_works_until_revoked(workspace, owner, open_page):
    page = await open_page(
        workspace, owner, "/settings/tokens", permissions=["clipboard-read", "clipboard-write"]
    )
    await page.get_by_role("button", name="New token").click()
    await page.get_by_role("dialog").get_by_label("Name").fill("Backup script")
    await page.keyboard.press("Enter")
    await page.get_by_role("button", name="Copy token").click()
    await expect(page.get_by_role("button", name="Copied")).to_be_visible()
    token = await page.evaluate("navigator.clipboard.readText()")
    assert await session_status(workspace, token) == 200

    await page.reload()
    row = page.get_by_role("listitem").filter(has_text="Backup script")
    await expect(row).to_be_visible()
    assert token not in await page.content()
    await row.get_by_role("button", name="Revoke").click()
    await page.get_by_role("dialog").get_by_role("button", name="Revoke").click()
    await expect(page.get_by_text("Backup script")).to_have_count(0)
    assert await session_status(workspace, token) == 401
