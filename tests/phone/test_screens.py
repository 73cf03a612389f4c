from tests.phone.tour import DIALOGS, arrive, furnish


async def test_every_screen_fits_a_small_phone_in_its_longer_language(phone, workspace, owner, editor):
    screens = await furnish(workspace, owner, editor)
    await phone.open("/")
    await phone.run("""() => localStorage.setItem('plait.language', '"ru"')""")
    await phone.open("/")
    await phone.sees("textarea")
    flaws = {}
    for name, *way in screens:
        await arrive(phone, *way)
        flaws[name] = await phone.flaws()
        if name in DIALOGS:
            await phone.tap(DIALOGS[name])
            await phone.aim("[role=dialog] button")
            flaws[f"{name}, dialog"] = await phone.flaws()
            await phone.press("Escape")
            await phone.sees_no("[role=dialog]")
    assert {name: found for name, found in flaws.items() if found} == {}
