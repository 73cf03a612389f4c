"""A project and a folder, with the means to change and to read both."""

import asyncio
import os

from plait.mirror.mirror import Mirror
from plait.terminal.login import Login
from tests.support.account import records
from tests.support.command_line import CommandLine
from tests.support.waiting import until


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


class Pair:
    @classmethod
    async def of(cls, account, project, folder):
        self = cls()
        self.account, self.project, self.folder, self.said = account, project, folder, []
        self.device = await account.connect()
        self.index = await self.device.open(f"project:{project}")
        self.command_line = CommandLine(account, folder.parent)
        folder.mkdir()
        return self

    def mirror(self):
        login = Login(self.account.workspace.url, self.account.token)
        return Mirror.opened(login, self.project, self.folder, self.said.append)

    async def sync(self):
        """Runs a mirror in this process until both sides agree."""
        async with self.mirror() as mirror:
            await asyncio.wait_for(mirror.once(), 90)

    async def start(self, *options, **more):
        return await self.command_line.start("mirror", self.project, self.folder, *options, **more)

    def has_said(self, *words):
        return any(all(word in line for word in words) for line in self.said)

    def write(self, files):
        for path, content in files.items():
            (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / path).write_bytes(as_bytes(content))

    def rename(self, old, new):
        (self.folder / new).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / old).rename(self.folder / new)

    def local(self):
        files = {}
        for folder, folders, names in os.walk(self.folder):
            folders[:] = [name for name in folders if name != ".plait"]
            for path in (self.folder / folder / name for name in names):
                if path.is_file() and not path.is_symlink():
                    files[str(path.relative_to(self.folder))] = path.read_bytes()
        return files

    async def entries(self, trashed=False):
        """By path. A command first makes sure that the index has all that is committed."""
        await self.device.send({"type": "inbox.read", "entries": []})
        entries = records(self.index, "files").items()
        return {entry["path"]: {"id": id, **entry} for id, entry in entries if entry["trashed"] == trashed}

    async def ids(self):
        return {path: entry["id"] for path, entry in (await self.entries()).items()}

    async def remote(self):
        entries = (await self.entries()).items()
        return {path: await self.account.file_bytes(e["id"]) for path, e in entries if e["kind"] != "folder"}

    async def add(self, files):
        for path, content in files.items():
            await self.account.upload_file(path, as_bytes(content), self.project)

    async def put(self, path, content):
        address = f"/api/files/{(await self.ids())[path]}/content"
        assert (await self.account.request("PUT", address, data=as_bytes(content))).ok

    async def do(self, command, path, /, **fields):
        await self.account.command(command, file_id=(await self.ids())[path], **fields)

    async def move(self, old, new):
        await self.account.command("file.rename", file_id=(await self.ids())[old], path=new)

    async def holds(self, files):
        expected = {path: as_bytes(content) for path, content in files.items()}
        assert self.local() == expected
        assert await self.remote() == expected

    async def comes_to_hold(self, files):
        expected = {path: as_bytes(content) for path, content in files.items()}

        async def agree():
            try:
                return self.local() == expected and await self.remote() == expected
            except FileNotFoundError:
                return False

        try:
            await until(agree)
        except AssertionError:
            await self.holds(files)

    async def begin(self, files):
        self.write(files)
        await self.sync()
        return await self.ids()
