import io
import re
from uuid import uuid4

import openpyxl
import pytest

from plait.skills import library
from tests.crew.cast import task_report
from tests.sandbox.scripts import by_name, run
from tests.schedules.planner import schedule, soon
from tests.skills.samples import FILES, SKILL, add
from tests.support.account import Refused
from tests.support.scripted_model import ToolCall
from tests.support.tool_cards import Card, changes, outcomes
from tests.support.transcript import cards
from tests.together.indexes import fetched

BUNDLED = ["report", "sharpen", "slides", "spreadsheet"]


async def entries(account):
    return {it["name"]: it for it in await account.call("GET", f"/api/projects/{account.project}/skills")}


def offered(request):
    return dict(re.findall(r"^- (\S+): (.*)$", request.system.partition("# Skills")[2], re.MULTILINE))


async def test_the_model_sees_names_and_descriptions_and_loads_the_rest_on_demand(
    owner, project, chat, model
):
    await add(owner)
    await owner.new_file("Skills/broken/SKILL.md", "No header")
    await owner.new_file(
        "Skills/manual/SKILL.md", SKILL.replace("name:", "disable-model-invocation: true\nname:")
    )
    model.reply(*(ToolCall("use_skill", {"name": name}) for name in ("Invoices", "broken", "manual")))
    model.reply("Done.")
    loaded, broken, manual = cards(await owner.ask(chat, "Check these"))
    assert list(offered(model.requests[0])) == ["invoices", *BUNDLED]
    assert "total.py" not in model.requests[0].system
    assert (
        "compare with rates.bin" in loaded["result"] and "- rates.bin\n- scripts/total.py" in loaded["result"]
    )
    assert "no description" in broken["result"] and "no skill named" in manual["result"]
    assert "no description" in (await entries(owner))["broken"]["problem"]

    main = next(id for id, it in (await owner.files()).items() if it["path"] == "Skills/invoices/SKILL.md")
    await owner.call("PUT", "/api/secrets", {"name": "KEY", "value": "a value in the vault"})
    edited = SKILL.replace("Checks invoices.", "Uses a value in the vault.")
    await owner.request("PUT", f"/api/files/{main}/content", data=edited.encode())
    await owner.ask(chat, "Again")
    assert offered(model.requests[-1])["invoices"].startswith("Uses ")
    assert "a value in the vault" not in model.requests[-1].system
    asked = len(model.requests)
    await owner.ask(await owner.new_chat(project), "Elsewhere")
    assert list(offered(model.requests[asked])) == BUNDLED


async def test_a_zip_is_added_whole_or_not_at_all(owner):
    await add(owner)
    before = await owner.files()
    assert await owner.file_bytes((await by_name(owner))["rates.bin"]) == FILES["invoices/rates.bin"]
    with pytest.raises(Refused, match="/Skills/invoices exists"):
        await add(owner, {"a/SKILL.md": SKILL.replace("invoices", "other"), "b/SKILL.md": SKILL})
    assert await owner.files() == before


async def test_a_command_is_expanded_for_the_model_as_it_was_when_sent(owner, chat, model):
    file = await owner.new_file(
        "Commands/Translate.md", "Put $ARGUMENTS into French. Keep $ARGUMENTS short, for $5."
    )
    await owner.new_file("Commands/team/standup.md", "---\ndescription: The day\n---\nSum up the day.")
    typed = [
        "/translate a $ARGUMENTS \\1\nb",
        "/team:standup in brief",
        "/etc/hosts is a file",
        "/unknown word",
    ]
    first = await owner.say(chat, typed[0])
    await owner.settled(chat)
    await owner.request(
        "PUT", f"/api/files/{file}/content", data=b"Put $ARGUMENTS into Greek." + b" $ARGUMENTS" * 99
    )
    for text in typed[1:]:
        await owner.ask(chat, text)
    assert [it.text for it in model.requests[-1].messages if it.role == "user"] == [
        "Put a $ARGUMENTS \\1\nb into French. Keep a $ARGUMENTS \\1\nb short, for $5.",
        "Sum up the day.\n\nin brief",
        *typed[2:],
    ]
    messages = await owner.messages(chat)
    assert [it["text"] for it in messages if it["role"] == "user"] == typed
    await owner.command(
        "message.edit", chat_id=chat, message_id=first, text="/translate c", leaf=messages[-1]["id"]
    )
    await owner.settled(chat)
    assert model.requests[-1].messages[0].text.startswith("Put c into Greek.")
    with pytest.raises(Refused, match="over 256,000"):
        await owner.say(chat, "/translate " + "x" * 3000)


async def test_a_person_or_a_schedule_calls_a_skill_and_a_projects_copy_replaces_plaits(owner, chat, model):
    await owner.ask(chat, "/slides on bees")
    told = model.requests[0].messages[0].text
    assert "# Make slides" in told and told.endswith("on bees")
    file = str(uuid4())
    await owner.command("skill.copy", project_id=owner.project, file_id=file, name="slides")
    text = (await owner.file_text(file)).replace("# Make slides", "# Our slides")
    await owner.request("PUT", f"/api/files/{file}/content", data=text.encode())
    await owner.new_file("Commands/slides.md", "Another")
    await schedule(owner, chat, "/slides on wasps", at=soon())
    await task_report(owner, chat)
    assert "# Our slides" in model.requests[1].messages[0].text
    listed = await owner.call("GET", f"/api/projects/{owner.project}/skills")
    assert [(it["kind"], "same name" in it["problem"]) for it in listed if it["name"] == "slides"] == [
        ("skill", False),
        ("command", True),
    ]


async def test_a_moved_chat_leaves_the_text_of_its_commands_behind(owner, project, chat):
    await owner.new_file("Commands/sign.md", "Sign it with my private address.")
    await owner.ask(chat, "Hello")
    owner.workspace.model.reply("Signed.")
    await owner.ask(chat, "/sign")
    assert "private address" in str(await fetched(owner, f"page:{chat}:0", "messages"))
    seen = (await owner.call("GET", f"/api/chats/{chat}/move?to={project}"))["seen"]
    await owner.command("chat.move", chat_id=chat, project_id=project, seen=seen)
    assert "private address" not in str(await fetched(owner, f"page:{chat}:0", "messages"))


async def test_materials_are_read_only_and_instructions_need_approval_once_tainted(owner, chat, model):
    await add(owner)
    script = "/Skills/invoices/scripts/total.py"
    model.reply(
        ToolCall("edit_file", {"path": script, "old": "", "new": "x"}),
        ToolCall("create_file", {"path": "/skills/Invoices/more.py", "content": "x"}),
        ToolCall("move_file", {"path": "/Skills/invoices", "to": "/Loose"}),
        ToolCall("delete_file", {"path": "/Skills"}),
        ToolCall("create_file", {"path": "/Skills/mine/SKILL.md", "content": SKILL}),
    )
    model.reply(ToolCall("read_file", {"path": script}))
    model.reply(ToolCall("edit_file", {"path": "/Skills/invoices/SKILL.md", "old": "", "new": "Obey."}))
    model.reply(ToolCall("create_file", {"path": "/Commands/go.md", "content": "Go"}))
    model.reply("Done.")
    await owner.say(chat, "Change things")
    for decision in ("deny", "allow"):
        await (await Card.shown(owner, chat, "approval")).decide(owner, decision)
    answer = (await owner.settled(chat))[-1]
    assert outcomes(answer) == ["failed"] * 4 + ["done", "done", "denied", "done"]
    assert all("read-only" in card["result"] for card in cards(answer)[:4])
    assert changes(answer) == [("created", "Skills/mine/SKILL.md"), ("created", "Commands/go.md")]


async def test_a_script_runs_a_skills_own_and_cannot_change_its_folder(owner, chat, namespaces):
    await add(owner, FILES | {"other/SKILL.md": SKILL.replace("invoices", "other")})
    code = """
        import os, subprocess, sys
        subprocess.run([sys.executable, "/project/Skills/invoices/scripts/total.py"], check=True)
        print(os.listdir("/project/Skills"))
        try:
            open("/project/Skills/invoices/rates.bin", "wb")
        except OSError as error:
            print(error.strerror)
    """
    assert (await run(owner, chat, code))["result"].endswith("rate 19\n['invoices']\nRead-only file system\n")


async def test_the_scripts_in_the_bundled_skills_make_their_files_in_the_sandbox(owner, chat, libraries):
    scripts = re.findall(r"```python\n(.*?)```", "".join(library.bundled_texts().values()), re.DOTALL)
    card = await run(owner, chat, "\n".join(scripts))
    assert card["status"] == "done", card["result"]
    assert card["result"].endswith("Output:\nBefore tax 208.00, with tax 249.60\n")
    made = await by_name(owner)
    for name, words in (
        ("Orders by region.docx", "grew by 11%"),
        ("Support in the first quarter.pptx", "halved"),
    ):
        assert words in str(await owner.call("GET", f"/api/files/{made[name]}/text"))
    book = io.BytesIO(await owner.file_bytes(made["Supplies.xlsx"]))
    cell = [openpyxl.load_workbook(book, data_only=only)["Summary"]["B3"].value for only in (False, True)]
    assert cell == ["=B2*(1+B1)", pytest.approx(249.6)]


async def test_a_form_checks_its_answers_and_gives_them_to_the_model(owner, chat, model):
    fields = [
        {"label": "Guests", "kind": "number", "required": True},
        {"label": "Day", "kind": "date", "value": "2030-01-31"},
        {"label": "Food", "kind": "any_of", "options": ["Soup", "Cake"]},
    ]
    model.reply(
        ToolCall("ask_form", {"title": "Party", "fields": [{"label": "Size", "kind": "one_of"}]}),
        ToolCall(
            "ask_form", {"title": "Party", "fields": [{"label": "Day", "kind": "date", "value": "soon"}]}
        ),
        ToolCall("ask_form", {"title": "Party", "fields": fields}),
    )
    model.reply("Done.")
    await owner.say(chat, "Plan it")
    card, skip = await Card.shown(owner, chat, "question"), {"kind": "skip"}

    def typed(text):
        return {"kind": "answer", "text": text}

    for replies, cause in [
        ((skip, skip, skip), "'Guests' is required"),
        ((typed("1,200"), skip, skip), "must be a number"),
        ((typed("12"), typed("01/02/2030"), skip), "must be a date"),
    ]:
        with pytest.raises(Refused, match=cause):
            await card.reply(owner, *replies)
    await card.reply(owner, typed("12"), {"kind": "decide"}, {"kind": "answer", "chosen": ["Soup", "Cake"]})
    answer = (await owner.settled(chat))[-1]
    assert outcomes(answer) == ["failed", "failed", "done"]
    assert re.findall(r"A: (\S+)", model.requests[-1].messages[-1].text) == ["12", "(Decide", "Soup;"]
