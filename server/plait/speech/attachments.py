"""Transcribes the recordings that a message carries, before the agent answers it."""

from functools import partial
from pathlib import PurePosixPath
from uuid import uuid4, uuid5

from msgspec.structs import replace

from plait.agent.claim import Action, Claim, Work
from plait.chats import turns
from plait.chats.chat import AGENT
from plait.chats.shape import Cause, FilePart, Heard, Ref
from plait.files import chat_folders, paths, tree, versions, writing
from plait.files.contents import Content
from plait.files.tree import File
from plait.files.versions import Author
from plait.speech import sounds, transcribing
from plait.speech.sounds import EngineError, Transcript, Unusable
from plait.spending.reservations import Payer

SHORT_SECONDS = 180
SHOWN_CHARACTERS = 4000
_STEM_CHARACTERS = 50


async def next_to_hear(claim: Claim, work: Work) -> Action | None:
    """For a message that this answer replies to. History is derived only once there is none."""
    has_engine = transcribing.has_engine(claim.node.config)
    async for post in work.chat.back_from(work.answer.message.parent):
        message = post.message
        # A message sent during a transcription interrupts the answer before it has begun.
        if (
            message.role == "assistant"
            and not message.aside
            and (message.parts or message.status != "interrupted")
        ):
            break
        if message.role != "user" or message.aside:
            continue
        for index, part in enumerate(post.parts()):
            if not (isinstance(part, FilePart) and sounds.is_audio(part.path)):
                continue
            is_due = part.heard is None or (has_engine and part.heard.problem == transcribing.NO_ENGINE)
            if is_due and not has_engine:
                post.put(index, replace(part, heard=Heard(problem=transcribing.NO_ENGINE)))
            elif is_due and await tree.in_use(work.chat.tx.sql, part.file, work.chat.head.project):
                content = (await versions.load(work.chat.tx.sql, part.file, part.version)).content
                turns.set_phase(work.turn, "transcribing")
                return partial(_hear, claim, work.payer, post.ref, index, part, content)
    return None


async def _hear(claim: Claim, payer: Payer, ref: Ref, index: int, part: FilePart, content: Content) -> None:
    async def show(percent: int) -> None:
        async with claim.work() as work:
            work.turn.detail = f"{percent}%"

    transcript, problem = None, ""
    try:
        transcript = await transcribing.transcribe(claim.node, content, payer, show)
    except Unusable as error:
        problem = str(error)
    except EngineError as error:
        # Nothing is noted on the message, so asking for the answer again goes on from here.
        async with claim.work() as work:
            name = PurePosixPath(part.path).name
            await turns.finish(*work, "failed", Cause("speech", f"{name} was not transcribed. {error}"))
        return
    async with claim.work() as work:
        heard = await _noted(work, part, transcript) if transcript else Heard(problem=problem)
        (await work.chat.post(ref)).put(index, replace(part, heard=heard))


async def _noted(work: Work, part: FilePart, transcript: Transcript) -> Heard:
    if transcript.seconds <= SHORT_SECONDS and len(transcript.text) <= SHOWN_CHARACTERS:
        return Heard(transcript.text, transcript.seconds)
    file, timed = await _file(work, part, transcript), transcript.timed.strip()
    shown = timed if len(timed) <= SHOWN_CHARACTERS else f"{timed[:SHOWN_CHARACTERS].rsplit(maxsplit=1)[0]} …"
    return Heard(shown, transcript.seconds, file.path, file.id)


async def _file(work: Work, part: FilePart, transcript: Transcript) -> File:
    """One for each recording, however many subagents it is handed to."""
    tx, project = work.chat.tx, work.chat.head.project
    id, recording = uuid5(part.file, f"transcript of {part.version}"), PurePosixPath(part.path)
    if file := await tree.in_use(tx.sql, id, project):
        return file
    if await tx.sql.fetchval("SELECT 1 FROM files WHERE id = $1", id):
        id = uuid4()
    folder = await chat_folders.working_folder(work.chat)
    name = paths.as_name(f"{recording.stem[:_STEM_CHARACTERS]} transcript.md")
    file = await tree.create(tx, project, id, f"{folder.path}/{name}")
    text = f"# {recording.name}\n\n{transcript.timed.strip()}\n"
    await writing.write(tx, file.id, text, Author(AGENT, "agent"))
    return file
