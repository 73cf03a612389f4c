from uuid import uuid4

import pytest

from tests.crew.cast import stored, task_report
from tests.support.account import Refused
from tests.support.scripted_model import Think
from tests.transfer.exports import exported, imported, index, move


async def test_tasks_and_agents_go_into_an_archive_and_tasks_move_with_their_chat(
    owner, editor, project, model
):
    chat, task, agent = await owner.new_chat(project), str(uuid4()), str(uuid4())
    await owner.command(
        "agent.create",
        project_id=project,
        agent_id=agent,
        settings={"name": "Critic"},
        instructions="Be harsh",
    )
    model.reply(Think("A private musing"), "Surveyed.")
    await owner.command("task.start", chat_id=chat, task_id=task, text="Survey")
    await task_report(owner, chat)

    report = await imported(editor, await exported(editor, project))
    assert (report["chats"], report["problems"]) == (3, [])
    (twin,) = (await index(editor, "agents", report["project"])).values()
    await editor.ask(twin["chat"], "Well?")
    assert twin["id"] != agent and "Be harsh" in model.requests[-1].system
    ((child, entry),) = [
        it for it in (await index(editor, "chats", report["project"])).items() if it[1]["parent"]
    ]
    request, answer = await stored(editor, entry["parent"])
    assert (answer["task"]["chat"], answer["task"]["request"]["id"]) == (child, request["id"])
    assert child != task and (await editor.messages(child))[-1]["text"] == "Surveyed."

    target = await owner.new_project()
    for stuck, why in (
        (task, "moves with the chat"),
        ((await index(owner, "agents", project))[agent]["chat"], "stays"),
    ):
        with pytest.raises(Refused, match=why):
            await move(owner, stuck, target)
    await move(owner, chat, target)
    assert set(await index(owner, "chats", target)) == {chat, task}
    assert "musing" not in str(await owner.messages(task))
    with pytest.raises(Refused, match="404"):
        await editor.messages(task)
