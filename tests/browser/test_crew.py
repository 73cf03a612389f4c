import re

import pytest
from playwright.async_api import expect

from tests.browser.screen import answers, button, chat_path, choose, composer, say, sidebar, transcript, visit
from tests.crew.cast import ASSISTANT, Cast, delegate, new_agent, new_folder
from tests.crew.test_tasks import start
from tests.support.scripted_model import Fail, Hold, ToolCall
from tests.support.scripted_web import Site
from tests.support.tool_cards import QUESTION, order


@pytest.fixture
def cast(model):
    return Cast(model)


def region(page, name):
    return page.get_by_role("region", name=name, exact=True)


def link(within, name):
    return within.get_by_role("link", name=name, exact=True)


async def test_subagents_show_live_ask_in_the_chat_and_open_from_their_card(
    workspace, owner, cast, open_page
):
    cast.reply(ASSISTANT, *map(delegate, ["Prices", "Drinks", "Slow", "Broken"]))
    cast.reply("Drinks", QUESTION)
    cast.reply("Drinks", order())
    cast.reply("Slow", "Thinking it over ", Hold())
    cast.reply("Broken", Fail(400))
    page = await open_page(workspace, owner)
    await say(page, "Plan the party")
    rows = region(page, "Subagents").get_by_role("listitem")
    await expect(rows).to_contain_text(["Done", "Needs you", "Working", "Partial"])
    await expect(sidebar(page)).not_to_contain_text("Drinks")
    await page.reload()
    asking = region(page, "Drinks is waiting for you")
    await asking.get_by_label("Tea").check()
    await asking.locator("button[type=submit]").click()
    await button(asking, "Allow").click()
    await button(page, "Cancel Slow").click()
    await expect(rows).to_contain_text(["Done", "Done", "Stopped", "Partial"])
    await expect(answers(page)).to_contain_text("Plait is done.")
    assert len(workspace.outside.effects) == 1
    await link(page, "Slow").click()
    await expect(answers(page)).to_contain_text("Thinking it over")
    await expect(composer(page)).to_have_count(0)
    await button(page, "Back to its chat").click()
    await expect(rows).to_have_count(4)


async def test_an_agent_is_made_proposed_called_polled_shared_and_archived(
    workspace, owner, project, cast, open_page
):
    await new_folder(owner, "Law")
    page = await open_page(workspace, owner)
    await visit(page, "Agents")
    await button(page, "New agent").click()
    dialog = page.get_by_role("dialog")
    await dialog.get_by_label("Name").fill("plait")
    await expect(dialog.get_by_role("alert")).to_contain_text("already means someone")
    await dialog.get_by_label("Name").fill("Lawyer")
    await dialog.get_by_label("Instructions").fill("Cite the rule.")
    await dialog.get_by_label("Only some").check()
    await dialog.get_by_label("Read file").check()
    await dialog.get_by_label("Knowledge").select_option(label="Law")
    await button(dialog, "Create").click()
    await button(page, "Chat").click()
    await say(page, "May I?")
    await expect(answers(page)).to_contain_text(re.compile("^LawyerLawyer is done."))
    request = cast.requests["Lawyer"][0]
    assert "Cite the rule." in request.system and "/Law" in request.system
    assert request.tools == ["read_file", "read_result"]

    cast.reply(
        ASSISTANT, ToolCall("propose_agent", {"name": "Judge", "about": "Rules", "instructions": "Be fair."})
    )
    await link(sidebar(page), "New chat").click()
    await say(page, "I need a second opinion")
    card = region(page, "Plait proposes an agent")
    await card.get_by_label("Name").fill("Critic")
    await card.get_by_label("Instructions").fill("Be harsh.")
    await page.reload()
    await expect(card.get_by_label("Instructions")).to_have_value("Be harsh.")
    await button(card, "Create agent").click()
    await expect(answers(page)).to_contain_text(re.compile("accepted “Critic”.*Plait is done."))
    await composer(page).fill("Well, @cr")
    await page.get_by_role("option", name="Critic", exact=True).click()
    await composer(page).press("Enter")
    await expect(answers(page).last).to_contain_text("Critic is done.")

    cast.reply("Lawyer", "It depends ", hold := Hold(), "on the rule.")
    await link(sidebar(page), "New chat").click()
    await button(page, "Who answers: Plait").click()
    for name in ["Lawyer", "Critic", "Poll"]:
        await dialog.get_by_label(name).check()
    await button(dialog, "Save").click()
    await say(page, "Is it allowed?")
    columns = region(page, "Poll").get_by_role("listitem")
    await expect(columns).to_contain_text(["It depends", "Critic is done."])
    left, right = [await column.bounding_box() for column in await columns.all()]
    assert left["y"] == right["y"] and left["x"] < right["x"]
    hold.release()
    await expect(answers(page)).to_contain_text(re.compile("on the rule.*Plait is done.", re.DOTALL))

    await visit(page, "Agents")
    await choose(page, button(page, "Actions for Critic"), "Archive")
    await expect(button(page, "Restore")).to_be_visible()
    await choose(page, button(page, "Actions for Lawyer"), "Share")
    await button(dialog, "Share").click()
    await button(page, "Open").click()
    await expect(page).to_have_url(re.compile(project))
    await expect(page.get_by_role("main").get_by_role("listitem")).to_contain_text(["Lawyer"])


async def test_tasks_ask_by_the_composer_reply_with_a_quote_and_are_cancelled_on_their_page(
    workspace, owner, cast, open_page
):
    cast.reply("of the market", QUESTION)
    cast.reply("Never ends", Hold())
    page = await open_page(workspace, owner)
    await say(page, "/task Survey\nof the market")
    asking = region(page, "Survey is waiting for you")
    await expect(asking).to_be_visible()
    await say(page, "Meanwhile, hello")
    await expect(answers(page)).to_contain_text("Plait is done.")
    await button(asking, "Skip").click()
    await expect(answers(page).last.get_by_role("blockquote")).to_contain_text("Survey of the market")
    await expect(region(page, "Background task")).to_contain_text("Done")
    await say(page, "/task Never ends")
    await visit(page, "Tasks")
    await button(page, "Cancel Never ends").click()
    rows = page.get_by_role("main").get_by_role("listitem")
    await expect(rows).to_contain_text(["Stopped", "Done"])
    await rows.first.get_by_role("link", name="From").click()
    await expect(answers(page).last).to_contain_text("Partial report: the task was cancelled")


async def test_a_goal_is_set_paused_resumed_and_cleared(workspace, owner, cast, open_page):
    agent = await new_agent(owner, "Tidier")
    cast.reply("Tidier", "One shelf.")
    cast.reply("Tidier", hold := Hold(), "Two shelves.")
    cast.reply("Tidier", ToolCall("finish_goal", {"reached": True}))
    page = await open_page(workspace, owner, chat_path(owner, agent["chat"]))
    await say(page, "/go")
    await expect(composer(page)).to_have_value("/goal ")
    await say(page, "/goal Tidy the room")
    goal = region(page, "Goal")
    await expect(goal).to_contain_text(re.compile("Tidy the room.*Turn 2 of 20"))
    await say(page, "/goal pause")
    await expect(goal).to_contain_text("Paused")
    hold.release()
    await expect(transcript(page)).to_contain_text(re.compile("Goal: turn 2.*Two shelves."))
    await button(goal, "Resume").click()
    await expect(goal).to_contain_text("Reached")
    await button(goal, "Clear").click()
    await expect(goal).to_have_count(0)


async def test_a_tasks_report_lists_what_its_subagent_read_and_what_it_could_not(
    workspace, owner, cast, open_page
):
    site = await workspace.cleanup.enter_async_context(Site.running())
    site.routes["/tea"] = '<title>Brewing tea</title>Steep it. <a href="/gone">More</a>'
    cast.reply("Survey", delegate(f"{site.url}/tea\nRead"))
    for path in ("tea", "gone"):
        cast.reply("Read", ToolCall("read_page", {"url": f"{site.url}/{path}"}))
    chat = await owner.new_chat()
    await start(owner, chat, "Survey")
    sources = region(await open_page(workspace, owner, chat_path(owner, chat)), "Sources")
    await expect(sources.get_by_role("link")).to_have_text(["Brewing tea"])
    await expect(sources).to_contain_text("could not finish a search or read a page")
