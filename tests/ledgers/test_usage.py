from decimal import Decimal
from uuid import uuid4

import pytest

from plait.models.conversation import Request, Usage
from plait.providers.shape import Model
from plait.spending.reservations import Payer, Reservation
from tests.support.account import Refused
from tests.support.scripted_model import Drop, Fail, Finish, Hold, ToolCall
from tests.support.waiting import until


async def test_each_step_and_the_title_are_charged_and_reported(owner, admin, project, model, charges):
    model.reply(ToolCall("list_files", {}), Finish(input_tokens=1000))
    model.reply("x" * 39, Finish(input_tokens=2000))
    await owner.ask(await owner.new_chat(project), "Look")
    rows = await charges(3)
    assert [(row["purpose"], row["estimated"]) for row in rows] == [("step", False)] * 2 + [("title", False)]
    assert (rows[1]["input"], rows[1]["output"], rows[1]["cost"]) == (2000, 10, Decimal("0.0041"))
    assert "max_tokens" not in model.requests[0].body
    for who, query in [(owner, ""), (owner, f"?project={project}"), (admin, f"?project={project}")]:
        report = await who.call("GET", f"/api/usage{query}")
        shares = [report[kind] for kind in ("people", "projects", "models")]
        assert [[(it["name"], it["requests"]) for it in kind] for kind in shares] == [
            [(owner.name, 3)],
            [("Shared", 3)],
            [("scripted · Priced", 3)],
        ]
        assert report["budget"]["tokens"] == sum(row["input"] + row["output"] for row in rows)


@pytest.mark.parametrize(
    ("cached_price", "used", "cost"),
    [
        (None, Usage(1000, 10, cached=900), 100 * 2 + 900 * 0.2 + 100),
        (1, Usage(1000, 10, cached=900), 100 * 2 + 900 * 1 + 100),
        (None, Usage(1000, 10, cached=600, stored=300), 100 * 2 + 600 * 0.2 + 300 * 2.5 + 100),
        (None, Usage(1000, 10, cached=5000), 1000 * 0.2 + 100),
    ],
    ids=["a tenth by default", "as entered", "written to the cache", "no more than there was"],
)
async def test_cached_input_has_its_own_price(cached_price, used, cost):
    model = Model("id", "Provider", "model", 8000, 2, 10, cached_price=cached_price)
    reservation = Reservation(Payer(str(uuid4()), uuid4()), "step", model, Request("model", "", []))
    reservation.reported = used
    assert reservation.charge()[2] * 10**6 == cost


async def test_summary_and_rewrite_are_charged(owner, project, chat, model, charges):
    model.reply("word " * 50, Finish(input_tokens=120_000))
    await owner.ask(chat, "long " * 2000)
    await owner.ask(chat, "More")
    file = await owner.new_file("notes.md", "Old text", project)
    replica = await (await owner.connect()).open(f"file:{file}")
    await owner.ask(
        chat, "Shorten", selection={"file_id": file, "text": "Old", "spans": replica.text.spans(0, 3)}
    )
    assert {row["purpose"] for row in await charges(4)} == {"step", "summary", "rewrite"}


async def test_first_of_several_people_pays(owner, editor, chat, model, charges):
    model.reply("Begun ", Hold())
    await editor.say(chat, "First")
    await owner.last(chat, lambda answer: answer["text"])
    await owner.ask(chat, "Second")
    assert [str(row["person"]) for row in await charges(2)] == [editor.id] * 2


@pytest.mark.parametrize("ending", ["stop", "drop"])
async def test_request_cut_short_is_charged_by_estimate(owner, chat, model, charges, ending):
    model.reply("abc " * 100, hold := Hold(), Drop())
    await owner.say(chat, "Write")
    await owner.last(chat, lambda answer: len(answer["text"]) >= 399)
    if ending == "stop":
        await owner.command("turn.stop", chat_id=chat)
    else:
        hold.release()
    shown = (await owner.settled(chat))[-1]["usage"]
    cut, *retried = rows = await charges(1)
    assert (shown["input"], shown["output"]) == tuple(
        sum(row[it] for row in rows) for it in ("input", "output")
    )
    assert shown["cost"] == pytest.approx(float(sum(row["cost"] for row in rows)))
    assert (cut["estimated"], cut["output"], len(retried)) == (True, 100, ending == "drop")
    assert cut["input"] > 500 and cut["cost"] > 0


@pytest.mark.parametrize("count", [-5000, 10**12])
async def test_impossible_count_is_replaced_by_an_estimate(owner, chat, model, charges, count):
    model.reply("Hello", Finish(input_tokens=count))
    await owner.ask(chat, "Hello")
    (row,) = await charges(1)
    assert row["estimated"] and 500 < row["input"] < 20_000


async def test_request_that_the_provider_turns_away_is_not_charged(owner, chat, model, charges):
    model.reply(Fail(503))
    await owner.ask(chat, "Hello")
    assert (len(model.requests), len(await charges(1))) == (2, 1)


async def test_crash_is_charged_once_and_holds_nothing(
    workspace, owner, project, chat, model, charges, limit
):
    await owner.command("chat.rename", chat_id=(elsewhere := await owner.new_chat()), title="Named")
    await owner.ask(elsewhere, "Hello")
    await limit("project", tokens=2 * len(str(model.requests[0].body)))
    model.reply("abc " * 100, Hold())
    await owner.say(chat, "Write")
    await until(
        lambda: workspace.sql("SELECT FROM reservations WHERE project = $1 AND output = 100", project)
    )
    await workspace.kill()
    await workspace.start()
    # The dead worker's reservation leaves no room for a second, so the turn goes on only once it is released.
    assert (await owner.settled(chat))[-1]["status"] == "done"
    crashed, resumed = await charges(2)
    assert (crashed["estimated"], crashed["output"], resumed["estimated"]) == (True, 100, False)


async def test_report_sums_only_its_month(workspace, owner, project):
    await workspace.sql(
        """INSERT INTO charges SELECT gen_random_uuid(), timestamptz '2020-01-31 00:00Z' + n * interval '1 hour',
        $1, $2, 'Provider', 'model', 'step', 10, 1, 0.5, n % 2 = 0 FROM generate_series(0, 71) n""",
        *(owner.id, project),
    )
    report = await owner.call("GET", "/api/usage?month=2020-02")
    assert [(day["key"], day["requests"], day["estimated"], day["cost"]) for day in report["days"]] == [
        ("2020-02-01", 24, 12, 12),
        ("2020-02-02", 24, 12, 12),
    ]
    with pytest.raises(Refused, match=r"400.*month"):
        await owner.call("GET", "/api/usage?month=2020-13")
