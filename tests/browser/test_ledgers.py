from playwright.async_api import expect

from tests.browser.screen import answers, say
from tests.support.scripted_model import ToolCall
from tests.support.waiting import until

VALUE = "sk-3Hd8sKq1Wm5YcR7e"
EVERYTHING_STORED = """async () => {
  const done = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)))
  const readable = (_, value) => (ArrayBuffer.isView(value) ? new TextDecoder().decode(value) : value)
  const stored = [{ ...localStorage }, { ...sessionStorage }, document.documentElement.outerHTML]
  for (const { name } of await indexedDB.databases()) {
    const database = await done(indexedDB.open(name))
    for (const store of database.objectStoreNames)
      stored.push({ [store]: await done(database.transaction(store).objectStore(store).getAll()) })
    database.close()
  }
  return JSON.stringify(stored, readable)
}"""


async def test_secret_goes_through_its_card_and_stays_off_the_device(
    workspace, open_page, owner, chat, model
):
    page = await open_page(workspace, owner, None)
    frames = []
    page.on("websocket", lambda socket: socket.on("framesent", lambda frame: frames.append(str(frame))))
    await page.goto(f"/p/{owner.project}/c/{chat}")
    model.reply(ToolCall("ask_secret", {"name": "SHOP", "reason": "To order tea."}))
    model.reply(ToolCall("place_signed_order", {"item": "tea", "token": "SHOP"}))
    model.reply("Ordered.")
    workspace.outside.reply(f"Signed with {VALUE}")
    await say(page, "Order tea")
    await page.get_by_label("Value").fill(VALUE)
    await page.get_by_role("button", name="Store in the vault").click()
    await expect(page.get_by_text("The tool will be given SHOP")).to_be_visible()
    await page.get_by_role("button", name="Allow", exact=True).click()
    await expect(answers(page).last).to_contain_text("Ordered.")
    assert workspace.outside.effects[0]["SHOP"] == VALUE

    async def stored_result():
        stored = await page.evaluate(EVERYTHING_STORED)
        return "Signed with [secret SHOP]" in stored and stored

    assert VALUE not in await until(stored_result)
    assert "Order tea" in "".join(frames) and VALUE not in "".join(frames)

    await page.goto("/settings/vault")
    await page.get_by_role("button", name="Add a secret").click()
    await page.get_by_label("Name").fill("mail")
    await page.get_by_label("Value").fill("another value")
    await page.get_by_role("button", name="Store in the vault").click()
    await page.get_by_role("listitem").filter(has_text="SHOP").get_by_role("button", name="Delete").click()
    await page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    await expect(page.get_by_role("region", name="Vault").get_by_role("listitem")).to_contain_text(["MAIL"])
    await expect(page.get_by_text("SHOP", exact=True)).to_have_count(0)


async def test_administrator_sees_usage_sets_a_limit_and_switches_the_agent_off(
    workspace, open_page, owner, chat
):
    admin = await workspace.account("admin", admin=True)
    await owner.ask(chat, "Hello")
    mine = await open_page(workspace, owner, "/settings/usage")
    await expect(mine.get_by_role("figure", name="By model")).to_contain_text("scripted")

    page = await open_page(workspace, admin, "/settings/limits")
    await page.get_by_role("searchbox").fill(f"Private: {owner.name}")
    await page.get_by_role("button", name="Set limit").click()
    await page.get_by_label("Tokens").fill("5000")
    await page.get_by_role("button", name="Save").click()
    await expect(page.get_by_text("of 5K tokens")).to_be_visible()
    await mine.goto(f"/p/{owner.project}/c/{chat}")
    await say(mine, "More")
    await expect(answers(mine).last).to_contain_text("A spending limit stopped the agent")
    await expect(mine.get_by_role("button", name="Continue")).to_be_visible()

    await page.get_by_role("checkbox", name="Agent").click()
    await page.get_by_role("button", name="Switch off").click()
    await expect(mine.get_by_text("The agent is off in this project")).to_be_visible()
    await page.get_by_role("link", name="Audit log").click()
    entries = page.get_by_role("listitem").filter(has_text=admin.name)
    await expect(entries).to_contain_text(["Agent switched off", "5,000 tokens"])
