import asyncio
from contextlib import asynccontextmanager

import pytest

from plait.config import Config
from plait.devices import pushing, services
from plait.embedded.errors import SetupError
from plait_sync.frames import Announce
from tests.bridge.push_services import PushServices
from tests.support.account import Refused
from tests.support.scripted_model import Fail
from tests.support.tool_cards import QUESTION, Card, order
from tests.support.waiting import until
from tests.support.workspace import Workspace
from tests.sync.line import Line
from tests.together.indexes import inbox, listing

QUEUED = "SELECT FROM pushes JOIN tokens t ON t.id = token WHERE person = ANY($1)"


@pytest.fixture(scope="module")
async def push():
    async with PushServices.running() as push:
        yield push


@pytest.fixture(scope="module")
async def shared_workspace(push):
    async with Workspace.running(**push.env, PLAIT_RETRY_SECONDS="0.0001") as workspace:
        yield workspace


@pytest.fixture
async def chat(owner, project):
    chat = await owner.new_chat(project)
    await owner.command("chat.rename", chat_id=chat, title="Plans")
    return chat


@pytest.fixture
def subscribe(push):
    async def subscribe(account, mailbox=None, **wishes):
        mailbox = mailbox or push.browser((await account.call("GET", "/api/push"))["web_key"])
        await account.call(
            "PUT", "/api/push", {"target": mailbox.target, "wishes": {"previews": True} | wishes}
        )
        return mailbox

    return subscribe


async def mention(author, chat, *accounts):
    return await author.say(chat, " ".join(f"@{each.name}" for each in accounts), aside=True)


async def is_subscribed(account):
    return (await account.call("GET", "/api/push"))["wishes"] is not None


async def holds(read, expected):
    return await read() == expected


@asynccontextmanager
async def held_back(workspace):
    """Nothing is taken from the queue meanwhile, however slow the machine is."""
    await workspace.sql(
        """CREATE OR REPLACE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql
        AS $$ BEGIN new.due = 'infinity'; RETURN new; END $$"""
    )
    await workspace.sql("CREATE TRIGGER held BEFORE INSERT ON pushes FOR EACH ROW EXECUTE FUNCTION hold()")
    yield
    await workspace.sql("DROP TRIGGER held ON pushes")
    await workspace.sql("UPDATE pushes SET due = now()")


async def test_each_kind_of_news_reaches_browsers_and_phones(
    owner, editor, project, chat, model, push, subscribe
):
    browser = await subscribe(owner)
    phone = await subscribe(editor, push.phone(), language="ru", previews=False)
    model.reply(QUESTION)
    model.reply(order())
    model.reply("Заказано 😀 " * 100)
    model.reply(Fail(400, "Out of credit"))

    await owner.say(chat, "Order something")
    card = await Card.shown(owner, chat, "question")
    path = f"/p/{project}/c/{chat}?message=0.{card.answer['id']}"
    body = "The agent has a question: Which?"
    assert await browser.next() == {"title": "Plans", "body": body, "path": path, "tag": f"card:{chat}"}
    alert = {"title": "Plait", "body": "У агента есть вопрос"}
    assert await phone.next() == {
        "aps": {"alert": alert, "sound": "default", "content-available": 1},
        "path": path,
    }

    await card.reply(owner, {"kind": "skip"})
    assert (await browser.next(2))["body"] == "The agent asks for approval: place_order"
    await phone.next(2)
    await (await Card.shown(owner, chat, "approval")).decide(owner, "deny")
    assert (await browser.next(3))["body"].startswith("Заказано 😀 Заказано")

    await owner.ask(chat, "Again")
    await mention(editor, chat, owner)
    await browser.next(5)
    failure, mentioned = sorted((each["body"] for each in browser.received[3:]), key=lambda it: "@" in it)
    assert failure.startswith("The agent could not finish") and "Out of credit" in failure
    assert mentioned == f"{editor.name}: @{owner.name}"
    assert (len(phone.received), len(push.apple_tokens)) == (2, 1)


async def test_nobody_is_told_what_they_see_have_read_have_muted_or_may_not_read(workspace, owner, subscribe):
    names = ["looking", "looking_elsewhere", "left", "reader", "muted", "removed", "signed_out", "waiting"]
    people = {name: await workspace.account(name) for name in names}
    project = await owner.new_project()
    for account in people.values():
        await owner.command("member.set", project_id=project, user=account.name, role="editor")
    chat = await owner.new_chat(project)
    mailboxes = {name: await subscribe(people[name], muted=["mention"] * (name == "muted")) for name in names}

    async def looking():
        return {
            person
            for (person,) in await workspace.sql(
                "SELECT person FROM onlookers WHERE doc = $1", f"chat:{chat}"
            )
        }

    doc, elsewhere, lines = f"chat:{chat}", f"ws://{await workspace.start_node()}/sync", {}
    for number, (name, url) in enumerate(
        {"looking": None, "looking_elsewhere": elsewhere, "left": None}.items()
    ):
        lines[name] = await Line.open(people[name], doc, url=url)
        await lines[name].send(Announce(doc, number, "{}"))
    await until(lambda: holds(looking, {people[name].id for name in lines}))
    await lines.pop("left").socket.close()
    await until(lambda: holds(looking, {people[name].id for name in lines}))

    async with held_back(workspace):
        await mention(owner, chat, *people.values())
        await people["reader"].command("inbox.read", entries=[(await inbox(people["reader"]))[0]["id"]])
        await owner.command("member.set", project_id=project, user=people["removed"].name, role=None)
        await people["signed_out"].call("DELETE", "/api/session")
    await mailboxes["waiting"].next()
    await mention(owner, chat, people["left"])
    await mailboxes["left"].next(2)
    assert [name for name, mailbox in mailboxes.items() for _ in mailbox.received] == [
        "left",
        "left",
        "waiting",
    ]
    await workspace.stop(workspace.processes[-1])


async def test_a_settled_card_a_read_answer_and_a_lost_chat_send_nothing(
    workspace, owner, editor, project, chat, model, subscribe
):
    read, unread = await subscribe(owner), await subscribe(editor)
    model.reply(QUESTION)
    model.reply("Done.")
    async with held_back(workspace):
        await owner.say(chat, "Ask me")
        await (await Card.shown(owner, chat, "question")).reply(owner, {"kind": "skip"})
        await owner.settled(chat)
        await owner.command(
            "chat.read", chat_id=chat, number=(await listing(owner, project, chat))["answered"]
        )
        await editor.ask(await owner.new_chat(project), "A secret")
        await owner.command("member.set", project_id=project, user=editor.name, role=None)
        assert len(await workspace.sql(QUEUED, [owner.id, editor.id])) == 4
    for account in (owner, editor):
        await account.ask(await account.new_chat(), "Next")
    for mailbox in (read, unread):
        await mailbox.next()
        assert [each["body"] for each in mailbox.received] == ["You said: Next"]


async def test_a_crash_repeats_no_notification_and_keeps_those_that_wait(
    workspace, owner, editor, chat, subscribe
):
    mailbox = await subscribe(editor)
    workspace.arm("push.after_send")
    first = await mention(owner, chat, editor)
    await workspace.exited()
    await workspace.start()
    async with held_back(workspace):
        second = await mention(owner, chat, editor)
        await workspace.kill()
    await workspace.start()
    await mailbox.next(2)
    assert [each["tag"] for each in mailbox.received] == [first, second]
    assert await workspace.sql(QUEUED, [editor.id]) == []


async def test_dead_subscriptions_go_and_only_what_was_not_delivered_is_tried_again(
    workspace, owner, project, chat, push, subscribe
):
    cases = {
        "expired": (None, [410]),
        "unknown": (None, [404]),
        "deleted app": (push.phone(), [(410, "Unregistered")]),
        "bad token": (push.phone(), [(400, "BadDeviceToken")]),
        "busy": (None, [429, 503]),
        "stale token": (push.phone(), [(403, "ExpiredProviderToken")]),
        "down": (None, [500] * 10),
        "unsure": (None, [504]),
        "moved": (None, [307]),
    }
    people, mailboxes = {}, {}
    for name, (mailbox, refusals) in cases.items():
        people[name] = await workspace.account(name)
        await owner.command("member.set", project_id=project, user=people[name].name, role="viewer")
        mailboxes[name] = await subscribe(people[name], mailbox)
        mailboxes[name].refusals = refusals
    seen = len(workspace.log)
    await mention(owner, chat, *people.values())
    await until(lambda: workspace.log[seen:].count("A notification was not sent") == 7)
    for name in ("busy", "stale token"):
        await mailboxes[name].next()
    outcomes = {
        name: (mailbox.requests, len(mailbox.received), await is_subscribed(people[name]))
        for name, mailbox in mailboxes.items()
    }
    assert outcomes == {
        **dict.fromkeys(["expired", "unknown", "deleted app", "bad token"], (1, 0, False)),
        **dict.fromkeys(["unsure", "moved"], (1, 0, True)),
        "busy": (3, 1, True),
        "stale token": (2, 1, True),
        "down": (pushing.MAX_ATTEMPTS, 0, True),
    }


async def test_an_endpoint_cannot_aim_the_server_at_a_private_address(owner, subscribe):
    knocks = []
    async with await asyncio.start_server(lambda *stream: knocks.append(stream), "127.0.0.1", 0) as private:
        mailbox = await subscribe(owner)
        mailbox.target["endpoint"] = f"http://127.0.0.1:{private.sockets[0].getsockname()[1]}/"
        await subscribe(owner, mailbox)
        with pytest.raises(Refused, match="private address"):
            await owner.call("POST", "/api/push/trial")
    assert knocks == [] and not await is_subscribed(owner)


async def test_a_subscription_is_checked_sealed_and_follows_whoever_signs_in(
    workspace, owner, editor, subscribe
):
    mailbox = await subscribe(owner)
    keys = mailbox.target["keys"]
    for wrong in (
        {"endpoint": "not:an-address"},
        {"keys": keys | {"p256dh": "B" * 87}},
        {"keys": keys | {"auth": "x"}},
    ):
        with pytest.raises(Refused, match="400"):
            await owner.call("PUT", "/api/push", {"target": mailbox.target | wrong, "wishes": {}})
    assert not any(
        keys["auth"].encode() in row[0]
        for row in await workspace.sql("SELECT target FROM push_subscriptions")
    )

    await subscribe(editor, mailbox)
    assert not await is_subscribed(owner)
    await editor.call("POST", "/api/push/trial")
    assert [each["body"] for each in mailbox.received] == ["Notifications work on this device."]


def test_a_wrong_key_for_apple_stops_the_server_with_the_reason(tmp_path):
    (tmp_path / "key.p8").write_text("not a key")
    names = {"apns_key_id": "K", "apns_team": "T", "apns_topic": "org.example.plait"}
    for fields, reason in (
        ({"apns_key": str(tmp_path / "key.p8")}, "PLAIT_APNS_KEY_ID"),
        ({"apns_key": str(tmp_path / "key.p8"), **names}, "not a P-256"),
        ({"apns_key": str(tmp_path / "missing.p8"), **names}, "No such file"),
    ):
        with pytest.raises(SetupError, match=reason):
            services.apns(Config(**fields))
