"""The assistant proposes an agent or a project on a card. Only a person's acceptance makes it, with their edits."""

from typing import Annotated
from uuid import uuid4

from msgspec import Meta

from plait.agent.claim import Work
from plait.agent.tools import places
from plait.agent.tools.places import Path
from plait.agent.tools.tool import Arguments, Outcome, ToolError, tool
from plait.chats import turns
from plait.chats.card_commands import CardCommand, go_on
from plait.chats.chat import Chat, editing
from plait.chats.shape import Proposed, Question, ToolPart
from plait.commands import Name, handles
from plait.crew import agents, keeping
from plait.crew.shape import MAX_FOLDERS, About, AgentName, AgentSettings, Instructions, ToolNames
from plait.files import tree, writing
from plait.files.versions import Author
from plait.memory import notes
from plait.projects import indexes, members
from plait_sync.frames import Person
from plait_sync.problems import Refusal
from plait_sync.transaction import Transaction


def _reader(chat: Chat) -> str:
    return f"proposal:{chat.id}"


class ProposeAgent(Arguments):
    name: AgentName
    about: Annotated[About, Meta(description="One line on what it is for.")]
    instructions: Annotated[
        Instructions, Meta(description="The whole of them, in Markdown, addressed to it.")
    ]
    tools: Annotated[ToolNames | None, Meta(description="Names of your tools. Leave it out for all.")] = None
    folders: Annotated[
        list[Path], Meta(max_length=MAX_FOLDERS, description="Folders that hold its knowledge.")
    ] = []


@tool("reads")
async def propose_agent(arguments: ProposeAgent, work: Work) -> Outcome:
    """Propose a custom agent, for a kind of work that will come up again, and wait for the decision. People get a
    card that they can edit. With the name of an agent that exists it proposes a change to that one, which is the
    only way for you to change its instructions: read its file first."""
    chat, sql = work.chat, work.chat.tx.sql
    folders = [await places.existing(chat, path) for path in arguments.folders]
    if file := next((file for file in folders if file.kind != "folder"), None):
        raise ToolError(f"{file.path} is not a folder.")
    old = agents.named(await agents.of_project(sql, chat.head.project), arguments.name)
    if old and await agents.has_instructions(sql, old):
        state = (await chat.tx.open(tree.doc_of(old.file))).get_update()
        await writing.remember_read(sql, old.file, _reader(chat), state)
    proposal = Proposed("agent", old.id if old else uuid4(), [folder.id for folder in folders])
    return Outcome(questions=[Question(arguments.name)], proposed=proposal)


class ProposeProject(Arguments):
    name: Name
    brief: Annotated[Instructions, Meta(description="Its aim, scope and what is known so far, in Markdown.")]


@tool("reads")
async def propose_project(arguments: ProposeProject, work: Work) -> Outcome:
    """Propose a new project, when the work has outgrown this chat or needs other people, and wait for the decision.
    People get a card that they can edit. You stay in this chat, and cannot reach the new project's files."""
    return Outcome(questions=[Question(arguments.name)], proposed=Proposed("project", uuid4()))


class DecideProposal(CardCommand, tag="proposal.decide"):
    """Accepts an agent with `settings`, or a project with `name`. With neither, it declines."""

    part: int
    settings: AgentSettings | None = None
    name: Name | None = None
    text: Instructions = ""
    """The agent's instructions, or the project's brief."""


@handles
async def decide_proposal(command: DecideProposal, tx: Transaction, person: Person) -> None:
    async with editing(tx, person, command.chat_id) as chat:
        answer = await chat.find(command.message_id)
        call = answer.part(command.part, ToolPart)
        if call is None or (proposal := call.proposed) is None:
            raise Refusal("not_found", f"Part {command.part} of that message is not a proposal.")
        if call.status != "question":
            raise Refusal("conflict", "This card has been settled or closed, so nothing was made.")
        call.by = person
        if proposal.kind == "agent" and command.settings:
            await _accept_agent(chat, person, proposal, command.settings, command.text)
            proposal.accepted_as = command.settings.name
        elif proposal.kind == "project" and command.name:
            await _accept_project(chat, person, proposal, command.name.strip(), command.text)
            proposal.accepted_as = command.name.strip()
        elif command.settings or command.name:
            raise Refusal("invalid", "Accept an agent with `settings`, and a project with `name`.")
        if proposal.accepted_as:
            result = f"{person.name} accepted it, perhaps with edits. The {proposal.kind} is {proposal.accepted_as!r}."
            turns.end_call(answer, command.part, call, "done", result)
        else:
            turns.end_call(answer, command.part, call, "denied", f"{person.name} declined. Nothing was made.")
        await go_on(chat, answer)


async def _accept_agent(
    chat: Chat, person: Person, proposal: Proposed, settings: AgentSettings, instructions: str
) -> None:
    tx, project = chat.tx, chat.head.project
    if old := await agents.get(tx.sql, project, proposal.id):
        # What people have typed since the card was shown is merged.
        if await agents.has_instructions(tx.sql, old):
            base = await writing.recall_read(tx.sql, old.file, _reader(chat))
            await writing.write(tx, old.file, instructions, Author(person, "upload"), base)
        await keeping.change(tx, person, project, old.id, settings, instructions)
    else:
        await keeping.create(tx, person, project, proposal.id, settings, instructions)


async def _accept_project(chat: Chat, person: Person, proposal: Proposed, name: str, brief: str) -> None:
    tx = chat.tx
    await indexes.chats(tx, chat.head.project)  # A project is locked before a person.
    await members.create_project(tx, proposal.id, name, person, private=False)
    if brief.strip():
        file = await tree.create(tx, proposal.id, uuid4(), notes.PATHS["brief"])
        await writing.write(tx, file.id, brief, Author(person, "upload"))
