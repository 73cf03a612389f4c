"""The parts of the app's screen, found as a screen reader finds them."""

import re

from playwright.async_api import expect


def chat_path(account, chat, project=None):
    return f"/p/{project or account.project}/c/{chat}"


def chat_of(page):
    return page.url.split("/c/")[1][:36]


def composer(page):
    return page.get_by_role("textbox", name="Message", exact=True)


def transcript(page):
    return page.get_by_role("region", name="Messages")


def answers(page):
    return page.get_by_role("article", name="Answer")


def questions(page):
    return page.get_by_role("article", name="Your message")


def sidebar(page):
    return page.get_by_role("navigation", name="Chats and files")


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


async def say(page, text):
    await composer(page).fill(text)
    await composer(page).press("Enter")


async def submit(page, action, name, password):
    await page.get_by_label("User name").fill(name)
    await page.get_by_label("Password", exact=True).fill(password)
    await button(page, action).click()


async def choose(page, opener, item):
    await opener.click()
    await page.get_by_role("menu").get_by_text(item, exact=True).click()


async def visit(page, name):
    """Opens one of the project's pages."""
    await choose(page, sidebar(page).get_by_role("button", name=re.compile("^More ")), name)


async def status_is(page, text):
    await expect(sidebar(page)).to_contain_text(text)


async def saved(page):
    await status_is(page, "Saved on the server")


async def asked(account, chat):
    """What the server holds of the person's side of a chat."""
    return [message["text"] for message in await account.messages(chat) if message["role"] == "user"]
