import re
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from playwright.async_api import expect

from tests.browser.screen import answers, button, chat_path, choose, composer, saved, say, visit
from tests.schedules.planner import Hook, becomes, listed
from tests.skills.samples import FILES, SKILL, zipped
from tests.support.scripted_model import ToolCall
from tests.support.waiting import until


@pytest.fixture(autouse=True)
async def leave_nothing_due(workspace):
    yield
    await workspace.sql("DELETE FROM schedules")


def row(page, text):
    return page.get_by_role("main").get_by_role("listitem").filter(has_text=text)


async def test_a_schedule_is_made_offline_then_edited_paused_and_run_and_a_webhook_gets_its_secret(
    workspace, owner, open_page, network
):
    page = await open_page(network, owner, timezone_id="Asia/Tokyo")
    await visit(page, "Schedules")
    await expect(page.get_by_text("Nothing is scheduled")).to_be_visible()
    await button(page, "New schedule").click()
    dialog = page.get_by_role("dialog")
    await dialog.get_by_label("What to do").fill("Sum up the week")
    await dialog.get_by_label("Date").fill("2020-01-01")
    await expect(dialog).to_contain_text("That time has passed")
    await dialog.get_by_label("Repeat").select_option("Custom")
    await dialog.get_by_label("Cron expression").fill("0 25 * * *")
    await expect(dialog).to_contain_text("Bad hour")
    await expect(button(dialog, "Create")).to_be_disabled()
    # A day that is not near, so that it cannot fire meanwhile.
    today = datetime.now(ZoneInfo("Asia/Tokyo")).weekday()
    day = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"][(today + 3) % 7]
    await dialog.get_by_label("Repeat").select_option("Every week")
    await dialog.get_by_role("checkbox", name="Mon").uncheck()
    await dialog.get_by_role("checkbox", name=day[:3]).check()
    await dialog.get_by_label("Time", exact=True).fill("17:30")
    await expect(dialog.get_by_role("status")).to_contain_text(
        re.compile(rf"Next: {day[:3]}, .* at 5:30\sPM;")
    )
    network.cut()
    await button(dialog, "Create").click()
    await expect(row(page, "Sum up the week")).to_contain_text("Not on the server yet")
    network.restore()
    await expect(row(page, "Sum up")).to_contain_text(re.compile(rf"Every {day} at 5:30\sPM · Next: "))
    ((id, made),) = (await listed(owner)).items()
    assert made["timing"] == {"zone": "Asia/Tokyo", "at": None, "cron": f"30 17 * * {(today + 4) % 7}"}

    await choose(page, button(page, "Actions for Sum up the week"), "Edit")
    await dialog.get_by_label("Title").fill("Digest")
    await dialog.get_by_label("Time zone").select_option("Europe/Berlin")
    await button(dialog, "Save").click()
    await expect(row(page, "Digest")).to_contain_text("(Europe/Berlin)")
    await button(page, "Pause").click()
    await becomes(owner, id, lambda it: it["paused"])

    await button(page, "New schedule").click()
    await dialog.get_by_role("radio", name="Webhook").check()
    await dialog.get_by_label("What to do with each event").fill("File the order")
    await button(dialog, "Create").click()
    await button(page, "Get a secret").click()
    await button(dialog, "Get a secret").click()
    secret, address = [
        await dialog.get_by_role("region", name=name).locator("code").inner_text()
        for name in ("Secret", "Address")
    ]
    hook = Hook(workspace, address.rpartition("/")[2], secret)
    assert (await hook.deliver({"event_id": "1"}))[0] == 202
    await page.keyboard.press("Escape")
    await expect(row(page, "File the order").get_by_role("link")).to_contain_text("Last: ")
    await choose(page, button(page, "Actions for File the order"), "Address and secret")
    await expect(button(dialog, "Replace the secret")).to_be_visible()
    await expect(dialog).not_to_contain_text(hook.secret)
    await page.keyboard.press("Escape")

    await choose(page, button(page, "Actions for Digest"), "Run now")
    await button(page, "Open chat").click()
    await expect(answers(page)).to_contain_text("Sum up the week")


async def test_the_agents_reminder_has_a_live_card_in_the_zone_of_the_browser(
    workspace, owner, chat, model, open_page
):
    page = await open_page(workspace, owner, chat_path(owner, chat), timezone_id="America/Denver")
    await until(lambda: workspace.sql("SELECT FROM time_zones WHERE person = $1", owner.id))
    reminder = {
        "kind": "reminder",
        "title": "Dentist",
        "prompt": "Call the dentist",
        "at": "2150-03-04T15:00",
    }
    model.reply(ToolCall("create_schedule", reminder))
    model.reply("I will remind you.")
    await say(page, "Remind me")
    card = page.get_by_role("region", name="Dentist")
    await expect(card).to_contain_text(re.compile(r"Next: Wed, Mar 4, 2150 at 3:00\sPM"))
    await choose(page, button(card, "Actions for Dentist"), "Run now")
    await expect(answers(page).last).to_contain_text("ReminderCall the dentist")
    await owner.command("schedule.delete", schedule_id=next(iter(await listed(owner))))
    await expect(page.get_by_text("This schedule has been deleted.")).to_be_visible()


async def test_skills_are_uploaded_suggested_and_called_and_a_half_filled_form_survives_a_reload(
    workspace, owner, model, open_page, tmp_path
):
    (tmp_path / "skill.zip").write_bytes(zipped(FILES))
    (folder := tmp_path / "trip-plan").mkdir()
    (folder / "SKILL.md").write_text(SKILL.replace("Checks invoices.", "Plans a trip."))
    page = await open_page(workspace, owner, f"/p/{owner.project}/skills")
    for item, path in (("Upload a ZIP", tmp_path / "skill.zip"), ("Upload a folder", folder)):
        async with page.expect_file_chooser() as chooser:
            await choose(page, button(page, "Add"), item)
        await (await chooser.value).set_files(path)
    await expect(row(page, "/invoices")).to_contain_text("Checks invoices.")
    await expect(row(page, "/trip-plan")).to_contain_text("Plans a trip.")
    await button(page, "Keep slides among favourites").click()
    await choose(page, button(page, "Add"), "New command")
    await page.get_by_role("dialog").get_by_label("Name").fill("Triage")
    await button(page, "Create").click()
    await expect(page.get_by_role("main")).to_contain_text("Write the message here")
    await saved(page)
    await visit(page, "Skills")
    await expect(row(page, "/triage")).to_contain_text("Say what this command does.")
    await choose(page, button(page, "Actions for report"), "Copy to the project and edit")
    await expect(page.get_by_role("main")).to_contain_text("Write a report")
    await visit(page, "Skills")
    await button(row(page, "/invoices"), "Use").click()
    await expect(composer(page)).to_have_value("/invoices ")

    suggested = page.get_by_role("list", name="Suggested skills").get_by_role("button")
    await expect(suggested).to_contain_text(
        ["Make slides", "invoices", "report", "trip-plan", "Sharpen an idea"]
    )
    await suggested.first.click()
    await expect(composer(page)).to_have_value("/slides ")
    await composer(page).fill("/tri")
    await expect(page.get_by_role("option")).to_contain_text(["/triage", "/trip-plan"])
    await composer(page).fill("/trip-")
    await composer(page).press("Enter")
    fields = [
        {"label": "Where", "required": True},
        {"label": "Nights", "kind": "number", "value": "3"},
        {"label": "By", "kind": "one_of", "options": ["Train", "Air"]},
        {"label": "With", "kind": "any_of", "options": ["Children", "A dog"]},
    ]
    steps = [{"text": "Gather the details", "status": "active"}, {"text": "Book", "status": "pending"}]
    model.reply(
        ToolCall("update_plan", {"steps": steps}), ToolCall("ask_form", {"title": "Trip", "fields": fields})
    )
    model.reply("Planned.")
    await page.keyboard.type("in May")
    await page.keyboard.press("Enter")
    form = page.get_by_role("region", name="Trip", exact=True)
    await expect(button(form, "Submit")).to_be_disabled()
    await form.get_by_label("Where").fill("Lisbon")
    await form.get_by_label("A dog").check()
    await page.reload()
    await expect(form.get_by_label("Where")).to_have_value("Lisbon")
    await expect(page.get_by_text("Gather the details").first).to_be_visible()
    await button(form, "Submit").click()
    await expect(answers(page)).to_contain_text("Planned.")
    assert re.findall("A: (.*)", model.requests[1].messages[-1].text) == [
        "Lisbon",
        "3",
        "(Skipped. Go on without this answer.)",
        "A dog",
    ]
    await button(page, "What the agent was given").click()
    await expect(page.get_by_text("The skill trip-plan is loaded")).to_contain_text("in May")
