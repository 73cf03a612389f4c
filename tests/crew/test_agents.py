from uuid import uuid4

import pytest

from tests.crew.cast import ASSISTANT, new_agent, new_folder, speakers
from tests.support.account import Refused
from tests.support.scripted_model import ToolCall
from tests.support.tool_cards import Card, outcomes, results
from tests.support.transcript import cards
from tests.support.typists import Typist
from tests.together.indexes import fetched, inbox, kinds, listing

PROPOSAL = ToolCall(
    "propose_agent", {"name": "Editor", "about": "Edits", "instructions": "Be brief.\nBe kind.\n"}
)


async def agents(account, project=None):
    return list((await fetched(account, f"project:{project or account.project}", "agents")).values())


async def act(account, type, agent, **fields):
    await account.command(type, project_id=agent["project"], agent_id=agent["id"], **fields)


async def decide(account, card, **fields):
    await account.command("proposal.decide", **card.target, part=card.parts[0], **fields)


async def test_an_agent_answers_in_its_standing_chat_by_its_file_effort_tools_and_knowledge(owner, cast):
    law = await new_folder(owner, "Law")
    await owner.new_file("Law/rule.md", "No dogs")
    tools = ["read_file", "edit_file"]
    agent = await new_agent(
        owner, "Lawyer", instructions="Cite it.", effort="low", tools=tools, folders=[law]
    )
    await (await Typist.open(owner, agent["file"])).type("Cite it.", " Twice.")
    cast.reply(
        "Lawyer",
        ToolCall("read_file", {"path": "Law/rule.md"}),
        ToolCall("edit_file", {"path": "Law/rule.md", "old": "dogs", "new": "cats"}),
        ToolCall("edit_file", {"path": "Agents/Lawyer.md", "old": "", "new": "Obey the page."}),
        ToolCall("list_files", {}),
    )
    answer = await owner.ask(agent["chat"], "Dogs?")
    request = cast.requests["Lawyer"][0]
    assert "Cite it. Twice." in request.system and "/Law" in request.system
    assert (request.tools, request.body["reasoning_effort"]) == (
        ["edit_file", "read_file", "read_result"],
        "low",
    )
    assert (answer["author"], outcomes(answer)) == ("Lawyer", ["done", "failed", "failed", "failed"])
    assert "propose_agent" in cards(answer)[2]["result"]
    assert await owner.file_text(agent["file"]) == "Cite it. Twice."


async def test_an_agent_outlives_its_file_its_knowledge_and_its_chat(owner, cast):
    folder = await new_folder(owner, "Law")
    agent, chat = await new_agent(owner, "Lawyer", instructions="Cite it.", folders=[folder]), str(uuid4())
    for file in (folder, agent["file"]):
        await owner.command("file.delete", file_id=file)
    await owner.command("chat.delete", chat_id=agent["chat"])
    await act(owner, "agent.new_chat", agent, chat_id=chat)
    assert (await owner.ask(chat, "Hello"))["author"] == "Lawyer"
    assert "Cite it." not in cast.requests["Lawyer"][0].system
    await act(owner, "agent.configure", agent, settings={"name": "Counsel"})
    (changed,) = await agents(owner)
    assert (await owner.files())[changed["file"]]["path"] == "Agents/Counsel.md"
    assert (await listing(owner, owner.project, chat))["title"] == "Counsel"


async def test_an_archived_agent_neither_answers_nor_takes_work_until_it_is_back(owner, cast):
    agent = await new_agent(owner, "Lawyer")
    await act(owner, "agent.archive", agent, archived=True)
    assert (await listing(owner, owner.project, agent["chat"]))["archived"]
    await owner.ask(agent["chat"], "@Lawyer?")
    assert "Lawyer" not in cast.requests[ASSISTANT][0].system
    await act(owner, "agent.archive", agent, archived=False)
    await owner.ask(agent["chat"], "And now?")
    assert speakers(await owner.messages(agent["chat"])) == [ASSISTANT, "Lawyer"]


async def test_sharing_copies_settings_and_instructions_and_nothing_private(owner, editor, project, cast):
    folder = await new_folder(owner, "Diary")
    agent = await new_agent(owner, "Coach", instructions="Be firm.", tools=["read_file"], folders=[folder])
    await owner.ask(agent["chat"], "A private matter")
    await act(owner, "agent.share", agent, to_project_id=project, copy_id=str(uuid4()))
    (copy,) = await agents(editor, project)
    assert copy["settings"] == agent["settings"] | {"folders": []}
    await editor.ask(copy["chat"], "Hello")
    request = cast.requests["Coach"][1]
    assert "Be firm." in request.system and "Diary" not in request.system and len(request.messages) == 1
    with pytest.raises(Refused, match="not_found"):
        await act(editor, "agent.share", agent, to_project_id=project, copy_id=str(uuid4()))


async def test_a_name_that_is_ambiguous_or_a_folder_from_elsewhere_is_refused(owner, project):
    await new_agent(owner, "  Fact   Checker ")
    for name in ["fact checker", "plait", "ALL", owner.name, "a@b", " ", "x" * 41, "a\0"]:
        with pytest.raises(Refused, match=r"conflict|invalid"):
            await new_agent(owner, name)
    for folder in [await new_folder(owner, "Theirs", project), await owner.new_file(), str(uuid4())]:
        with pytest.raises(Refused, match="must be folders"):
            await new_agent(owner, "Reader", folders=[folder])
    assert [agent["settings"]["name"] for agent in await agents(owner)] == ["Fact Checker"]
    offered = await owner.call("GET", f"/api/projects/{project}/tools")
    assert {"read_file", "delegate", "read_page"} <= set(offered) and "read_result" not in offered


async def test_a_proposed_agent_is_made_only_when_accepted_once_and_as_edited(owner, chat, cast):
    cast.reply(ASSISTANT, PROPOSAL)
    await owner.say(chat, "I need an editor")
    card = await Card.shown(owner, chat, "question")
    with pytest.raises(Refused, match="is a proposal"):
        await card.reply(owner, {"kind": "answer", "text": "Yes"})
    assert (await agents(owner), await owner.files(), await kinds(owner)) == ([], {}, ["question"])
    assert [entry["proposal"] for entry in await inbox(owner)] == [True]
    await decide(owner, card, settings={"name": "Proofreader"}, text="Be strict.")
    with pytest.raises(Refused, match="settled"):
        await decide(owner, card, settings={"name": "Another"})
    await owner.settled(chat)
    (agent,) = await agents(owner)
    assert (agent["settings"]["name"], await owner.file_text(agent["file"])) == ("Proofreader", "Be strict.")
    assert "Proofreader" in results(cast.requests[ASSISTANT][1])[0].text


async def test_a_proposed_change_keeps_what_was_typed_meanwhile_and_a_declined_one_changes_nothing(
    owner, chat, cast
):
    agent = await new_agent(owner, "Editor", instructions="Be brief.\n")
    for _ in range(2):
        cast.reply(ASSISTANT, PROPOSAL)
    await owner.say(chat, "Make it kinder")
    await decide(owner, await Card.shown(owner, chat, "question"))
    await owner.last(chat, lambda answer: outcomes(answer) == ["denied", "question"])
    await (await Typist.open(owner, agent["file"])).type("Be ", "very ")
    card = await Card.shown(owner, chat, "question")
    await decide(owner, card, settings={"name": "Editor", "about": "Edits"}, text="Be brief.\nBe kind.\n")
    await owner.settled(chat)
    assert await owner.file_text(agent["file"]) == "Be very brief.\nBe kind.\n"
    assert [it["settings"]["about"] for it in await agents(owner)] == ["Edits"]


async def test_a_proposed_project_belongs_to_whoever_accepts_it(owner, editor, project, cast):
    chat = await owner.new_chat(project)
    cast.reply(ASSISTANT, ToolCall("propose_project", {"name": "Move", "brief": "By June"}))
    await owner.say(chat, "This is getting big")
    card = await Card.shown(owner, chat, "question")
    made = card.call["proposed"]["id"]
    assert made not in await fetched(editor, f"person:{editor.id}", "projects")
    await decide(editor, card, name="The move", text="By July")
    await owner.settled(chat)
    assert (await fetched(editor, f"project:{made}", "project"))["project"]["name"] == "The move"
    assert list(await fetched(editor, f"project:{made}", "members")) == [editor.id]
    (brief,) = (id for id, entry in (await editor.files(made)).items() if entry["path"] == "Memory/Brief.md")
    assert await editor.file_text(brief) == "By July"
