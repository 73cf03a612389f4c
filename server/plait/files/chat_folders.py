"""A chat's working folder, and the attachments that land in it."""

from uuid import UUID, uuid4, uuid5

from msgspec import Struct

from plait.blobs import uploads
from plait.blobs.store import Blobs
from plait.chats.chat import Chat
from plait.chats.shape import FilePart
from plait.crew import agents
from plait.files import contents, paths, tree, writing
from plait.files.contents import Content
from plait.files.tree import File
from plait.files.versions import Author
from plait.projects import indexes
from plait_sync.database import Sql
from plait_sync.frames import Person

PARENT = "Chats"
SCRATCH = ".scratch"
"""The folder inside a working folder for what the agent needs only while it works."""
_NAME_CHARACTERS = 40


class Attachment(Struct, forbid_unknown_fields=True):
    upload_id: UUID
    file_id: UUID
    name: str


async def existing(chat: Chat) -> File | None:
    return await tree.in_use(chat.tx.sql, chat.head.folder, chat.head.project) if chat.head.folder else None


async def working_folder(chat: Chat) -> File:
    """Made at first need, and again if it has been put in the trash."""
    if folder := await existing(chat):
        return folder
    sql, project, root = (
        chat.tx.sql,
        chat.head.project,
        chat.head.parent.root if chat.head.parent else chat.id,
    )
    title = str(chat.listing.get("title") or (await indexes.chats(chat.tx, project))[root].title)
    name = paths.as_name(title[:_NAME_CHARACTERS].strip(". ").replace(".", " "))
    # A chat and its subagents and tasks arrive at the same id, so whichever comes first makes it for all.
    id = uuid5(root, f"folder after {chat.head.folder}")
    folder = await tree.in_use(sql, id, project)
    if folder is None or folder.kind != "folder":
        id = uuid4() if await sql.fetchval("SELECT 1 FROM files WHERE id = $1", id) else id
        folder = await tree.create(chat.tx, project, id, f"{PARENT}/{name}", "folder")
    chat.head.folder = folder.id
    return folder


async def attached(chat: Chat) -> list[tuple[File, bool]]:
    """The chat's extra folders, each with whether it is writable, and the knowledge of the agent that is speaking."""
    own, agent = await _own_folders(chat), await agents.speaking(chat)
    known = await agents.knowledge(chat.tx.sql, agent) if agent else []
    return own + [(folder, False) for folder in known if all(folder != other for other, _ in own)]


async def _own_folders(chat: Chat) -> list[tuple[File, bool]]:
    folders = [
        (await tree.in_use(chat.tx.sql, folder.id, chat.head.project), folder.writable)
        for folder in chat.head.folders
    ]
    return [(folder, writable) for folder, writable in folders if folder]


async def describe(chat: Chat) -> str:
    """The chat's folders, for the model. The system prompt cannot hold them, since it must not vary."""
    working = await existing(chat)
    notes = [f"[Working folder: /{working.path}]"] if working else []
    for folder, writable in await attached(chat):
        notes.append(f"[Attached folder, {'writable' if writable else 'read-only'}: /{folder.path}]")
    return "\n".join(notes)


async def read_uploads(
    sql: Sql, blobs: Blobs, person: Person, attachments: list[Attachment]
) -> list[Content]:
    """Call it before taking any lock: the blob store may be across a network."""
    return [
        await contents.classify(
            blobs, await uploads.finished(sql, person, attachment.upload_id), attachment.name
        )
        for attachment in attachments
    ]


async def attach(chat: Chat, person: Person, attachment: Attachment, content: Content) -> FilePart:
    path = f"{(await working_folder(chat)).path}/{paths.as_name(attachment.name)}"
    file = await tree.create(chat.tx, chat.head.project, attachment.file_id, path)
    written = await writing.write(chat.tx, file.id, content, Author(person, "upload"))
    return FilePart(
        file=file.id,
        version=written.version,
        path=file.path,
        size=contents.size_of(content),
        media_type=paths.media_type(file.path),
    )
