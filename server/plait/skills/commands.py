"""Commands that add skills to a project, and mark a person's favourites."""

import asyncio
from collections.abc import AsyncIterator
from typing import Annotated
from uuid import UUID, uuid4

from msgspec import Meta

from plait import rights
from plait.blobs import uploads
from plait.commands import Command, handles
from plait.files import contents, sniffing, tree, writing
from plait.files.contents import Content
from plait.files.versions import Author
from plait.node import Node
from plait.projects import indexes
from plait.skills import layout, library, packages
from plait_sync.frames import Person
from plait_sync.problems import Refusal
from plait_sync.records import Records
from plait_sync.transaction import Transaction

MAX_FAVOURITES = 200

SkillName = Annotated[str, Meta(max_length=240, pattern=r"^\S+$")]


async def _free_folder(tx: Transaction, project: UUID, name: str) -> str:
    await indexes.files(tx, project)
    if taken := await tree.find(tx.sql, project, folder := f"{layout.SKILLS}/{name}"):
        raise Refusal("conflict", f"/{taken.path} exists, so nothing was added. Delete or rename it first.")
    return folder


class AddSkills(Command, tag="skill.add"):
    """Unpacks the skills of an uploaded ZIP into the project's Skills folder: all of them, or none."""

    project_id: UUID
    upload_id: UUID


@handles
async def add_skills(command: AddSkills, tx: Transaction, person: Person, node: Node) -> None:
    project = command.project_id
    await rights.require(tx.sql, person, "project", project, "editor")
    blob = await uploads.finished(tx.sql, person, command.upload_id)
    packages.check_size(blob.size)
    found = await asyncio.to_thread(packages.unpack, await node.blobs.read(blob))
    # The blob store may be across a network, so this comes before the project's lock.
    stored = [{path: await _content(node, tx, path, data) for path, data in it.files.items()} for it in found]
    for package, files in zip(found, stored, strict=True):
        folder = await _free_folder(tx, project, package.name)
        for path, content in files.items():
            file = await tree.create(tx, project, uuid4(), f"{folder}/{path}")
            await writing.write(tx, file.id, content, Author(person, "upload"))


async def _content(node: Node, tx: Transaction, path: str, data: bytes) -> Content:
    async def whole() -> AsyncIterator[bytes]:
        yield data

    reason = sniffing.why_not_text(path, len(data), data)
    return contents.Binary(await node.blobs.put(tx.sql, whole()), reason) if reason else data.decode()


class CopySkill(Command, tag="skill.copy"):
    """Copies a skill that comes with Plait into the project, where it can be changed and is used instead."""

    project_id: UUID
    file_id: UUID
    name: SkillName


@handles
async def copy_skill(command: CopySkill, tx: Transaction, person: Person) -> None:
    await rights.require(tx.sql, person, "project", command.project_id, "editor")
    if (text := library.bundled_texts().get(command.name)) is None:
        raise Refusal(
            "invalid", f"The skills that come with Plait are: {', '.join(library.bundled_texts())}."
        )
    folder = await _free_folder(tx, command.project_id, command.name)
    file = await tree.create(tx, command.project_id, command.file_id, f"{folder}/{layout.MAIN}")
    await writing.write(tx, file.id, text, Author(person, "upload"))


class FavourSkill(Command, tag="skill.favour"):
    """Favourites go by name, in every project. They are the map `favourites` of `person:{person}`."""

    name: SkillName
    favourite: bool


@handles
async def favour_skill(command: FavourSkill, tx: Transaction, person: Person) -> None:
    favourites: Records[bool] = Records(await tx.open(f"person:{person.id}"), "favourites", bool)
    favourites.discard(command.name)
    if command.favourite:
        if len(favourites) >= MAX_FAVOURITES:
            raise Refusal("too_large", f"You can have {MAX_FAVOURITES} favourites. Remove some first.")
        favourites[command.name] = True
