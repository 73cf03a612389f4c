"""Brings a script's changes into the project, in the transaction that records its result."""

from typing import NamedTuple
from uuid import uuid4

from plait.agent.claim import Work
from plait.agent.tools import places
from plait.agent.tools.tool import ToolError
from plait.chats.shape import Change
from plait.files import chat_folders, contents, paths, tree, versions, writing
from plait.files.contents import Content
from plait.files.tree import File
from plait.files.versions import Snapshot
from plait.sandbox.survey import Changed, Survey
from plait_sync.problems import Refusal


class Saved(NamedTuple):
    target: str
    change: Change
    report: str


async def save(work: Work, survey: Survey) -> list[Saved]:
    """What cannot be saved joins the survey's refusals."""
    saved = []
    await tree.lock_files(work.chat.tx, (changed.file.id for changed in survey.changed if changed.file))
    for changed in survey.changed:
        try:
            saved.append(await _save(work, changed))
        except (ToolError, Refusal) as error:
            survey.refused.append((changed.target, str(error)))
    return saved


async def _save(work: Work, changed: Changed) -> Saved:
    chat, content = work.chat, changed.content
    if changed.file is None or changed.base is None or content is None:
        folder = changed.root.folder or await chat_folders.working_folder(chat)
        # The folder may have been renamed or moved while the script ran.
        above = (await tree.get(chat.tx.sql, folder.id)).path
        return await _create(work, changed, above + changed.target.removeprefix(changed.root.target))
    file = await tree.get(chat.tx.sql, changed.file.id)
    if file.trashed:
        return await _create(work, changed, file.path, "The file that it changed is now in the trash.")
    await places.check_writable(chat, file.path)
    if obstacle := await _obstacle(work, file, changed.base, content):
        return await _create(work, changed, file.path, obstacle)
    written = await writing.write(chat.tx, file.id, content, places.author(work, file.id), changed.base)
    await writing.forget_read(chat.tx.sql, file.id, chat.doc_id)
    report = f"Changed {_described(file, content)}."
    if written.diverged:
        report += (
            f" Someone else replaced it while the script ran. Yours is version {written.version} and lacks their "
            f"changes, which are kept in version {written.version - 1}. Tell the person."
        )
    return Saved(changed.target, Change("edited", file.path, file.id, [written.version]), report)


async def _obstacle(work: Work, file: File, base: Snapshot, content: Content) -> str | None:
    """Text and other bytes have no merge, so a change from one to the other is saved beside the file."""
    tx = work.chat.tx
    if file.kind == "table":
        return f"{file.path} is a table, which a script only reads. import_table or change_rows changes it."
    text = await tree.text_of(tx, file.id)
    if not isinstance(content, str):
        return f"It cannot replace the text in {file.path}. {content.explanation}" if str(text) else None
    if isinstance(base.content, str):
        replaced = (await tree.get(tx.sql, file.id)).kind != "text"
    else:
        replaced = base.version != await versions.newest(tx.sql, file.id)
    return f"Someone replaced {file.path} while the script ran." if replaced else None


async def _create(work: Work, changed: Changed, path: str, reason: str = "") -> Saved:
    tx, content, path = work.chat.tx, changed.content, paths.clean(path)
    await places.check_writable(work.chat, path)
    file = await tree.create(
        tx, work.chat.head.project, uuid4(), path, "folder" if content is None else "text"
    )
    if content is None:
        return Saved(
            changed.target, Change("created", file.path, file.id), f"Created the folder {file.path}."
        )
    written = await writing.write(tx, file.id, content, places.author(work, file.id))
    if not reason and file.path.casefold() != path.casefold():
        reason = f"The name {path} is taken."
    report = f"Created {_described(file, content)}. {reason}".strip()
    return Saved(changed.target, Change("created", file.path, file.id, [written.version]), report)


def _described(file: File, content: Content) -> str:
    return f"{places.link(file)} ({contents.size_in_words(contents.size_of(content))})"
