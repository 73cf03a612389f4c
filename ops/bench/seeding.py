"""Fills a workspace as a year of use would. Chats and files are copied in, since commands would take minutes."""

import hashlib
import random
import time
from datetime import UTC, datetime
from operator import itemgetter
from typing import NamedTuple
from uuid import UUID, uuid4

from ops.bench.measuring import prose
from plait.chats.chat import AGENT
from plait.chats.pages import Page, Post
from plait.chats.shape import Head, Message, Ref, TextPart, Usage
from plait.files import tree
from plait.inbox import entries as inbox
from plait.inbox.shape import InboxEntry
from plait.projects import indexes, members
from plait.projects.shape import ChatEntry, FileEntry, Marks, Written
from plait_sync import log
from plait_sync.client_ids import new_doc
from plait_sync.frames import Person
from plait_sync.records import Records
from plait_sync.text import SharedText

YEAR = 365 * 24 * 3600
MESSAGES_PER_CHAT, FILES_PER_FOLDER, FOLDERS_PER_AREA = 4, 50, 20
SHARED, TRASHED = 0.9, 0.05
"""The shares of chats and files that are in the one shared project, and of files that are in the trash."""


class Size(NamedTuple):
    people: int
    chats: int
    files: int


SMALL, LARGE = Size(4, 20, 20), Size(100, 10_000, 10_000)


class Seeded(NamedTuple):
    people: list
    """Accounts. The first is the site's administrator and owns the project; the others are editors there."""
    project: str
    area: str
    """The id of a top folder, which holds up to a thousand files."""


class _Writer:
    """Gathers rows and whole documents, to copy each table's in at once."""

    def __init__(self):
        self.rng, self.now, self.tables = random.Random(0), time.time(), {}

    def row(self, table, **values):
        self.tables.setdefault((table, *values), []).append(tuple(values.values()))

    def document(self, id, doc):
        self.row("documents", id=id, epoch=log.new_epoch(), position=1)
        self.row("document_snapshots", doc=id, position=1, state=doc.get_update())

    def words(self, characters):
        return prose(characters, self.rng.random())

    async def copy(self, sql):
        for (table, *columns), rows in self.tables.items():
            await sql.copy_records_to_table(table, columns=columns, records=rows)


def _date(at):
    return datetime.fromtimestamp(at, UTC)


def _chat(writer, project, person, number, at):
    """Returns its id, its entry in the index and its last message."""
    id, leaf, page = uuid4(), None, Page("", 0, new_doc())
    writer.row("chats", id=id, project=project)
    with page.doc.transaction():
        for count in range(1, MESSAGES_PER_CHAT + 1):
            role, author = ("user", person) if count % 2 else ("assistant", AGENT)
            post = Post(page, Message(uuid4(), count, leaf, role, author, "done", at + count))
            if role == "assistant":
                post.message.model, post.message.usage = "scripted", Usage(900, 150, 3)
                names = {
                    "person": UUID(person.id),
                    "project": project,
                    "provider": "env",
                    "model": "scripted",
                }
                amounts = {"input": 900, "output": 150, "cost": 0.004, "estimated": False}
                writer.row("charges", id=uuid4(), at=_date(at), purpose="step", **names, **amounts)
            post.add(TextPart(text=writer.words(80 if count % 2 else 300)))
            parent = leaf.id if leaf else UUID(int=0)
            writer.row("messages", id=post.message.id, chat=id, parent=parent, number=count, page=0)
            leaf = Ref(post.message.id, 0)
    head = new_doc()
    Records(head, "head", Head)["head"] = Head(project, person, leaf, 1, count, titled=True)
    writer.document(f"chat:{id}", head)
    writer.document(f"page:{id}:0", page.doc)
    title, written = f"{writer.words(20)[:-1]} {number}", Written(person.id, count - 1, 0)
    return id, ChatEntry(person.id, at, title, "model", answered=count, written=written), leaf


def _file(writer, project, person, path, at, *, kind="text", trashed=False):
    id = uuid4()
    names = {"path": path, "folded_path": path.casefold()}
    writer.row("files", id=id, project=project, **names, kind=kind, trashed=trashed, compared=1)
    if kind == "text":
        doc, content = new_doc(), ""
        for number in range(1, writer.rng.choice([1, 1, 2, 6]) + 1):
            added = f"{writer.words(300)}\n\n"
            SharedText(doc).append(added)
            content += added
            made = {"at": _date(at), "cause": "typing", "authors": [person.name], "size": len(content)}
            digest = hashlib.sha256(content.encode()).digest()
            writer.row("file_versions", file=id, number=number, **made, digest=digest, state=doc.get_update())
        writer.document(tree.doc_of(id), doc)
    return id, FileEntry(path, at, kind, trashed)


def _spread(writer, count, people, shared):
    """Who made each of so many things, where and when."""
    for number in range(count):
        account = writer.rng.choice(people)
        project = shared if number < count * SHARED else UUID(account.project)
        yield number, project, Person(account.id, account.name), writer.now - YEAR * writer.rng.random()


def _files(writer, count, people, shared):
    """Each project's entries, by id."""
    entries, folders = {}, set()
    for number, project, person, at in _spread(writer, count, people, shared):
        folder = number // FILES_PER_FOLDER
        above = [f"Area {folder // FOLDERS_PER_AREA}", f"Folder {folder}"] if project == shared else []
        made = entries.setdefault(project, {})
        for path in ("/".join(above[: depth + 1]) for depth in range(len(above))):
            if path not in folders:
                folders.add(path)
                made.update([_file(writer, project, person, path, at, kind="folder")])
        path, trashed = "/".join([*above, f"Note {number}.md"]), writer.rng.random() < TRASHED
        made.update([_file(writer, project, person, path, at, trashed=trashed)])
    return entries


async def seed(workspace, size):
    people = [await workspace.account("owner", admin=True)]
    people += [await workspace.account("editor") for _ in range(size.people - 1)]
    shared, writer = UUID(await people[0].new_project()), _Writer()
    everyone = [Person(account.id, account.name) for account in people]
    chats = [
        (project, person, *_chat(writer, project, person, number, at))
        for number, project, person, at in _spread(writer, size.chats, people, shared)
    ]
    files = _files(writer, size.files, people, shared)
    for _, project, person, at in sorted(_spread(writer, size.chats * 2, people, shared), key=itemgetter(3)):
        actor = {"actor": UUID(person.id), "actor_name": person.name, "project": project}
        writer.row("audit", at=_date(at), **actor, action="tool.allowed", subject="delete_file", detail="")

    async with (await workspace.engine()).transaction() as tx:
        for person in everyone[1:]:
            await members.change_role(tx, everyone[0], shared, person, "editor")
        await writer.copy(tx.sql)
        for project, entries in files.items():
            index = await indexes.files(tx, project)
            for id, entry in entries.items():
                index[id] = entry
        # An entry is written again at every turn, and each writing leaves a trace in the document.
        for state in ("working", "idle") * 2:
            for project, _, id, entry, _ in chats:
                entry.state = state
                (await indexes.chats(tx, project))[id] = entry
        for _, person, id, entry, _ in chats:
            (await indexes.marks(tx, person.id))[id] = Marks(read=entry.answered)
        together = [chat for chat in chats if chat[0] == shared]
        for person in everyone:
            notices, marks = await inbox.of(tx, person.id), await indexes.marks(tx, person.id)
            for _, by, id, entry, last in writer.rng.sample(together, min(100, len(together) // 4)):
                read, at = writer.rng.random() < 0.8, entry.updated
                notices[last.id] = InboxEntry(
                    uuid4(), "mention", shared, id, last, by, at, entry.title, 0, read
                )
                marks[id] = Marks(read=entry.answered)
    pool = (await workspace.engine()).pool
    await log.compact(pool, f"project:{shared}")
    await pool.execute("VACUUM ANALYZE")
    return Seeded(people, str(shared), str(next(iter(files[shared]))))
