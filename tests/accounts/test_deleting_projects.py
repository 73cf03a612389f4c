from datetime import timedelta
from uuid import uuid4

from plait.outside import services
from plait.projects import deleting
from tests.accounts.test_members import roles
from tests.accounts.visitor import invite, status_of
from tests.operating.inside import clean
from tests.support.account import records
from tests.support.scripted_model import Hold
from tests.support.tool_cards import QUESTION, Card
from tests.support.waiting import until


async def deleted(account):
    return [project["id"] for project in await account.call("GET", "/api/deleted-projects")]


async def filled(owner, project):
    """A chat, and the address of a board."""
    chat, file, board = (
        await owner.new_chat(project),
        await owner.new_file(text="A", project=project),
        str(uuid4()),
    )
    await owner.command(
        "board.publish", project_id=project, board_id=board, name="B", file_ids=[file], audience="link"
    )
    await owner.command(
        "schedule.create", schedule_id=str(uuid4()), chat_id=chat, prompt="Later", at="2150-01-01T00:00Z"
    )
    return chat, (await owner.call("GET", f"/api/boards/{board}/link"))["path"]


async def test_a_deleted_project_stops_leaves_everyone_and_comes_back_for_its_owner(
    workspace, model, owner, guest
):
    project = await owner.new_project(admin=guest)
    (writing, link), asking, token = (
        await filled(owner, project),
        await owner.new_chat(project),
        await invite(owner, project, "editor"),
    )
    model.reply("One ", Hold(), "two")
    await guest.say(writing, "Count")
    await guest.last(writing, lambda answer: answer["text"] == "One ")
    model.reply(QUESTION)
    await guest.say(asking, "Ask")
    await Card.shown(guest, asking, "question")
    index = await (await guest.connect()).open(f"person:{guest.id}")

    assert await status_of(owner.command("project.delete", project_id=project, name="Another")) == 400
    assert await status_of(owner.command("project.delete", project_id=owner.project, name="Personal")) == 403
    await owner.command("project.delete", project_id=project, name="Shared")
    await until(lambda: project not in records(index, "projects") and not records(index, "inbox"))
    assert [await status_of(each.messages(writing)) for each in (owner, guest)] == [404, 404]
    assert (await workspace.http.get(workspace.url + link)).status == 404
    assert await status_of(guest.call("POST", "/api/invitations/read", {"token": token})) == 404
    assert not await workspace.sql("SELECT FROM schedules WHERE project = $1 AND due IS NOT NULL", project)

    assert (await deleted(owner), await deleted(guest)) == ([project], [])
    assert await status_of(guest.command("project.restore", project_id=project)) == 404
    await owner.command("project.restore", project_id=project)
    assert (await roles(guest, project), await deleted(owner)) == (
        {owner.name: "owner", guest.name: "admin"},
        [],
    )
    for chat in (writing, asking):
        await guest.last(chat, lambda answer: answer["status"] == "stopped")


async def test_a_deleted_project_goes_for_good_with_the_trash(workspace, owner):
    old, recent = await owner.new_project(), await owner.new_project()
    chat, _ = await filled(owner, old)
    await owner.say(chat, "A note", aside=True)
    await owner.command("agent.create", project_id=old, agent_id=str(uuid4()), settings={"name": "Critic"})
    await owner.command("draft.add", project_id=old, for_chat=chat, text="Half a thought")
    things = [old, chat, *await owner.files(old)]
    for project in (old, recent):
        await owner.command("project.delete", project_id=project, name="Shared")
    await workspace.sql(
        "UPDATE projects SET deleted = now() - interval '31 days', always_allowed = '{gone}' WHERE id = $1",
        old,
    )
    await clean(workspace)
    assert await deleted(owner) == [recent]
    assert await workspace.sql("SELECT id FROM documents WHERE id ~ $1", "|".join(things)) == []
    async with (await workspace.engine()).transaction() as tx:
        assert await deleting.expired(tx.sql, timedelta(days=30)) == []
        # This goes through every project that allows the tool, as a restore does.
        await services.ask_again(tx, None, ["gone"])
