import asyncio
import re
import zipfile

from playwright.async_api import expect

from tests.browser.handing import drop, pick
from tests.browser.screen import answers, button, chat_path, saved, say, sidebar, status_is
from tests.support.scripted_model import ToolCall
from tests.support.waiting import until
from tests.support.workspace import Workspace


def rows(page):
    return page.get_by_role("treeitem")


def row(page, name):
    return page.get_by_role("treeitem", name=name, exact=True)


async def menu(page, name):
    await row(page, name).click(button="right")
    return lambda item: page.get_by_role("menuitem", name=item)


async def act(page, name, item):
    await (await menu(page, name))(item).click()


async def enter(page, text):
    await page.get_by_role("dialog").locator("input").fill(text)
    await page.keyboard.press("Enter")


async def held(account):
    """The ids of what is on the server and not in the trash, by path."""
    return {entry["path"]: id for id, entry in (await account.files()).items() if not entry["trashed"]}


async def holds(account, *paths):
    async def agrees():
        files = await held(account)
        return sorted(files) == sorted(paths) and files

    return await until(agrees)


async def test_tree_arranged_offline_arrives_as_it_was_shown(network, owner, open_page):
    await owner.new_file("plan.md", "Dig")
    page = await open_page(network, owner)
    await expect(rows(page)).to_have_text(["plan.md"])
    network.cut()
    for name in ("Garden", "Shed"):
        await button(sidebar(page), "New folder").click()
        await enter(page, name)
    await row(page, "plan.md").drag_to(row(page, "Shed"))
    await act(page, "Shed", "Move to…")
    await enter(page, "gard")
    await drop(row(page, "Garden"), {"seeds.txt": "Kale"})
    await act(page, "plan.md", "Rename")
    await enter(page, "tools.md")
    await expect(rows(page)).to_have_text(["Garden", "Shed", "tools.md", "seeds.txt"])
    await status_is(page, "saved on this device")

    network.restore()
    await saved(page)
    files = await holds(owner, "Garden", "Garden/Shed", "Garden/Shed/tools.md", "Garden/seeds.txt")
    assert await owner.file_text(files["Garden/seeds.txt"]) == "Kale"


async def test_folder_is_filled_downloaded_trashed_and_restored(workspace, owner, open_page):
    await owner.new_file("Photos/list.md", "One")
    page = await open_page(workspace, owner)
    await pick((await menu(page, "Photos"))("Upload files"), {"a.bin": b"\0first"})
    files = await holds(owner, "Photos", "Photos/list.md", "Photos/a.bin")
    await pick((await menu(page, "a.bin"))("Upload a new version"), {"other.bin": b"\0second"})

    async def replaced():
        return await owner.file_bytes(files["Photos/a.bin"]) == b"\0second"

    await until(replaced)
    async with page.expect_download() as download:
        await act(page, "Photos", "Download as ZIP")
    with zipfile.ZipFile(await (await download.value).path()) as archive:
        assert {archive.read(name) for name in archive.namelist()} >= {b"One", b"\0second"}

    await act(page, "Photos", "Move to trash")
    await expect(sidebar(page)).to_contain_text("No files yet")
    await saved(page)
    await page.goto(f"/p/{owner.project}/trash")
    await button(page, "Restore").click()
    await expect(rows(page)).to_have_text(["Photos", "a.bin", "list.md"])
    await holds(owner, *files)


async def test_upload_follows_its_folder_through_a_rename(workspace, owner, open_page):
    await owner.new_file("Photos/list.md")
    page = await open_page(workspace, owner)
    renamed = asyncio.Event()

    async def hold(route):
        await renamed.wait()
        await route.continue_()

    await page.route("**/api/uploads/*", hold)
    await pick((await menu(page, "Photos"))("Upload files"), {"a.bin": b"\0first"})
    await act(page, "Photos", "Rename")
    await enter(page, "Pictures")
    await holds(owner, "Pictures", "Pictures/list.md")
    await expect(rows(page)).to_contain_text(["Pictures", "a.bin", "list.md"])
    renamed.set()
    await holds(owner, "Pictures", "Pictures/list.md", "Pictures/a.bin")


async def test_file_past_the_servers_limit_is_left_out_at_once(open_page):
    async with Workspace.running(PLAIT_MAX_UPLOAD_MB="1") as workspace:
        owner = await workspace.account()
        page = await open_page(workspace, owner)
        files = {"large.bin": bytes(2**20 + 1), "small.bin": bytes(2**20)}
        await pick(button(sidebar(page), "Upload files"), files)
        await expect(page.get_by_text(re.compile(r"large\.bin.* 1 MB"))).to_be_visible()
        await holds(owner, "small.bin")
        await expect(rows(page)).to_have_text(["small.bin"])


async def test_dropped_folder_is_uploaded_with_its_folders(workspace, owner, open_page, tmp_path):
    (tmp_path / "Site/pages").mkdir(parents=True)
    for path in ("Site/index.md", "Site/pages/about.md"):
        (tmp_path / path).write_text(path)
    page = await open_page(workspace, owner)
    target = page.get_by_text("No files yet")
    await expect(target).to_be_visible()
    box, mouse = await target.bounding_box(), await page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(tmp_path / "Site")], "dragOperationsMask": 1}
    for kind in ("dragEnter", "dragOver", "drop"):
        await mouse.send("Input.dispatchDragEvent", {"type": kind, "x": 50, "y": box["y"] + 9, "data": data})
    files = await holds(owner, "Site", "Site/index.md", "Site/pages", "Site/pages/about.md")
    assert await owner.file_text(files["Site/pages/about.md"]) == "Site/pages/about.md"


async def test_keyboard_walks_a_long_tree_of_which_little_is_drawn(workspace, owner, open_page):
    for path in [".scratch/draft.py", *(f"Many/{number}.md" for number in range(1, 61))]:
        await owner.new_file(path)
    page = await open_page(workspace, owner)
    await expect(rows(page)).to_have_text(["Many", "1 hidden item"])
    await row(page, "Many").focus()
    for key, name in [
        ("ArrowRight", "Many"),
        ("ArrowRight", "1.md"),
        ("ArrowDown", "2.md"),
        ("End", "1 hidden item"),
        ("ArrowUp", "60.md"),
        ("Delete", "1 hidden item"),
        ("ArrowUp", "59.md"),
        ("ArrowLeft", "Many"),
        ("4", "4.md"),
    ]:
        await page.keyboard.press(key)
        await expect(row(page, name)).to_be_focused()
    assert await rows(page).count() < 40
    await page.keyboard.press("F2")
    await enter(page, "4th.md")
    await expect(row(page, "4th.md")).to_be_focused()
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("textbox", name="Many/4th.md")).to_be_visible()


async def test_two_devices_that_create_one_path_offline_keep_both_files(network, owner, open_page):
    other = await owner.new_file("other.md")
    pages = [await open_page(network, owner, f"/p/{owner.project}?file={other}") for _ in range(2)]
    for page in pages:
        await expect(page.get_by_role("textbox", name="other.md")).to_be_visible()
    network.cut()
    for page, text in zip(pages, ("Left", "Right"), strict=True):
        await button(sidebar(page), "New file").click()
        await enter(page, "Trip/notes")
        await page.get_by_role("textbox", name="Trip/notes.md").click()
        await page.keyboard.type(text)
        await status_is(page, "saved on this device")
    network.restore()
    for page in pages:
        await saved(page)
        await expect(rows(page)).to_have_text(["Trip", "notes 2.md", "notes.md", "other.md"])
    files = await held(owner)
    assert {await owner.file_text(files[f"Trip/notes{n}.md"]) for n in ("", " 2")} == {"Left", "Right"}


async def test_folder_attached_as_read_only_is_safe_from_the_agent(workspace, owner, chat, open_page):
    await owner.new_file("Archive/old.md", "Keep")
    for _ in range(2):
        workspace.model.reply(ToolCall("create_file", {"path": "Archive/new.md", "content": "New"}))
        workspace.model.reply("Over.")
    page = await open_page(workspace, owner, chat_path(owner, chat))
    await button(page, "This chat’s folders").click()
    await button(page, "Attach a folder").click()
    await page.get_by_role("option", name="Archive").click()
    await expect(page.get_by_label("Access to Archive")).to_have_value("read")
    await page.keyboard.press("Escape")
    await say(page, "Add a file")
    await expect(answers(page)).to_contain_text("Failed")
    await owner.settled(chat)

    await button(page, "This chat’s folders").click()
    await page.get_by_label("Access to Archive").select_option("Writable")
    await page.keyboard.press("Escape")
    await say(page, "Try again")
    await expect(page.get_by_role("list", name="What changed")).to_contain_text("new.md")
    await button(page, "This chat’s folders").click()
    await button(page, "Detach Archive").click()
    await expect(page.get_by_label("Access to Archive")).to_have_count(0)
