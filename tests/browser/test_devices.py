"""Pairing and notifications in a browser, and the web app as the native shell runs it."""

import json
import shutil
from urllib.parse import urlencode

import pytest
from playwright.async_api import expect

from tests.bridge.phone import Phone, build_bundle
from tests.bridge.push_services import PushServices
from tests.bridge.web_view import WebView, serving
from tests.browser.screen import answers, asked, button, chat_path, composer, questions, saved, say, sidebar
from tests.support.samples import pdf, picture
from tests.support.waiting import until
from tests.support.workspace import Workspace

SUBSCRIBED = "SELECT FROM push_subscriptions JOIN tokens ON tokens.id = token WHERE person = $1"

# Chromium would subscribe at Google. This gives the page the stand-in's subscription.
SUBSCRIPTION = """(target) => {
  const made = (key) => ({
    options: { applicationServerKey: Uint8Array.fromBase64(key, { alphabet: 'base64url' }).buffer },
    endpoint: target.endpoint,
    toJSON: () => ({ keys: target.keys }),
    unsubscribe: async () => localStorage.removeItem('subscribed'),
  })
  PushManager.prototype.getSubscription = async () => (localStorage.subscribed ? made(localStorage.subscribed) : null)
  PushManager.prototype.subscribe = async (options) => made((localStorage.subscribed = options.applicationServerKey))
}"""

# Listing notifications while one is on its way to the screen makes Chromium forget it, so the list cannot be polled.
NOTE_SHOWING = """() => {
  const show = registration.showNotification.bind(registration)
  registration.showNotification = (...what) => show(...what).then(() => (self.hasShown = true))
}"""


@pytest.fixture(scope="module")
async def push():
    async with PushServices.running() as push:
        yield push


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    return build_bundle(tmp_path_factory.mktemp("bundle"))


@pytest.fixture(scope="module")
async def shell_origin(bundle):
    async with serving(bundle) as origin:
        yield origin


@pytest.fixture(scope="module")
async def shared_workspace(push, shell_origin):
    async with Workspace.running(**push.env, PLAIT_APP_ORIGIN=shell_origin) as workspace:
        yield workspace


@pytest.fixture
def phone(bundle, tmp_path):
    return Phone(bundle, tmp_path)


@pytest.fixture
def launch(workspace, open_page, shell_origin, phone):
    async def launch(path="/", push_token=""):
        """Each launch finds the web view's own storage cleared, as the system may leave it."""
        view, page = WebView(phone, workspace.http, push_token), await open_page(workspace, None, None)
        await view.attach(page)
        await page.goto(shell_origin + path)
        return page, view

    return launch


async def shown_link(page):
    await button(page, "Pair a device").click()
    await expect(page.get_by_role("img", name="QR code")).to_be_visible()
    return await page.get_by_label("Pairing link", exact=True).input_value()


async def test_a_browser_signs_in_by_the_link_once(workspace, owner, open_page):
    laptop = await open_page(workspace, owner, "/settings/tokens")
    link = await shown_link(laptop)
    await expect(laptop.get_by_role("dialog")).to_contain_text("works only on this computer")
    tablet = await open_page(workspace, None, link)
    await expect(tablet.get_by_role("heading")).to_have_text(f"Sign in as {owner.name}?")
    await button(tablet, "Sign in to this browser").click()
    await saved(tablet)
    await expect(laptop.get_by_role("dialog")).to_be_hidden()
    await expect(laptop.get_by_role("region", name="Devices").get_by_role("listitem")).to_have_count(2)
    await tablet.goto(link)
    await expect(tablet.get_by_role("alert")).to_contain_text("has been used")


async def test_a_browser_shows_a_notification_and_a_click_opens_its_message(
    workspace, owner, chat, push, open_page
):
    mailbox = push.browser((await owner.call("GET", "/api/push"))["web_key"])
    page = await open_page(workspace, owner, None, service_workers="allow", permissions=["notifications"])
    await page.add_init_script(f"({SUBSCRIPTION})({json.dumps(mailbox.target)})")
    devtools, registrations = await page.context.new_cdp_session(page), []
    devtools.on(
        "ServiceWorker.workerRegistrationUpdated", lambda news: registrations.extend(news["registrations"])
    )
    await devtools.send("ServiceWorker.enable")
    await page.goto("/settings/notifications")
    await button(page, "Turn on").click()
    for kind in ("Mentions", "Approvals"):
        await page.get_by_role("radiogroup", name=kind).get_by_label("Off").check()

    async def has(wishes):
        return (await owner.call("GET", "/api/push"))["wishes"] == wishes

    await until(lambda: has({"language": "en", "muted": ["approval", "mention"], "previews": True}))
    answer = await owner.ask(chat, "Tell me later")
    delivery = {
        "registrationId": registrations[0]["registrationId"],
        "data": json.dumps(await mailbox.next()),
    }
    (worker,) = await until(lambda: page.context.service_workers)
    await worker.evaluate(NOTE_SHOWING)
    await devtools.send("ServiceWorker.deliverPushMessage", {"origin": workspace.url, **delivery})
    await until(lambda: worker.evaluate("self.hasShown"))
    shown = "async () => (await registration.getNotifications()).map(({ body }) => body)"
    assert await worker.evaluate(shown) == ["You said: Tell me later"]

    await worker.evaluate("""async () => {
      // Only a real click may take the focus, or prolong the worker's life.
      WindowClient.prototype.focus = ExtendableEvent.prototype.waitUntil = () => {}
      const [notification] = await registration.getNotifications()
      dispatchEvent(new NotificationEvent('notificationclick', { notification }))
    }""")
    await expect(answers(page)).to_contain_text("You said: Tell me later")
    assert answer["id"] in page.url
    await page.goto("/settings/notifications")
    await button(page, "Turn off").click()
    await until(lambda: has(None))


async def test_the_shell_pairs_and_does_everything_with_its_token(
    workspace, owner, chat, push, phone, launch, open_page, tmp_path
):
    laptop, mailbox = await open_page(workspace, owner, "/settings/tokens"), push.phone()
    link = await shown_link(laptop)
    page, view = await launch(push_token=mailbox.target["token"])
    await page.get_by_label("Pairing link").fill(workspace.url)
    await button(page, "Continue").click()
    await expect(page.get_by_role("alert")).to_contain_text("not a pairing link")
    await page.evaluate("opened", f"plait://pair?{urlencode({'link': link})}")
    await button(page, "Sign in").click()
    await saved(page)
    assert json.loads(phone.secret)["token"] not in await page.evaluate("JSON.stringify(localStorage)")

    photo = tmp_path / "Вид 1.png"
    photo.write_bytes(picture())
    await page.evaluate("opened", photo.as_uri())
    await expect(button(page, "View Вид 1.png")).to_be_visible()
    for number, text in enumerate(["Цитата\r\n<b>", "https://example.org/a?b=c"]):
        (shared := tmp_path / f"{number}.plait-text").write_bytes(text.encode())
        await page.evaluate("opened", shared.as_uri())
    await expect(composer(page)).to_have_value("Цитата\n<b>\n\nhttps://example.org/a?b=c")
    await say(page, "Look at this")
    await expect(answers(page)).to_contain_text("Look at this")
    await page.reload()
    image = questions(page).locator(f"img[src^='{workspace.url}']")
    await until(lambda: image.evaluate("image => image.naturalWidth"))
    await image.click()
    await button(page, "Download").click()
    await until(lambda: view.shared)

    await page.goto(
        page.url.partition("/p/")[0] + f"/p/{owner.project}/f/{await owner.new_file('a.txt', 'Текст')}"
    )
    await expect(page.locator(".cm-content")).to_have_text("Текст")
    await button(page, "Download").click()
    await until(lambda: len(view.shared) == 2)
    assert view.shared == [(photo.name, picture()), ("a.txt", "Текст".encode())]
    report = await owner.upload_file("report.pdf", pdf("Quarterly figures"))
    await page.evaluate("opened", f"/p/{owner.project}/f/{report}")
    await expect(page.get_by_role("main")).to_contain_text("Quarterly figures")

    await page.evaluate("opened", "/settings/notifications")
    await button(page, "Turn on").click()
    await expect(button(page, "Turn off")).to_be_enabled()
    await owner.ask(chat, "While away")
    notification = await mailbox.next()
    assert notification["aps"]["alert"] == {"title": "Plait", "body": "The agent has finished"}
    await page.evaluate("opened", notification["path"])
    await expect(answers(page)).to_contain_text("You said: While away")
    assert await page.context.cookies() == []
    assert len(await workspace.sql(SUBSCRIBED, owner.id)) == 1

    await button(laptop.get_by_role("listitem").filter(has_text="Plait"), "Sign out").click()
    await expect(page.get_by_role("heading", name="Connect to your Plait")).to_be_visible()
    assert await workspace.sql(SUBSCRIBED, owner.id) == []


@pytest.mark.skipif(not shutil.which("jsc"), reason="JavaScriptCore is fetched on Debian only")
async def test_what_the_shell_holds_offline_is_sent_and_renewed_in_the_background(
    owner, chat, network, phone, launch, tmp_path
):
    await owner.ask(chat, "Remember this")
    await phone.pair(owner, network.url)
    await phone.wake()
    network.cut()
    page, _ = await launch(chat_path(owner, chat))
    await expect(answers(page)).to_contain_text("You said: Remember this")
    await say(page, "Written in a tunnel")
    await composer(page).fill("Half a thought")
    large = tmp_path / "large.bin"
    large.write_bytes(bytes(range(256)) * 5000)
    await page.evaluate("opened", large.as_uri())
    await expect(page.get_by_role("main")).to_contain_text("large.bin")
    await say(page, "With a file")
    await expect(questions(page)).to_contain_text("With a file")
    await expect(sidebar(page)).to_contain_text("saved on this device")
    await page.context.close()

    network.restore()
    assert (await phone.wake())["left"] == 1
    assert await asked(owner, chat) == ["Remember this", "Written in a tunnel"]
    await owner.settled(chat)
    await phone.wake()
    network.cut()
    page, _ = await launch(chat_path(owner, chat))
    await expect(answers(page).last).to_contain_text("You said: Written in a tunnel")
    await expect(composer(page)).to_have_value("Half a thought")

    # The page outlives a background sync, and takes up what that has stored.
    await owner.ask(chat, "From the laptop")
    phone.secret = phone.secret.replace(network.url, owner.workspace.url)
    await phone.wake()
    await page.evaluate("dispatchEvent(new Event('focus'))")
    await expect(answers(page).last).to_contain_text("You said: From the laptop")

    network.restore()
    await page.evaluate("dispatchEvent(new Event('online'))")
    await saved(page)
    (file,) = [id for id, entry in (await owner.files()).items() if entry["path"].endswith("large.bin")]
    assert await owner.file_bytes(file) == large.read_bytes()

    await page.evaluate("opened", "/settings/tokens")
    await button(page, "Sign out here").click()
    await expect(page.get_by_role("heading", name="Connect to your Plait")).to_be_visible()
    await until(lambda: phone.secret == "")
    assert phone.stored(owner, "SELECT doc FROM heads") == []
