"""What stays of a schedule's runs, and of the schedule in an archive."""

from datetime import UTC, datetime

from plait.schedules import runs
from tests.schedules.planner import LATER, Hook, listed, schedule
from tests.schedules.test_firing import YEARLY, fire_at
from tests.support.waiting import until
from tests.transfer.exports import exported, imported, index


async def test_old_runs_are_deleted_unless_a_person_wrote_in_them(workspace, owner, chat, monkeypatch):
    monkeypatch.setattr(runs, "KEPT", 1)
    id, tasks = await schedule(owner, chat, **YEARLY), []

    async def reports():
        return len(await owner.messages(chat))

    for year in (2104, 2108, 2112):
        before = await reports()
        await fire_at(workspace, id, datetime(year, 3, 1, tzinfo=UTC))
        tasks.append((await listed(owner))[id]["last"]["task"])
        if year == 2104:
            await until(reports)
            await owner.ask(tasks[0], "Why?")
            before += 1

        async def has_reported(before=before):
            return await reports() > before

        await until(has_reported)
    chats = await index(owner, "chats", owner.project)
    assert ([task in chats for task in tasks], await reports()) == ([True, False, True], 4)


async def test_an_archive_brings_schedules_back_paused_and_once(owner, editor, project):
    chat = await owner.new_chat(project)
    await schedule(owner, chat, "Yearly", **YEARLY)
    await schedule(owner, chat, "Once", kind="reminder", at=LATER)
    await Hook.made(owner, chat)
    archive = await exported(editor, project)
    for _ in range(2):
        report = await imported(editor, archive)
    old, new = [await listed(editor, id) for id in (project, report["project"])]
    described = [
        sorted((it["prompt"], it["kind"], it["timing"], it["upcoming"]) for it in found.values())
        for found in (old, new)
    ]
    assert (described[1], report["problems"]) == (described[0], [])
    assert {(it["paused"], it["has_secret"], it["tainted"], it["owner"]["name"]) for it in new.values()} == {
        ("imported", False, True, editor.name)
    }
    for id in new:
        await editor.command("schedule.pause", schedule_id=id, paused=False)
    assert {it["paused"] for it in (await listed(editor, report["project"])).values()} == {None}
