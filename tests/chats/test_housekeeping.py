import pytest

from tests.support.account import Refused, records
from tests.support.scripted_model import Fail, Hold
from tests.support.waiting import until


async def entry(account, chat):
    return records(await (await account.connect()).open(f"project:{account.project}"), "chats")[chat]


async def title_is_settled(workspace):
    async def no_job():
        return not await workspace.sql("SELECT FROM pgqueuer WHERE entrypoint = 'title'")

    await until(no_job)


async def test_a_rename_wins_over_a_title_that_is_being_generated(workspace, owner, chat, model):
    model.title = [hold := Hold(), "Generated title"]
    await owner.ask(chat, "Hello")
    await hold.reached()
    await owner.command("chat.rename", chat_id=chat, title="Mine")
    hold.release()
    await title_is_settled(workspace)
    assert (await entry(owner, chat))["title"] == "Mine"


@pytest.mark.parametrize(
    ("written", "title"),
    [('"Привет 😀".\nMore', "Привет 😀"), (Fail(500), "Hello"), ("word " * 11, "Hello"), ("", "Hello")],
    ids=["quoted", "failed", "an answer", "empty"],
)
async def test_only_a_usable_title_replaces_the_first_line(workspace, owner, chat, model, written, title):
    model.title = written
    await owner.ask(chat, "Hello")
    await title_is_settled(workspace)
    assert (await entry(owner, chat))["title"] == title


async def test_a_new_message_brings_a_chat_back_from_the_archive(owner, chat):
    await owner.command("chat.archive", chat_id=chat, archived=True)
    await owner.ask(chat, "Hello")
    assert not (await entry(owner, chat))["archived"]


async def test_a_chat_is_deleted_by_its_creator_or_an_admin(workspace, owner):
    editor, admin = await workspace.account("editor"), await workspace.account("admin")
    project = await owner.new_project(editor=editor, admin=admin)
    owners, editors = await owner.new_chat(project), await editor.new_chat(project)
    with pytest.raises(Refused, match="Only its creator or an admin"):
        await editor.command("chat.delete", chat_id=owners)
    await editor.command("chat.delete", chat_id=editors)
    await admin.command("chat.delete", chat_id=owners)
    assert records(await (await owner.connect()).open(f"project:{project}"), "chats") == {}
