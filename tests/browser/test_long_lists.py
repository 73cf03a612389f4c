from playwright.async_api import expect

from tests.browser.screen import sidebar, visit


async def test_own_and_archived_chats_are_found_among_a_teams(workspace, owner, open_page):
    editor = await workspace.account("editor")
    project = await owner.new_project(editor=editor)
    await owner.command("chat.rename", chat_id=await owner.new_chat(project), title="Own topic")
    for number in range(32):
        chat = await editor.new_chat(project)
        await editor.command("chat.rename", chat_id=chat, title=f"Team topic {number}")
        if number < 11:
            await editor.command("chat.archive", chat_id=chat, archived=True)

    page = await open_page(workspace, owner, f"/p/{project}")
    topics = sidebar(page).get_by_role("link", name="topic")
    await expect(topics.first).to_have_text("Team topic 31")
    await sidebar(page).get_by_role("radio", name="Mine").check()
    await expect(topics).to_have_text(["Own topic"])

    await visit(page, "Archive")
    await page.get_by_role("searchbox").fill("7 TEAM")
    await expect(page.get_by_role("main").get_by_role("link")).to_have_text(["Team topic 7"])
    await page.get_by_role("searchbox").fill("31")
    await expect(page.get_by_text("Nothing matches.")).to_be_visible()


async def test_audit_log_is_narrowed_by_person_and_by_kind(workspace, owner, open_page):
    editor, viewer = await workspace.account("editor"), await workspace.account("viewer")
    project = await owner.new_project(editor=editor, viewer=viewer)
    await owner.command("member.set", project_id=project, user=viewer.name, role=None)
    page = await open_page(workspace, owner, "/settings/audit")
    entries = page.get_by_role("region", name="Audit log").get_by_role("listitem")
    await expect(entries.filter(has_text=editor.name)).to_have_count(1)
    await page.get_by_role("searchbox").fill("VIEWER")
    await expect(entries).to_contain_text([viewer.name] * 2)
    await expect(entries).to_have_count(2)
    await page.get_by_label("Kind of entry").select_option("member.removed")
    await expect(entries).to_have_count(1)
