import io
import json
import random
import signal
import zipfile
from datetime import timedelta
from pathlib import Path
from uuid import UUID, uuid4

import pytest
from msgspec.structs import replace

from plait.blobs.store import CHUNK_BYTES
from plait.config import Config
from plait.embedded.errors import SetupError
from plait.operating.adopting import adopt
from plait.operating.backup import back_up, draft_of
from plait.operating.doctor import examine
from plait.operating.restore import restore
from plait.projects import deleting
from plait_sync.database import own_connection
from tests.accounts.visitor import Visitor, status_of
from tests.device.browsers import Node, essentials
from tests.faults.site import paused
from tests.operating.command_line import assert_done, assert_refused, plait
from tests.operating.inside import chunks_of, clean, found
from tests.operating.make_stored import STORED
from tests.support.account import Refused, records
from tests.support.scripted_model import Hold, ToolCall
from tests.support.tool_cards import QUESTION, Card, approve, order, outcomes
from tests.support.transcript import said, statuses
from tests.support.waiting import until
from tests.support.workspace import Workspace

CONFIG = Config(sandbox="monty", search=False)
SAMPLE = min(STORED.glob("*/backup.zip"))
# What ending the turns, the new epochs and the running server touch.
SETTLED = {"documents", "document_log", "document_snapshots", "rewinds", "installation", "discarded_blobs"}
SETTLED |= {"chats", "messages", "projects", "audit", "invitations"}
SETTLED |= {"people", "tokens", "ended_sessions", "members", "boards"}
SETTLED |= {"passages", "passage_removals", "search_sources", "search_state", "search_indexes"}


@pytest.fixture
async def own_workspace():
    async with Workspace.running(PLAIT_SEARCH="true") as workspace:
        yield workspace
        assert "Traceback" not in workspace.log, workspace.log


async def under_way(workspace, owner, project):
    """Chats that are writing, waiting for approval, waiting for an answer and running an allowed tool."""
    model = workspace.model
    chats = writing, approving, asking, running = [await owner.new_chat(project) for _ in range(4)]
    model.reply("One ", writing_hold := Hold(), "two")
    await owner.say(writing, "Count")
    await owner.last(writing, lambda answer: answer["text"] == "One ")
    model.reply(order("milk"))
    await owner.say(approving, "Order milk")
    card = await Card.shown(owner, approving, "approval")
    model.reply(QUESTION)
    await owner.say(asking, "Ask me")
    await Card.shown(owner, asking, "question")
    model.reply(order("tea"))
    workspace.outside.reply(running_hold := Hold(), "Ordered")
    await owner.say(running, "Order tea")
    await approve(owner, running, "always")
    await running_hold.reached()
    return chats, card, [writing_hold, running_hold]


async def delegated(workspace, owner, project):
    """A goal whose turn waits for a subagent, and a background task. Neither child ever answers."""
    model, (aiming, tasked) = workspace.model, [await owner.new_chat(project) for _ in range(2)]
    model.reply(ToolCall("delegate", {"title": "Part", "task": "Do a part"}))
    model.reply(subagent := Hold())
    await owner.command("goal.set", chat_id=aiming, text="Do it all")
    await subagent.reached()
    model.reply(task := Hold())
    await owner.command("task.start", chat_id=tasked, task_id=str(uuid4()), text="Survey")
    await task.reached()
    return aiming, tasked


class Sharing:
    """Access that is given before a backup, and in part taken away after it."""

    async def give(self, workspace, owner):
        self.workspace, self.owner = workspace, owner
        self.removed, self.demoted, self.disabled = [await workspace.account("member") for _ in range(3)]
        self.project = await owner.new_project(editor=self.removed, admin=self.demoted)
        self.deleted = await owner.new_project(editor=self.demoted)
        self.purged = await owner.new_project()
        await owner.command("project.delete", project_id=self.purged, name="Shared")
        self.token = await owner.call("POST", "/api/tokens", {"name": "script"})
        file, self.links = await owner.new_file(text="Published", project=self.project), {}
        for board in (str(uuid4()), str(uuid4())):
            fields = {"board_id": board, "name": "Board", "file_ids": [file], "audience": "link"}
            await owner.command("board.publish", project_id=self.project, **fields)
            self.links[board] = (await owner.call("GET", f"/api/boards/{board}/link"))["path"]
        return self

    async def take_away(self):
        owner = self.owner
        await owner.command("member.set", project_id=self.project, user=self.removed.name, role=None)
        await owner.command("member.set", project_id=self.project, user=self.demoted.name, role="viewer")
        await owner.command("project.delete", project_id=self.deleted, name="Shared")
        await deleting.purge(await self.workspace.engine(), UUID(self.purged), timedelta(0))
        await owner.command("board.revoke", board_id=next(iter(self.links)))
        await owner.call("PATCH", f"/api/admin/people/{self.disabled.id}", {"disabled": True})
        await owner.call("DELETE", f"/api/tokens/{self.token['id']}")
        await self.demoted.call(
            "PUT", "/api/password", {"current": self.demoted.password, "password": "changed one"}
        )
        self.later = await Visitor(self.workspace).sign_in(self.removed.name, self.removed.password)

    async def assert_still_taken(self):
        workspace, device = self.workspace, await self.owner.connect()
        index = await device.open(f"project:{self.project}")
        assert sorted(member["role"] for member in records(index, "members").values()) == ["owner", "viewer"]
        assert [records(index, "boards")[board]["audience"] for board in self.links] == ["project", "link"]
        assert [(await workspace.http.get(workspace.url + link)).status for link in self.links.values()] == [
            404,
            200,
        ]
        assert [await status_of(each.new_chat(self.project)) for each in (self.later, self.demoted)] == [
            404,
            403,
        ]
        await self.demoted.new_chat(self.deleted)
        await self.owner.command("project.restore", project_id=self.purged)
        for token in (self.token["token"], self.disabled.token):
            headers = {"authorization": f"Bearer {token}"}
            assert (await workspace.http.get(f"{workspace.url}/api/session", headers=headers)).status == 401
        old = (self.demoted, self.disabled)
        assert [await status_of(Visitor(workspace).sign_in(it.name, it.password)) for it in old] == [401, 403]


async def differing_tables(workspace, backup):
    pool, differing = (await workspace.engine()).pool, set()
    with zipfile.ZipFile(backup) as zip:
        tables = json.loads(zip.read("manifest.json"))["tables"]
        for table in tables:
            await pool.copy_from_table(table["name"], columns=table["columns"], output=(now := io.BytesIO()))
            if sorted(now.getvalue().splitlines()) != sorted(
                zip.read(f"tables/{table['name']}").splitlines()
            ):
                differing.add(table["name"])
    stored = await pool.fetch("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
    left_out = {name for (name,) in stored} - {table["name"] for table in tables}
    assert {name for name in left_out if not name.startswith("pgqueuer")} == {"migrations"}
    return differing


async def test_r8_a_restore_takes_the_site_back_repeats_nothing_and_gets_devices_edits(
    own_workspace, tmp_path
):
    workspace, model, backup = own_workspace, own_workspace.model, tmp_path / "site.zip"
    owner = await workspace.account("owner", admin=True)
    project, data = await owner.new_project(), random.Random(1).randbytes(CHUNK_BYTES + 10)
    canvas, binary = (
        await owner.new_file(text="Old. ", project=project),
        await owner.upload_file("a.bin", data),
    )
    half, unused = str(uuid4()), await owner.upload(b"never used")
    await owner.call("POST", "/api/uploads", {"id": half, "size": len(data)})
    assert (await owner.request("PUT", f"/api/uploads/{half}?offset=0", data=io.BytesIO(data[:-10]))).ok
    await workspace.sql("UPDATE blobs SET created = now() - interval '31 days' WHERE id = $1", unused)
    quiet = await owner.new_chat(project)
    first = await owner.say(quiet, "Before")
    before = await owner.settled(quiet)
    sharing = await Sharing().give(workspace, owner)
    await workspace.tidy()
    chats, card, holds = await under_way(workspace, owner, project)
    aiming, tasked = await delegated(workspace, owner, project)

    # The site goes on, and cleans up, between the backup's snapshot and its copying.
    workspace.arm("backup.after_snapshot", "pause")
    backing_up = workspace.launch("backup", backup, "--data", workspace.data)
    await workspace.sprung("backup.after_snapshot")
    await paused(backing_up)
    await clean(workspace, during_backup=True)
    for hold in holds:
        hold.release()
    await owner.command(**(decision := card.decision()))
    await owner.say(quiet, "After")
    for chat in (quiet, *chats[:2], chats[3]):
        await owner.settled(chat)
    newer, stray = (
        await owner.new_file("newer.md", "Only the device has this.", project),
        await owner.upload(b"late"),
    )
    backing_up.send_signal(signal.SIGCONT)
    assert await workspace.exited(backing_up) == 0
    assert "The secret key is not in it" in workspace.log
    assert backup.stat().st_mode & 0o077 == 0
    await clean(workspace)
    assert not chunks_of(workspace, unused)

    await sharing.take_away()
    node = await Node.start()
    workspace.cleanup.push_async_callback(node.stop)
    tab = await (await node.browser(workspace.url, owner)).tab()

    async def shows(messages):
        return await tab.transcript(quiet) == essentials(messages)

    after = await owner.messages(quiet)
    await until(lambda: shows(after))
    await tab.shows(f"file:{newer}", "Only the device has this.")
    await tab.shows(f"file:{canvas}", "Old. ")
    await tab.type(f"file:{canvas}", "New.", "Old. ")
    await tab.reaches(work="saved")
    await tab.freeze()
    assert len(workspace.outside.effects) == 2
    await until(lambda: found(owner, "After"), 200)
    restoring = ("restore", backup, "--data", workspace.data)
    assert_refused(await plait(*restoring, "--replace"), "Another Plait server is using")
    await workspace.stop()
    assert_refused(await plait(*restoring), "add --replace")

    # A restore that dies before it has ended the turns lets no server start.
    workspace.arm("restore.before_settling")
    assert await workspace.exited(workspace.launch(*restoring, "--replace")) == -signal.SIGKILL
    assert_refused(await plait("serve", "--data", workspace.data, "--port", "0"), "plait adopt database")
    assert "now stopped: 7." in assert_done(await plait("adopt", "database", "--data", workspace.data))
    model.reset()
    await workspace.start()

    assert await differing_tables(workspace, backup) <= SETTLED
    await sharing.assert_still_taken()
    assert await owner.messages(quiet) == before
    assert await owner.file_bytes(binary) == data
    assert chunks_of(workspace, unused)
    assert (await owner.call("POST", "/api/uploads", {"id": half, "size": len(data)}))[
        "received"
    ] == CHUNK_BYTES
    assert [
        str(id) for (id,) in await workspace.sql("SELECT id FROM discarded_blobs WHERE id = $1", stray)
    ] == [stray]
    answers = [(await owner.messages(chat))[-1] for chat in chats]
    assert statuses(answers) == ["stopped"] * 4
    assert [outcomes(answer) for answer in answers] == [[], ["unknown"], ["cancelled"], ["unknown"]]
    assert (answers[0]["text"], answers[0]["cause"]["kind"]) == ("One ", "restored")

    assert (await owner.messages(aiming))[-1]["status"] == "stopped"
    await owner.last(tasked, lambda report: report["cause"]["kind"] == "restored")

    await tab.thaw()
    await until(lambda: shows(before))

    async def is_returned():
        return await owner.file_text(canvas) == "Old. New." and (await tab.view())["returned"]

    assert [copy["text"] for copy in await until(is_returned)] == ["Only the device has this."]

    await until(lambda: found(owner, "Before"))
    assert await found(owner, "After") == []

    await owner.say(quiet, "Before", id=first)
    with pytest.raises(Refused, match="settled or has expired"):
        await owner.command(**decision)
    assert not await workspace.sql("SELECT FROM pgqueuer WHERE entrypoint = 'turn'")
    assert model.requests == []
    model.reply(order("coffee"))
    await owner.command("turn.continue", chat_id=chats[0], message_id=answers[0]["id"])
    await Card.shown(owner, chats[0], "approval")
    assert len(workspace.outside.effects) == 2
    assert said(await owner.messages(quiet)) == said(before)

    # Restored into another database, it asks the data folder that it came from.
    await workspace.sql("CREATE DATABASE elsewhere")
    url, key = (
        workspace.postgres.url.replace("@/postgres", "@/elsewhere"),
        (workspace.data / "secret.key").read_text(),
    )
    config = replace(CONFIG, database_url=url, secret_key=key)
    assert "last had them" in await restore(
        config, tmp_path / "copy", backup, replace=False, without_key=False
    )


def altered(target, change):
    with zipfile.ZipFile(SAMPLE) as source, zipfile.ZipFile(target, "w") as copy:
        entries = {name: source.read(name) for name in source.namelist()}
        manifest = json.loads(entries["manifest.json"])
        change(entries, manifest)
        for name, content in (entries | {"manifest.json": json.dumps(manifest)}).items():
            copy.writestr(name, content)
    return target


async def test_a_backup_that_cannot_be_restored_is_refused_before_anything_is_made(tmp_path):
    data, cut, flipped = (
        tmp_path / "data",
        tmp_path / "cut.zip",
        altered(tmp_path / "flipped.zip", lambda *_: None),
    )
    cut.write_bytes(SAMPLE.read_bytes()[:-100])
    flipped.write_bytes(flipped.read_bytes().replace(b"stock.csv", b"stack.csv", 1))
    newer = altered(
        tmp_path / "newer.zip", lambda _, manifest: manifest["migrations"].append("plait/999.sql")
    )
    keyless = altered(tmp_path / "keyless.zip", lambda entries, _: entries.pop("secret.key"))
    for source, advice in [
        (cut, "damaged"),
        (flipped, "checksum"),
        (newer, "newer version"),
        (keyless, "--without-key"),
    ]:
        with pytest.raises(SetupError, match=advice):
            await restore(CONFIG, data, source, replace=True, without_key=False)
    with pytest.raises(SetupError, match="holds no Plait database"):
        await back_up(CONFIG, data, tmp_path, with_key=False)
    assert not data.exists()


async def test_a_restore_that_fails_changes_nothing_and_a_lost_key_or_blob_is_named(tmp_path):
    data, target = tmp_path / "data", tmp_path / "partial.zip"
    keyless = altered(tmp_path / "keyless.zip", lambda entries, _: entries.pop("secret.key"))
    assert "enter the stored keys" in await restore(CONFIG, data, keyless, replace=False, without_key=True)
    orphans = altered(tmp_path / "orphans.zip", lambda entries, _: entries.update({"tables/projects": b""}))
    with pytest.raises(SetupError, match="is as it was"):
        await restore(CONFIG, data, orphans, replace=True, without_key=False)
    findings = await examine(CONFIG, data, every_blob=True)
    assert [finding for finding in findings if finding.grade == "fault"] == []

    max((data / "blobs").glob("*/0"), key=lambda chunk: chunk.stat().st_size).unlink()
    (data / "secret.key").write_text("another")
    faults = {each.topic: each.text for each in await examine(CONFIG, data, every_blob=True)}
    assert "plait adopt key" in faults["key"]
    assert "lacks 1 blobs" in faults["blobs"]
    await adopt(CONFIG, data, "key")
    report, is_whole = await back_up(CONFIG, data, target, with_key=False)
    assert ("has lost 1 blobs" in report, is_whole) == (True, False)
    assert zipfile.ZipFile(target).read("tables/projects")


async def test_adopting_a_database_keeps_its_own_blob_store_and_a_backup_makes_its_folder(
    workspace, tmp_path
):
    """The operator's shell may lack the server's --data or PLAIT_BLOB_URL."""
    data = tmp_path / "data"
    await workspace.sql(f"CREATE DATABASE {(name := f'copy_{uuid4().hex}')}")
    config = replace(CONFIG, database_url=workspace.postgres.url.replace("@/postgres", f"@/{name}"))
    await restore(config, data, SAMPLE, replace=False, without_key=False, keep_access=True)
    async with own_connection(config.database_url) as sql:
        assert await sql.fetchval("SELECT count(*) FROM tokens") == 2
    with pytest.raises(SetupError, match="not the one that this database uses"):
        await adopt(replace(config, blob_url=(tmp_path / "other").as_uri()), data, "database")
    assert "wait to be let in" in await adopt(config, tmp_path / "elsewhere", "database")
    _, is_whole = await back_up(config, data, folder := tmp_path / "backups", with_key=False)
    assert (is_whole, [file.suffix for file in folder.iterdir()]) == (True, [".zip"])
    await workspace.sql(f"DROP DATABASE {name} (FORCE)")


def test_a_backup_removes_the_draft_of_one_that_was_killed_and_not_of_one_that_runs(tmp_path):
    earlier = tmp_path / "earlier.zip"
    earlier.touch()
    with draft_of(tmp_path / "first.zip") as killed:
        pass
    Path(killed.name).touch()
    with draft_of(tmp_path / "second.zip") as running, draft_of(tmp_path / "third.zip") as new:
        assert set(tmp_path.iterdir()) == {earlier, Path(running.name), Path(new.name)}
