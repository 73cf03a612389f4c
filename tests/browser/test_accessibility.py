import asyncio

from tests.accounts.visitor import invite
from tests.phone.handset import STILL, Chromium
from tests.phone.tour import DIALOGS, arrive, furnish
from tests.support.workspace import ROOT

AXE = ROOT / "node_modules/axe-core/axe.min.js"
# Frames hold people's own pages, which the app does not answer for.
SERIOUS = """async (within) => {
  const { violations } = await axe.run(within, { iframes: false, resultTypes: ['violations'] })
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`))
}"""
DARK_DESKTOP = {"color_scheme": "dark", "locale": "ru-RU"}
LIGHT_PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}
# Screens are made of the same parts, so a few in the other theme and width stand for the rest.
ON_DESKTOP = {"canvas", "pdf", "inbox", "members", "memory", "skills", "usage", "audit", "administration"}


async def test_no_screen_has_a_serious_accessibility_fault(workspace, owner, editor, open_page):
    screens, faults = await furnish(workspace, owner, editor), {}

    async def open_device(account, path, **options):
        page = await open_page(workspace, account, None, **options)
        await page.add_init_script(path=AXE)
        await page.goto(path)
        return Chromium(page)

    async def check(name, device, within):
        await device.until(STILL)
        if found := await device.run(SERIOUS, within):
            faults[name] = found

    async def on_desktop():
        desktop = await open_device(owner, "/", **DARK_DESKTOP)
        await desktop.sees("textarea")
        for name, *way in screens:
            if name in ON_DESKTOP:
                await arrive(desktop, *way)
                await check(name, desktop, "main")
        await check("sidebar", desktop, "html")
        await desktop.press("Control+k")
        await desktop.page.get_by_role("dialog").get_by_role("combobox").first.fill("склада")
        await desktop.sees("[role=option] mark")
        await check("search", desktop, "[role=dialog]")

    async def on_phone(screens):
        phone = await open_device(owner, "/", **LIGHT_PHONE)
        await phone.sees("textarea")
        for name, *way in screens:
            await arrive(phone, *way)
            await check(name, phone, "main")
            if name in DIALOGS:
                await phone.tap(DIALOGS[name])
                await phone.aim("[role=dialog] button")
                await check(f"{name}, dialog", phone, "[role=dialog]")
                await phone.press("Escape")
                await phone.sees_no("[role=dialog]")

    async def signed_out():
        visitor = await open_device(None, "/", **LIGHT_PHONE)
        await visitor.sees("input")
        await check("sign-in", visitor, "html")
        await visitor.open(f"/invite#{await invite(owner)}")
        await visitor.sees("button", "Create account")
        await check("invitation", visitor, "html")

    rest = [screen for screen in screens if screen[0] not in ON_DESKTOP]
    await asyncio.gather(on_desktop(), on_phone(rest[::2]), on_phone(rest[1::2]), signed_out())
    assert faults == {}
