import pytest

from plait.chats import mentions
from plait_sync.frames import Person
from tests.support.scripted_model import Hold
from tests.support.tool_cards import Card, look_up
from tests.together.indexes import inbox

PEOPLE = [Person(name, name) for name in ("editor", "editor in chief", "Главный Редактор", "c++ (lead)")]


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("@editor, look", ["editor"]),
        ("(@EDITOR In Chief) and @editor in person", ["editor in chief", "editor"]),
        ("@главный редактор!", ["Главный Редактор"]),
        ("@c++ (lead) knows", ["c++ (lead)"]),
        ("@editors, desk@editor, @ editor and @nobody", []),
        ("`@editor` and\n```\n@editor\n```\n@editor in chief", ["editor in chief"]),
    ],
)
def test_names_are_found_whole_in_any_case_and_not_in_code(text, named):
    assert [mention.person for mention in mentions.among(PEOPLE, text)] == named


def test_places_are_counted_as_browsers_count_them():
    assert [(m.start, m.end) for m in mentions.among(PEOPLE, "😀 @editor 😀 @editor")] == [(3, 10), (14, 21)]


async def test_only_other_members_who_are_named_are_notified(workspace, owner, editor, viewer, project, chat):
    outsider = await workspace.account("outsider")
    text = f"@{viewer.name.upper()} @{viewer.name} @{outsider.name} @{owner.name} @Plait look"
    id = await owner.say(chat, text)
    (entry,) = await inbox(viewer)
    assert entry == entry | {"kind": "mention", "project": project, "chat": chat, "text": text, "read": False}
    assert (entry["message"], entry["by"]["name"]) == ({"id": id, "page": 0}, owner.name)
    assert [await inbox(account) for account in (owner, editor, outsider)] == [[], [], []]


async def test_the_excerpt_of_a_long_message_shows_the_mention(owner, editor, chat):
    await owner.say(chat, f"{'😀 word ' * 3000}@{editor.name} please check {'word ' * 3000}", aside=True)
    (entry,) = await inbox(editor)
    assert f"@{editor.name} please check" in entry["text"] and len(entry["text"]) <= 200


async def test_mentions_follow_an_edit_and_a_withdrawal(workspace, owner, editor, viewer, chat, model):
    workspace.outside.reply(Hold())
    model.reply(look_up())
    await owner.say(chat, "Look")
    await Card.shown(owner, chat, "running")
    target = {"chat_id": chat, "message_id": await owner.say(chat, f"@{editor.name} see")}
    assert len(await inbox(editor)) == 1
    await owner.command("message.edit", **target, text=f"@{viewer.name} see")
    assert (len(await inbox(editor)), len(await inbox(viewer))) == (0, 1)
    await owner.command("message.withdraw", **target)
    assert await inbox(viewer) == []
    await owner.command("turn.stop", chat_id=chat)
