"""The agent and tables."""

import json
import random
import re
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest

from plait.tables import querying
from plait.tables.querying import Query
from plait_sync.problems import Refusal
from tests.support.account import Refused
from tests.support.scripted_model import ToolCall
from tests.support.tool_cards import Card, approve, outcomes
from tests.support.transcript import cards
from tests.support.waiting import until
from tests.tables.sheets import DEALS, Device, as_csv, column_of, imported, rows_of, stored

RAISE = ToolCall(
    "change_rows", {"path": "Deals", "where": "Stage = 'Won'", "set": {"Amount": "Amount + 0.25"}}
)


async def run(owner, chat, *calls):
    """The cards of one turn's calls, each given as (name, arguments)."""
    owner.workspace.model.reply(*(ToolCall(*call) for call in calls))
    return cards(await owner.ask(chat, "Go"))


def result_rows(card):
    return [json.loads(line) for line in card["result"].splitlines() if line.startswith("[")][1:]


async def test_questions_are_answered_over_all_rows_as_an_independent_calculation_does(owner, chat):
    rng, start = random.Random(3), datetime(2026, 2, 27, tzinfo=UTC)
    deals = [
        (
            rng.choice(["Web", "Partner", "Events", ""]),
            rng.choice(["Won", "Lost"]),
            rng.choice([None, Decimal("50000.00"), *[Decimal(rng.randrange(10**7)) / 100] * 6]),
            start + timedelta(minutes=rng.randrange(6000)),
        )
        for _ in range(3000)
    ]
    deals.append(("Web", "Won", Decimal("90000000000000.01"), start))
    lines = [(c, s, "" if a is None else a, at.isoformat()) for c, s, a, at in deals] + [
        ("Web", "Won", "n/a", "")
    ]
    await imported(owner, as_csv([("Channel", "Stage", "Amount", "Closed at"), *lines]))
    march = (
        """SELECT count(*) FROM t WHERE "Closed at" >= '2026-03-01' AND "Closed at"::DATE < '2026-03-02'"""
    )
    won = "SELECT Channel, count(*), sum(Amount) FROM t WHERE Stage = 'Won' AND Amount > 50000 GROUP BY 1 ORDER BY 1"
    grouped, counted, tokyo, listed, described, chart = await run(
        owner,
        chat,
        ("query_table", {"path": "Deals", "sql": won}),
        (
            "query_table",
            {
                "path": "Deals",
                "sql": "SELECT count(Amount), count(*) FILTER (Amount < 10), sum(Amount) FROM t",
            },
        ),
        ("query_table", {"path": "Deals", "sql": march, "time_zone": "Asia/Tokyo"}),
        ("query_table", {"path": "Deals", "sql": "SELECT Stage FROM t"}),
        ("query_table", {"path": "Deals"}),
        (
            "chart_table",
            {"path": "Deals", "sql": won.replace(", sum(Amount)", ""), "kind": "bar", "title": 'Won "deals"'},
        ),
    )
    by_channel = defaultdict(list)
    for channel, stage, amount, _ in deals:
        if stage == "Won" and amount is not None and amount > 50_000:
            by_channel[channel or None].append(amount)
    expected = {channel: (len(amounts), sum(amounts)) for channel, amounts in by_channel.items()}
    assert {name: (int(count), Decimal(total)) for name, count, total in result_rows(grouped)} == expected
    assert "all 3002 rows" in grouped["result"] and "1 values of 'Amount' do not fit" in grouped["result"]
    amounts = [amount for _, _, amount, _ in deals if amount is not None]
    assert result_rows(counted) == [
        [str(len(amounts)), str(sum(amount < 10 for amount in amounts)), f"{sum(amounts):.2f}"]
    ]
    days = {
        zone: sum(at.astimezone(ZoneInfo(zone)).day == 1 for *_, at in deals)
        for zone in ("Asia/Tokyo", "UTC")
    }
    assert int(result_rows(tokyo)[0][0]) == days["Asia/Tokyo"] != days["UTC"]
    assert "Only the first 100 of 3002" in listed["result"] and len(result_rows(listed)) == 100
    assert "'Stage': choice (" in described["result"]
    drawn = await owner.file_text(chart["changes"][0]["file"])
    assert (
        f"bar [{', '.join(str(expected[name][0]) for name in ('Events', 'Partner', 'Web', None))}]" in drawn
    )
    assert chart["result"].endswith(f"```mermaid\n{drawn}```")
    assert drawn in await (await owner.request("GET", f"/api/chats/{chat}/export")).text()


async def test_a_query_reaches_nothing_but_its_table_and_has_limits(owner, tmp_path, monkeypatch):
    state = (await Device.open(owner, await imported(owner))).replica.doc.get_update()
    monkeypatch.setattr(querying, "SECONDS", 120)
    (private := tmp_path / "private.csv").write_text("secret\n1\n")
    for sql, cause in [
        (f"FROM read_csv('{private}')", "no files and no network"),
        (f"FROM read_text('{owner.workspace.outside.url}/x')", "no files and no network|extension"),
        (f"COPY t TO '{tmp_path}/out.csv'", "one SELECT"),
        ("SELECT 1; SET enable_external_access = true", "one SELECT"),
        ("SELECT list(repeat('x', 1000000) || i) FROM range(100000) r(i)", "memory"),
    ]:
        with pytest.raises(Refusal, match=cause):
            await querying.run(Query(state, sql, "", 10))
    assert (await querying.run(Query(state, "SELECT t FROM t", "", 1))).rows[0][0].count("': ") == 7
    assert list(tmp_path.iterdir()) == [private]
    monkeypatch.setattr(querying, "SECONDS", 0.3)
    with pytest.raises(Refusal, match="takes over"):
        await querying.run(Query(state, "SELECT sum(i) FROM range(10000000000000) r(i)", "", 10))


async def test_the_agent_builds_and_edits_a_table_and_a_revert_keeps_what_people_did(owner, chat):
    columns = [
        {"name": "Task"},
        {"name": "State", "options": ["Open", "Done"]},
        {"name": "Cost", "type": "number"},
        {"name": "Who", "type": "person"},
    ]
    rows = [{"Task": "Paint", "State": "open", "Cost": 0.1, "Who": owner.name}, {"Task": "paint.", "Cost": 7}]
    (created,) = await run(
        owner, chat, ("create_table", {"path": "/Tasks", "columns": columns, "rows": rows})
    )
    device = await Device.open(owner, table := created["changes"][0]["file"])
    await device.add_view("By state", "State")
    first, second = (row.id for row in device.table.rows)
    edits = [
        {"name": "State", "rename_to": "Status"},
        {"name": "Task", "type": "number"},
        {"name": "Due", "type": "date"},
    ]
    alike, renamed, edited, misfit, as_text = await run(
        owner,
        chat,
        ("find_duplicates", {"path": "Tasks", "columns": ["Task"]}),
        ("edit_columns", {"path": "Tasks", "columns": edits}),
        (
            "edit_rows",
            {
                "path": "Tasks",
                "set": {first: {"Cost": "2", "Status": "Done"}},
                "add": [{"Cost": 3}, {"Cost": 4}],
            },
        ),
        ("edit_rows", {"path": "Tasks", "set": {second: {"Cost": 9, "Status": "Maybe"}}}),
        ("write_file", {"path": "Tasks", "content": "Task\n"}),
    )
    assert re.findall(r'^\["(\w+)"', alike["result"], re.MULTILINE) == [first, second]
    assert "'Status'. Views that filter, sort or group by it: 'By state'." in renamed["result"]
    assert "2 values do not fit" in renamed["result"]
    assert [card["status"] for card in (edited, misfit, as_text)] == ["done", "failed", "failed"]
    assert "It takes: Open, Done" in misfit["result"]
    await until(lambda: column_of(device.table, "Cost") == ["2", "7", "3", "4"])

    await device.set(0, "Cost", "2.50")
    await device.set(3, "Task", "Mine")
    answer = (await owner.messages(chat))[-1]["id"]
    difference = await owner.call("GET", f"/api/chats/{chat}/messages/{answer}/changes/{table}")
    assert (rows_of(difference["before"])[0][1], rows_of(difference["after"])[0][1]) == ("State", "Status")
    await owner.command("turn.revert", chat_id=chat, message_id=answer)
    assert rows_of(await owner.file_text(table)) == [
        ["Task", "State", "Cost", "Who"],
        ["Paint", "Open", "2.50", owner.name],
        ["paint.", "", "7", ""],
        ["Mine", "", "4", ""],
    ]


async def test_a_bulk_change_asks_again_if_its_rows_changed_and_applies_once(owner, editor, project, model):
    chat, table = await owner.new_chat(project), await imported(owner, project=project)
    device = await Device.open(editor, table)
    await device.set(3, "Amount", "to be agreed")
    model.reply(RAISE)
    await owner.say(chat, "Go")
    card = await Card.shown(owner, chat, "approval")
    plan = card.call["approval"]["plan"]
    assert (plan["changed"], plan["changes"][0]) == (
        3,
        {"row": "Northern depot", "column": "Amount", "before": "51200.50", "after": "51200.75"},
    )

    await device.set(1, "Stage", "Won")
    await card.decide(owner)
    answer = await owner.last(
        chat, lambda it: it["status"] == "waiting" and cards(it)[0]["approval"]["replanned"]
    )
    again = cards(answer)[0]["approval"]["plan"]
    assert (again["changed"], column_of(await stored(owner, table), "Amount")[0]) == (4, "51200.50")
    for late in (card.decision(), card.decision() | {"plans": [plan["digest"]]}):
        with pytest.raises(Refused, match="new plan"):
            await editor.command(**late)

    await device.set(4, "Note", "A row that the plan leaves alone")
    for person in (owner, editor):
        await person.command(**card.decision(), plans=[again["digest"]])
    assert outcomes((await owner.settled(chat))[-1]) == ["done"]
    amounts = ["51200.75", "980.25", "1200001.00", "to be agreed", "-45.10", "72000.25"]
    assert column_of(await stored(owner, table), "Amount") == amounts

    model.reply(ToolCall("change_rows", {"path": "Deals", "where": "Stage = 'Won'", "delete": True}))
    await owner.say(chat, "Go")
    assert (await approve(owner, chat)).call["approval"]["plan"]["deleted"] == 5
    await owner.settled(chat)
    assert column_of(await stored(owner, table), "Deal") == ["River school"]


async def test_a_bulk_change_does_not_take_a_value_that_does_not_fit_for_an_empty_one(owner, chat, model):
    table = await imported(owner, DEALS.replace("980.00", "n/a").replace("72000.00", "tbd"))
    for change, counts in [
        ({"where": "true", "set": {"Amount": "coalesce(Amount, 0)"}}, (1, 0, 2)),
        ({"where": "Amount IS NULL OR Amount = 0 OR Note = 'signed'", "delete": True}, (0, 2, 1)),
    ]:
        model.reply(ToolCall("change_rows", {"path": "Deals", **change}))
        await owner.say(chat, "Go")
        plan = (await approve(owner, chat)).call["approval"]["plan"]
        assert (plan["changed"], plan["deleted"], plan["spared"]) == counts
        await owner.settled(chat)
    assert column_of(await stored(owner, table), "Amount") == ["51200.50", "n/a", "1200000.75", "-45.10"]
    sql = "SELECT Deal FROM written WHERE Amount = 'n/a'"
    assert result_rows(*await run(owner, chat, ("query_table", {"path": "Deals", "sql": sql}))) == [
        ["Harbour café"]
    ]


async def test_the_agents_import_asks_about_dates_and_shows_its_plan_first(owner, chat, model):
    await owner.new_file("deals.csv", DEALS + "Late,Won,n/a,,,\n")
    await owner.new_file("days.csv", "Due\n03/04/2026\n")
    (unclear,) = await run(owner, chat, ("import_table", {"path": "days.csv", "table": "/Days"}))
    assert unclear["status"] == "failed" and "ask the person" in unclear["result"]
    for decision, tables in (("deny", 0), ("allow", 1)):
        model.reply(ToolCall("import_table", {"path": "deals.csv", "table": "/Deals"}))
        await owner.say(chat, "Go")
        plan = (await approve(owner, chat, decision)).call["approval"]["plan"]
        assert (plan["added"], plan["invalid"], plan["columns"][2]["type"]) == (7, 1, "number")
        (card,) = cards((await owner.settled(chat))[-1])
        assert sum(entry["kind"] == "table" for entry in (await owner.files()).values()) == tables
    assert "Added 7 rows, and verified" in card["result"]
    (again,) = await run(owner, chat, ("import_table", {"path": "deals.csv", "table": "/Deals"}))
    assert "already has all 7 rows" in again["result"]


async def test_a_bulk_change_applies_once_across_crashes(own_workspace):
    workspace, owner = own_workspace, await own_workspace.account()
    chat, table = await owner.new_chat(), await imported(owner)
    workspace.model.reply(RAISE)
    await owner.say(chat, "Go")
    card = await Card.shown(owner, chat, "approval")
    workspace.arm("tool.after_later_changes")
    (await owner.connect()).send(card.decision())
    await workspace.exited()
    workspace.arm("tool.after_result")
    workspace.server = workspace.launch("serve", "--data", workspace.data, "--port", str(workspace.port))
    await workspace.exited()
    await workspace.start()
    await card.decide(owner)
    assert outcomes((await owner.settled(chat))[-1]) == ["done"]
    assert column_of(await stored(owner, table), "Amount")[:3] == ["51200.75", "980.00", "1200001.00"]
