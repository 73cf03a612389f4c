"""The things that the table's words in braces stand for. Each is made when a request first names it."""

import json
import re
from uuid import uuid4

from plait.accounts.routes import setup_token
from plait.vault import Vault

IN_PROJECT = {
    "project",
    "chat",
    "owners_chat",
    "chat_with_message",
    "message",
    "file",
    "folder",
    "table",
    "sheet",
    "agent",
    "schedule",
    "board",
    "invitation",
}
WORD = re.compile(r"\{(\w+)\}")


class Scene:
    """For one request by `actor`. With `missing`, everything in the project is replaced by an id that names nothing."""

    def __init__(self, team, actor, *, missing=False):
        self._team, self._actor, self._missing, self._made = team, actor, missing, {}
        self._owner = team.people["owner"]
        self._author = actor if actor in (team.people["editor"], team.people["admin"]) else self._owner

    async def fill(self, template):
        text = json.dumps(template)
        for word in WORD.findall(text):
            text = text.replace(f"{{{word}}}", await self.get(word))
        return json.loads(text)

    async def get(self, word):
        if word not in self._made:
            self._made[word] = await (
                self.new if self._missing and word in IN_PROJECT else getattr(self, word)
            )()
        return self._made[word]

    async def new(self):
        return str(uuid4())

    async def me(self):
        return (self._actor or self._owner).id

    async def guest(self):
        return self._team.guest.id

    async def guest_name(self):
        """Someone who is a viewer, whatever earlier requests did to them."""
        guest = self._team.guest
        await self._owner.command("member.set", project_id=self._team.project, user=guest.name, role="viewer")
        return guest.name

    async def password(self):
        return self._owner.password

    async def secret(self):
        """One that is in the actor's vault and in the project's."""
        secret = {"name": "API_KEY", "value": "a value for the table"}
        await (self._actor or self._owner).call("PUT", "/api/secrets", secret)
        await self._owner.call("PUT", "/api/secrets", secret | {"project": self._team.project})
        return secret["name"]

    async def setup(self):
        self.vault = Vault.open(None, self._owner.workspace.data / "secret.key")
        return setup_token(self)

    async def project(self):
        return self._team.project

    async def chat(self):
        return await self._author.new_chat(self._team.project)

    async def owners_chat(self):
        return await self._owner.new_chat(self._team.project)

    async def message(self):
        return await self._author.say(await self.get("chat"), "Hello", aside=True)

    async def chat_with_message(self):
        await self.get("message")
        return await self.get("chat")

    async def file(self):
        return await self._owner.new_file(f"{uuid4()}.txt", project=self._team.project)

    async def sheet(self):
        return await self._owner.new_file(f"{uuid4()}.csv", "Name\nTea\n", self._team.project)

    async def table(self):
        id = str(uuid4())
        await self._owner.command(
            "file.create", file_id=id, project_id=self._team.project, path=id, kind="table"
        )
        return id

    async def folder(self):
        id = str(uuid4())
        await self._owner.command(
            "file.create", file_id=id, project_id=self._team.project, path=id, kind="folder"
        )
        return id

    async def agent(self):
        id = str(uuid4())
        await self._owner.command(
            "agent.create", project_id=self._team.project, agent_id=id, settings={"name": id}
        )
        return id

    async def schedule(self):
        id, chat = str(uuid4()), await self.get("chat")
        await self._owner.command(
            "schedule.create",
            schedule_id=id,
            chat_id=chat,
            kind="reminder",
            prompt="Tea",
            at="2150-01-01T00:00Z",
        )
        return id

    async def upload(self):
        return await (self._actor or self._owner).upload(b"text")

    async def board(self):
        id, file = str(uuid4()), await self._owner.upload_file(f"{uuid4()}.bin", b"\0", self._team.project)
        await self._owner.command(
            "board.publish", board_id=id, project_id=self._team.project, name="Report", file_ids=[file]
        )
        return id

    async def invitation(self):
        made = await self._owner.call(
            "POST", "/api/invitations", {"project_id": self._team.project, "role": "viewer"}
        )
        return made["invitation"]["id"]
