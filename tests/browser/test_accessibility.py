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


async def test_no_screen_has_a_serious_accessibility_fault(workspace, owner, editor, open_page):
    screens, faults = await furnish(workspace, owner, editor), {}

    async def device(account, path, **options):
        page = await open_page(workspace, account, None, **options)
        await page.add_init_script(path=AXE)
        await page.goto(path)
        return Chromium(page)

    async def check(name, device, within):
        await device.until(STILL)
        if found := await device.run(SERIOUS, within):
            faults[name] = found

    desktop, phone = [await device(owner, "/", **options) for options in (DARK_DESKTOP, LIGHT_PHONE)]
    for each in (desktop, phone):
        await each.sees("textarea")
    await arrive(desktop, *screens[0][1:])
    await check("sidebar", desktop, "html")
    # Screens are made of the same parts, so a few in the other theme and width stand for the rest.
    for name, *way in screens:
        on = desktop if name in ("canvas", "table", "inbox", "members", "tasks", "usage") else phone
        await arrive(on, *way)
        await check(name, on, "main")
        if name in DIALOGS and on is phone:
            await phone.tap(DIALOGS[name])
            await phone.aim("[role=dialog] button")
            await check(f"{name}, dialog", phone, "[role=dialog]")
            await phone.press("Escape")
            await phone.sees_no("[role=dialog]")

    await desktop.press("Control+k")
    await desktop.page.get_by_role("dialog").get_by_role("combobox").first.fill("склада")
    await desktop.sees("[role=option] mark")
    await check("search", desktop, "[role=dialog]")

    visitor = await device(None, "/", **LIGHT_PHONE)
    await visitor.sees("input")
    await check("sign-in", visitor, "html")
    await visitor.open(f"/invite#{await invite(owner)}")
    await visitor.sees("button", "Create account")
    await check("invitation", visitor, "html")
    assert faults == {}
