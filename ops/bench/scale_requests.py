"""A request that does its work for every command and route. Most are the rows of the table of rights."""

import io
import re
import zipfile
from uuid import uuid4

import msgspec

from plait_sync.frames import Interest, Subscribe
from tests.rights import table
from tests.rights.scene import Scene
from tests.support.scripted_model import Hold, ToolCall
from tests.support.tool_cards import QUESTION, Card

PROJECT, CHAT, AREA = table.PROJECT, table.CHAT, {"file_id": "{area}"}
CARD = CHAT | {"part": 0}
_INDEX = Subscribe([Interest("project:{project}")])

OWN = [
    ("agent.share", table.AGENT | {"to_project_id": "{private}", "copy_id": "{new}"}),
    ("task.start", CHAT | {"task_id": "{new}", "text": "Count the notes"}),
    ("goal.set", {"chat_id": "{held_chat}", "text": "Count the notes"}),
    ("proposal.decide", CARD | {"message_id": "{proposal}", "name": "Proposed"}),
    ("skill.add", PROJECT | {"upload_id": "{skill}"}),
    ("skill.copy", PROJECT | {"file_id": "{new}", "name": "{uncopied_skill}"}),
    ("chat.move", CHAT | {"project_id": "{private}", "seen": "{seen}"}),
    ("message.send", CHAT | {"text": "Hello"}),
    ("message.edit", table.MESSAGE | {"text": "Changed", "leaf": "{message}"}),
    ("answer.regenerate", CHAT | {"message_id": "{answer}", "leaf": "{answer}"}),
    ("turn.stop", CHAT | {"turn_id": "{turn}"}),
    ("turn.continue", CHAT | {"message_id": "{stopped}"}),
    ("turn.revert", CHAT | {"message_id": "{edit}"}),
    ("tool.cancel", CARD | {"message_id": "{question}"}),
    ("tool.answer", CARD | {"message_id": "{question}", "replies": [{"kind": "skip"}]}),
    ("tool.decide", CHAT | {"message_id": "{approval}", "parts": [0], "decision": "allow"}),
    ("file.rename", table.FILE | {"path": "{new}.md"}),
    ("file.rename (a top folder)", AREA | {"path": "{new}"}),
    ("file.restore", {"file_id": "{trashed}"}),
    ("POST /api/sync (the whole index)", {"person": "{me}", "steps": [[msgspec.to_builtins(_INDEX)]]}),
    ("POST /api/pairings/read", {"code": "{code}"}),
    ("POST /api/pairings/browser", {"code": "{code}"}),
    ("POST /api/pairings/app", {"code": "{code}"}),
    ("POST /api/invitations/read", {"token": "{invited}"}),
    ("POST /api/invitations/accept", {"token": "{invited}"}),
    ("POST /api/invitations/register", {"token": "{invited}", "name": "{new}", "password": "{password}"}),
    ("POST /api/providers/test", {"kind": "openai", "url": "{model}", "key": "{model_key}"}),
    ("PUT /api/providers/{new}", {"kind": "openai", "url": "{model}", "name": "Another", "models": []}),
    ("PUT /api/services/{new}", {"kind": "connection", "name": "{service_name}", "url": "{model}"}),
    ("DELETE /api/services/{service}", None),
    ("GET /api/search?q=winter+garden", None),
    ("POST /api/chats/{chat}/secret", {"message_id": "{asked_secret}", "part": 0, "value": "a secret value"}),
    ("GET /api/chats/{chat_with_message}/messages", None),
    ("GET /api/chats/{chat_with_message}/export", None),
    ("GET /api/chats/{chat_with_message}/move?to={private}", None),
    ("POST /api/schedules/{hook}/secret", None),
    ("POST /api/hooks/{hook}", {"event_id": "{new}"}),
    ("GET /api/chats/{chat}/messages/{edit}/changes/{file}", None),
    ("GET /api/files/{sheet}/content", None),
    ("GET /api/files/{area}/content (a top folder)", None),
    ("GET /api/files/{sheet}/text", None),
    ("GET /api/files/{note}/export?format=html", None),
    ("project.delete", PROJECT | {"name": "{name_in_use}"}),
    ("project.restore", {"project_id": "{deleted}"}),
]
"""These stand in for rows that are refused or do nothing."""

_OUTSIDE = "Its time is that of a service outside Plait."
UNTIMED = {
    "message.withdraw": "The agent reads a message at once. turn.stop takes an unread one back the same way.",
    "POST /api/commands": "Every command is timed through it.",
    "POST /api/setup": "It works only on a site with no accounts.",
    "PUT /api/password": "It is the hashing of two passwords.",
    "GET /boards": "It is always refused.",
    **dict.fromkeys(["PUT /api/push", "POST /api/push/trial", "POST /api/dictations/{}"], _OUTSIDE),
    **dict.fromkeys(["POST /api/oidc/begin", "POST /api/oidc/finish", "PUT /api/admin/oidc"], _OUTSIDE),
    **dict.fromkeys(["POST /api/services/{}/refresh", "PUT /api/services/{}/tool"], _OUTSIDE),
}

TOOLS = [
    ToolCall("list_files", {}),
    ToolCall("search_files", {"query": "nowhere"}),
    ToolCall("search_project", {"query": "winter garden"}),
    ToolCall("create_file", {"path": "Notes.md", "content": "Notes"}),
]
"""Those that have the whole project within reach."""


def kind_of(request):
    """A command's type, or a route's method and path."""
    return re.sub(r"\{.*?\}", "{}", re.split(r"\?| \(", request)[0])


def requests():
    """Each body by its request."""
    replaced = {kind_of(request) for request, _ in OWN}
    rows = [row for row in table.COMMANDS + table.ROUTES if kind_of(row.request) not in replaced]
    return {row.request: row.body for row in rows if row.then is None} | dict(OWN)


class WorkingScene(Scene):
    """Adds the things that take a turn of the agent to make."""

    def __init__(self, team):
        super().__init__(team, team.people["owner"])
        self._model = self._owner.workspace.model
        self.token = self.hook_secret = None
        """Set where a request needs another token than the owner's."""

    async def area(self):
        return self._team.area

    async def private(self):
        return self._owner.project

    async def name_in_use(self):
        query = "SELECT name, deleted FROM projects WHERE id = $1"
        [(name, deleted)] = await self._owner.workspace.sql(query, self._team.project)
        if deleted:
            await self._owner.command("project.restore", project_id=self._team.project)
        return name

    async def deleted(self):
        await self._owner.command(
            "project.delete", project_id=self._team.project, name=await self.name_in_use()
        )
        return self._team.project

    async def model(self):
        return self._model.openai_url

    async def model_key(self):
        return self._model.key

    async def note(self):
        return await self._owner.new_file(f"{uuid4()}.md", "# Notes\n\nTea", self._team.project)

    async def trashed(self):
        await self._owner.command("file.delete", file_id=await self.get("file"))
        return await self.get("file")

    async def skill(self):
        name, packed = uuid4().hex, io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            archive.writestr(f"{name}/SKILL.md", f"---\nname: {name}\ndescription: Counts.\n---\nCount.")
        return await self._owner.upload(packed.getvalue())

    async def uncopied_skill(self):
        query = "SELECT id::text FROM files WHERE folded_path = 'skills/report' AND NOT trashed"
        for (id,) in await self._owner.workspace.sql(query):
            await self._owner.command("file.delete", file_id=id)
        return "report"

    async def seen(self):
        path = f"/api/chats/{await self.get('chat_with_message')}/move?to={self._owner.project}"
        return (await self._owner.call("GET", path))["seen"]

    async def code(self):
        return (await self._owner.call("POST", "/api/pairings"))["link"].partition("#")[2]

    async def invited(self):
        body = {"project_id": self._team.project, "role": "viewer"}
        self.token = (await self._owner.workspace.account("guest")).token
        return (await self._owner.call("POST", "/api/invitations", body))["token"]

    async def service_name(self):
        return f"Shop {uuid4().hex[:8]}"

    async def service(self):
        id, body = (
            uuid4(),
            {"kind": "connection", "name": await self.service_name(), "url": await self.model()},
        )
        await self._owner.call("PUT", f"/api/services/{id}", body)
        return str(id)

    async def hook(self):
        id, chat = str(uuid4()), await self.get("chat")
        await self._owner.command(
            "schedule.create", schedule_id=id, chat_id=chat, kind="webhook", prompt="Tea"
        )
        self.hook_secret = (await self._owner.call("POST", f"/api/schedules/{id}/secret"))["secret"]
        return id

    async def answer(self):
        return (await self._owner.ask(await self.get("chat"), "Hello"))["id"]

    async def held_chat(self):
        self._model.reply("First ", Hold())
        return await self.get("chat")

    async def turn(self):
        chat = await self.get("held_chat")
        turn = await self._owner.say(chat, "Hello")
        await self._owner.last(chat, lambda answer: answer["text"])
        return turn

    async def stopped(self):
        chat = await self.get("chat")
        await self._owner.command("turn.stop", chat_id=chat, turn_id=await self.get("turn"))
        return (await self._owner.messages(chat))[-1]["id"]

    async def _path(self):
        query = "SELECT '/' || path FROM files WHERE id = $1"
        return (await self._owner.workspace.sql(query, await self.get("file")))[0][0]

    async def edit(self):
        path = await self._path()
        self._model.reply(ToolCall("read_file", {"path": path}))
        self._model.reply(ToolCall("write_file", {"path": path, "content": "Tea"}))
        return await self.answer()

    async def _card(self, call, status="question"):
        self._model.reply(call)
        await self._owner.say(await self.get("chat"), "Hello")
        return (await Card.shown(self._owner, await self.get("chat"), status)).answer["id"]

    async def question(self):
        return await self._card(QUESTION)

    async def approval(self):
        return await self._card(ToolCall("delete_file", {"path": await self._path()}), "approval")

    async def proposal(self):
        return await self._card(ToolCall("propose_project", {"name": "Proposed", "brief": "Tea"}))

    async def asked_secret(self):
        return await self._card(ToolCall("ask_secret", {"name": "KEY", "reason": "Tea", "replace": True}))
