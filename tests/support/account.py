"""A person, acting through the public HTTP interface and the Python client."""

import io
from uuid import uuid4

from plait_sync.client import Client
from plait_sync.records import Records
from tests.support.waiting import until

BUSY = ("queued", "streaming", "waiting")


class Refused(Exception):
    def __init__(self, status, problem):
        super().__init__(f"{status}: {problem}")
        self.status, self.code, self.message = status, problem["code"], problem["message"]


def records(replica, name):
    return Records(replica.doc, name, dict).all()


class Account:
    def __init__(self, workspace, *, id, name, password, token, project):
        self.workspace = workspace
        self.id, self.name, self.password, self.token, self.project = id, name, password, token, project

    async def request(self, method, path, *, headers=(), **options):
        """The response, with its body read."""
        headers = {"authorization": f"Bearer {self.token}", **dict(headers)}
        response = await self.workspace.http.request(
            method, self.workspace.url + path, headers=headers, **options
        )
        await response.read()
        return response

    async def call(self, method, path, body=None):
        response = await self.request(method, path, json=body)
        if not response.ok:
            raise Refused(response.status, await response.json())
        return await response.json() if response.status != 204 else None

    async def command(self, type, **fields):
        return (await self.call("POST", "/api/commands", {"id": str(uuid4()), "type": type, **fields}))["id"]

    async def connect(self, url=None):
        """A device that stays until the test ends."""
        client = Client(url or self.workspace.sync_url, self.token, retry_seconds=0.02, exit_seconds=None)
        return await self.workspace.cleanup.enter_async_context(client)

    async def new_project(self, **members):
        """A shared project; `editor=account` adds a member in that role."""
        project = str(uuid4())
        await self.command("project.create", project_id=project, name="Shared")
        for role, account in members.items():
            await self.command("member.set", project_id=project, user=account.name, role=role)
        return project

    async def new_chat(self, project=None):
        chat = str(uuid4())
        await self.command("chat.create", chat_id=chat, project_id=project or self.project)
        return chat

    async def new_file(self, path="notes.md", text="", project=None):
        file = str(uuid4())
        await self.command("file.create", file_id=file, project_id=project or self.project, path=path)
        if text:
            assert (await self.request("PUT", f"/api/files/{file}/content", data=text.encode())).ok
        return file

    async def file_text(self, file):
        response = await self.request("GET", f"/api/files/{file}/content")
        assert response.ok, await response.text()
        return await response.text("utf-8")

    async def upload(self, data):
        id = str(uuid4())
        chunk = (await self.call("POST", "/api/uploads", {"id": id, "size": len(data)}))["chunk_size"]
        for offset in range(0, len(data), chunk):
            piece = io.BytesIO(data[offset : offset + chunk])
            assert (await self.request("PUT", f"/api/uploads/{id}?offset={offset}", data=piece)).ok
        return id

    async def upload_file(self, path, data, project=None):
        file, upload = str(uuid4()), await self.upload(data)
        await self.command(
            "file.upload", file_id=file, project_id=project or self.project, path=path, upload_id=upload
        )
        return file

    async def attachment(self, name, data):
        """For `say(..., attachments=[...])`."""
        return {"upload_id": await self.upload(data), "file_id": str(uuid4()), "name": name}

    async def file_bytes(self, file, query=""):
        async with self.workspace.http.get(
            f"{self.workspace.url}/api/files/{file}/content{query}",
            headers={"authorization": f"Bearer {self.token}"},
        ) as response:
            assert response.ok, await response.text()
            return await response.read()

    async def files(self, project=None):
        """The project's file entries by id."""
        async with Client(self.workspace.sync_url, self.token) as client:
            return records(await client.open(f"project:{project or self.project}"), "files")

    async def say(self, chat, text, **fields):
        return await self.command("message.send", chat_id=chat, text=text, **fields)

    async def messages(self, chat):
        """The whole active branch."""
        messages, query = [], ""
        while True:
            page = await self.call("GET", f"/api/chats/{chat}/messages{query}")
            messages = page["messages"] + messages
            if page["before"] is None:
                return messages
            query = f"?before={page['before']}"

    async def last(self, chat, condition):
        """Waits until the chat ends with an answer that meets a condition, and returns that."""

        async def met():
            messages = await self.messages(chat)
            return (
                messages and messages[-1]["role"] == "assistant" and condition(messages[-1]) and messages[-1]
            )

        return await until(met)

    async def settled(self, chat):
        """The messages, once none is waiting or being written."""

        async def at_rest():
            messages = await self.messages(chat)
            return not any(message["status"] in BUSY for message in messages) and [messages]

        return (await until(at_rest))[0]

    async def ask(self, chat, text, **fields):
        await self.say(chat, text, **fields)
        return (await self.settled(chat))[-1]
